#include "Process.h"

#include "StandardInput.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace approx {
namespace {

/// In seconds: between asking the processes to end and killing them, and for a worker that outlives
/// its parent and does nothing.
constexpr double Grace = 2, LongestIdle = 5;

/// A process of its own, which inherits the orphans. So none gets away by leaving its group or its
/// parent.
class Supervisor {
public:
  Supervisor(ProcessEnd &Result, double TimeLimit) : Result(Result), TimeLimit(TimeLimit) {
    sigemptyset(&Awaited);
    for (const int Signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP})
      sigaddset(&Awaited, Signal);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &Awaited, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }

  void run(const std::string &Path, char *const *Arguments, char *const *Environment) {
    if (!(First = fork())) {
      sigprocmask(SIG_UNBLOCK, &Awaited, nullptr);
      execvpe(Path.c_str(), Arguments, Environment);
      _exit(126);
    }
    double LastBusy = 0;
    for (uint64_t Ticks = 0; reap();) {
      if (!First) {
        // A daemon, such as ssh's shared connection, has a session of its own.
        const std::vector<Descendant> Workers = descendants(/*WithDaemons=*/false);
        if (Workers.empty())
          return;
        uint64_t Now = 0;
        for (const Descendant &Worker : Workers)
          Now += Worker.Ticks;
        LastBusy =
            std::max(std::exchange(Ticks, Now) == Now ? LastBusy : elapsed(), Result.Seconds);
        if (elapsed() - LastBusy > LongestIdle)
          return stop(/*WithDaemons=*/false);
      }
      const int Signal = await(0.1);
      Result.TimedOut = TimeLimit > 0 && elapsed() >= TimeLimit;
      if (Result.TimedOut || (Signal > 0 && Signal != SIGCHLD)) {
        stop(/*WithDaemons=*/true);
        Result.Signal = Result.TimedOut ? 0 : Signal;
        Result.Status = 128 + Signal;
        return;
      }
    }
  }

private:
  struct Descendant {
    pid_t Id;
    uint64_t Ticks;
  };

  ProcessEnd &Result;
  const double TimeLimit;
  const std::chrono::steady_clock::time_point Start = std::chrono::steady_clock::now();
  sigset_t Awaited = {};
  /// 0 once it has ended.
  pid_t First = 0;

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
  }

  int await(double Seconds) const {
    const timespec Longest = {0, long(1e9 * Seconds)};
    return sigtimedwait(&Awaited, nullptr, &Longest);
  }

  /// Returns whether any child is left.
  bool reap() {
    int Status = 0;
    pid_t Ended = 0;
    while ((Ended = waitpid(-1, &Status, WNOHANG)) > 0) {
      Result.Seconds = elapsed();
      if (Ended != First)
        continue;
      First = 0;
      Result.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
      Result.Status = Result.Signal ? 128 + Result.Signal : WEXITSTATUS(Status);
    }
    return Ended == 0;
  }

  static std::vector<Descendant> descendants(bool WithDaemons) {
    std::multimap<pid_t, Descendant> ByParent;
    std::error_code Ignored;
    for (const auto &Entry : std::filesystem::directory_iterator("/proc", Ignored)) {
      std::string Line, Unused;
      std::getline(std::ifstream(Entry.path() / "stat"), Line, '\0');
      // See proc(5). The name, in parentheses, may hold anything.
      std::istringstream Fields(Line.substr(Line.rfind(')') + 1));
      pid_t Parent = 0, Session = 0;
      uint64_t User = 0, System = 0;
      Fields >> Unused >> Parent >> Unused >> Session;
      for (int Skipped = 0; Skipped < 7; ++Skipped)
        Fields >> Unused;
      if (Fields >> User >> System && (WithDaemons || Session == getsid(0)))
        ByParent.insert({Parent, {std::atoi(Line.c_str()), User + System}});
    }
    std::vector<Descendant> Found = {{getpid(), 0}};
    for (size_t Next = 0; Next < Found.size(); ++Next)
      append_range(Found, make_second_range(make_range(ByParent.equal_range(Found[Next].Id))));
    return {Found.begin() + 1, Found.end()};
  }

  /// A launcher needs the first signal, to stop its ranks on other machines.
  void stop(bool WithDaemons) {
    const ProcessEnd Before = Result;
    for (const Descendant &Own : descendants(WithDaemons))
      kill(Own.Id, SIGTERM);
    for (const double Asked = elapsed();
         reap() && !descendants(WithDaemons).empty() && elapsed() < Asked + 10 * Grace; await(0.02))
      for (const Descendant &Own :
           elapsed() > Asked + Grace ? descendants(WithDaemons) : std::vector<Descendant>())
        kill(Own.Id, SIGKILL);
    Result = Before;
  }
};

std::vector<char *> pointersTo(const std::vector<std::string> &Words) {
  std::vector<char *> Pointers;
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

} // namespace

Expected<ProcessEnd> runProcess(const Command &Words, const std::vector<std::string> &Environment,
                                const std::string &OutputPath, const std::string &ErrorPath,
                                double TimeLimit) {
  const ErrorOr<std::string> Path = Words.front().empty()
                                        ? make_error_code(std::errc::invalid_argument)
                                        : sys::findProgramByName(Words.front());
  if (!Path || !sys::fs::can_execute(*Path))
    return createStringError("cannot run '" + Words.front() + "': no such program");
  const RunInput Input;
  void *Shared =
      mmap(nullptr, sizeof(ProcessEnd), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t Child = Shared == MAP_FAILED
                          ? -1
                          : (new (Shared) ProcessEnd{128 + SIGKILL, SIGKILL, false, 0}, fork());
  if (Child < 0)
    return createStringError(errnoAsErrorCode(), "cannot start a process");
  auto &Result = *static_cast<ProcessEnd *>(Shared);
  if (!Child) {
    dup2(Input.descriptor(), STDIN_FILENO);
    for (const auto &[Name, Stream] :
         {std::pair(&OutputPath, STDOUT_FILENO), {&ErrorPath, STDERR_FILENO}})
      if (!Name->empty())
        dup2(open(Name->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), Stream);
    // Those of the tool itself, among them the far ends of the runs' pipes. The user's own stay
    // open.
    for (int Descriptor = STDERR_FILENO + 1; Descriptor < FD_SETSIZE; ++Descriptor)
      if (fcntl(Descriptor, F_GETFD) == FD_CLOEXEC)
        close(Descriptor);
    Supervisor(Result, TimeLimit)
        .run(*Path, pointersTo(Words).data(), pointersTo(Environment).data());
    _exit(0);
  }
  TEMP_FAILURE_RETRY(waitpid(Child, nullptr, 0));
  const ProcessEnd Ended = Result;
  munmap(Shared, sizeof(ProcessEnd));
  return Ended;
}

} // namespace approx
