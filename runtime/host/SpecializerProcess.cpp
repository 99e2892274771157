#include "SpecializerProcess.h"

#include "Messages.h"
#include "OpenFile.h"
#include "approx/Kernels.h"

#include <cstring>
#include <filesystem>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <vector>

namespace approx::host {
namespace {

/// The installed tree may have been moved since the program was built, or may lie elsewhere on the
/// machine that runs it. Empty if there is none.
std::string findSpecializer(const std::string &AtBuild) {
  if (!access(AtBuild.c_str(), X_OK))
    return AtBuild;
  std::istringstream Folders(environment("PATH"));
  for (std::string Folder; std::getline(Folders, Folder, ':');) {
    std::error_code Missing;
    const std::filesystem::path Driver =
        std::filesystem::canonical(Folder + "/approx-clang", Missing);
    const std::string Beside = Driver.parent_path().parent_path() / "lib/approx/approx-specialize";
    if (!Missing && !access(Beside.c_str(), X_OK))
      return Beside;
  }
  return "";
}

bool isWhole(const std::string &Result) {
  SpecializedHeader Header = {};
  std::memcpy(&Header, Result.data(), std::min(Result.size(), sizeof Header));
  return Header.Format == SpecializedHeader::Magic &&
         Result.size() ==
             sizeof Header + Header.Summary.PointerCount * sizeof(PointerUse) + Header.ImageSize;
}

} // namespace

std::string runSpecializer(const std::string &AtBuild, const std::string &Input,
                           std::string &Failure) {
  std::string Program = findSpecializer(AtBuild);
  if (Program.empty()) {
    Failure = "'" + AtBuild + "' is missing, and no approx-clang is on the PATH";
    return "";
  }
  const OpenFile Streams[] = {OpenFile::inMemory(), OpenFile::inMemory(), OpenFile::inMemory()};
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  for (int Stream = 0; Stream < 3; ++Stream)
    posix_spawn_file_actions_adddup2(&Actions, Streams[Stream].number(), Stream);
  // A profiler or a sanitizer that was preloaded is for the program.
  std::vector<char *> Variables;
  for (char **Variable = environ; *Variable; ++Variable)
    if (std::string_view(*Variable).rfind("LD_PRELOAD=", 0))
      Variables.push_back(*Variable);
  Variables.push_back(nullptr);
  char *const Arguments[] = {Program.data(), nullptr};
  pid_t Child = 0;
  const int Fault = Streams[0].write(Input) ? posix_spawn(&Child, Program.c_str(), &Actions,
                                                          nullptr, Arguments, Variables.data())
                                            : errno;
  posix_spawn_file_actions_destroy(&Actions);
  // The program may reap children itself, so the result is judged and not the exit status.
  if (!Fault)
    TEMP_FAILURE_RETRY(waitpid(Child, nullptr, 0));
  if (std::string Result = Streams[1].read(); isWhole(Result))
    return Result;
  const std::string Messages = Streams[2].read();
  Failure = Fault              ? "cannot run '" + Program + "': " + std::strerror(Fault)
            : Messages.empty() ? "'" + Program + "' ended with no result"
                               : Messages.substr(0, Messages.find_last_not_of('\n') + 1);
  return "";
}

} // namespace approx::host
