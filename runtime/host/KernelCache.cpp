// A file is named by the hash of its key, and starts with a checksum of the key and the kernel.
#include "KernelCache.h"

#include "Messages.h"
#include "OpenFile.h"

#include <chrono>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace approx::host {
namespace {

constexpr size_t DigestSize = 32;

std::string digestOf(const std::string &Text) {
  const XXH128_hash_t Hash = XXH3_128bits(Text.data(), Text.size());
  char Digits[DigestSize + 1];
  std::snprintf(Digits, sizeof Digits, "%016lx%016lx", Hash.high64, Hash.low64);
  return Digits;
}

/// What is loaded from here runs as the user, so nobody else may have written it.
bool isPrivate(const OpenFile &File) {
  struct stat Status = {};
  return !fstat(File.number(), &Status) && (Status.st_uid == geteuid() || Status.st_uid == 0) &&
         !(Status.st_mode & (S_IWGRP | S_IWOTH));
}

OpenFile openCacheFolder() {
  const std::string Given = environment("APPROX_CACHE"), Base = environment("XDG_CACHE_HOME"),
                    Home = environment("HOME");
  std::filesystem::path Path = Given;
  if (Given.empty() && (!Base.empty() || !Home.empty()))
    Path = (Base.empty() ? Home + "/.cache" : Base) + "/approx-offload/kernels";
  std::error_code Ignored;
  std::filesystem::create_directories((Path / "").parent_path().parent_path(), Ignored);
  mkdir(Path.c_str(), S_IRWXU);
  OpenFile Folder(open(Path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!Folder || isPrivate(Folder))
    return Folder;
  const std::string Refusal = "the kernel cache '" + Path.string() +
                              "' is refused, since others may write to it. Run 'chmod go-w' on it, "
                              "or set APPROX_CACHE to a folder of your own";
  if (!Given.empty())
    stop(Refusal);
  warn(Refusal);
  return OpenFile(-1);
}

/// A holder that dies lets go. One that is stopped does not, so this gives up in the end.
void lockPatiently(const OpenFile &File) {
  const auto End = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (flock(File.number(), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < End)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

bool isStillNamed(const OpenFile &File, const OpenFile &Folder, const std::string &Name) {
  struct stat Opened = {}, Named = {};
  return !fstat(File.number(), &Opened) && !fstatat(Folder.number(), Name.c_str(), &Named, 0) &&
         Opened.st_ino == Named.st_ino;
}

} // namespace

std::string throughCache(const std::string &Key, const std::function<std::string()> &Make) {
  // Opened once, so that the program may change its directory, and never closed.
  static const OpenFile &Folder = *new OpenFile(openCacheFolder());
  constexpr int Flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const std::string Name = digestOf(Key) + ".kernel", Draft = Name + ".part";
  const auto Read = [&]() -> std::string {
    const OpenFile File(openat(Folder.number(), Name.c_str(), O_RDONLY | Flags));
    const std::string Content = File && isPrivate(File) ? File.read() : "";
    const std::string Kernel = Content.substr(std::min(DigestSize, Content.size()));
    return Content.compare(0, DigestSize, digestOf(Key + Kernel)) ? "" : Kernel;
  };
  if (std::string Kernel = Read(); !Kernel.empty())
    return Kernel;

  const OpenFile Writing(openat(Folder.number(), Draft.c_str(), O_RDWR | O_CREAT | Flags, 0644));
  if (!Writing)
    return Make();
  lockPatiently(Writing);
  std::string Kernel = Read();
  const bool IsNew = Kernel.empty() && !(Kernel = Make()).empty();
  if (isStillNamed(Writing, Folder, Draft) &&
      (!IsNew || ftruncate(Writing.number(), 0) ||
       !Writing.write(digestOf(Key + Kernel) + Kernel) ||
       renameat(Folder.number(), Draft.c_str(), Folder.number(), Name.c_str())))
    unlinkat(Folder.number(), Draft.c_str(), 0);
  return Kernel;
}

} // namespace approx::host
