#include "StandardInput.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <cstdio>
#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace approx {
namespace {

/// A pipe is kept in a file as it is read. It is read only as fast as a program reads, since it may
/// never end.
class Spool {
public:
  static Spool &get() {
    static Spool Instance;
    return Instance;
  }

  const bool IsFile = is(S_IFREG), IsPipe = is(S_IFIFO) || is(S_IFSOCK);
  const off_t Start = IsFile ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;

  /// What stands at this offset. Nothing at the end, and empty if it has not come within the time.
  std::optional<std::string> at(off_t Offset, int Milliseconds) {
    const std::lock_guard Held(Lock);
    std::string Piece(PIPE_BUF, 0);
    pollfd Waited = {STDIN_FILENO, POLLIN, 0};
    if (Offset < Size)
      Piece.resize(std::max<ssize_t>(pread(fileno(Kept), Piece.data(), Piece.size(), Offset), 0));
    else if (HasEnded || poll(&Waited, 1, Milliseconds) <= 0)
      return HasEnded ? std::nullopt : std::optional<std::string>("");
    else
      keep(Piece);
    return Piece;
  }

private:
  std::mutex Lock;
  std::FILE *Kept = nullptr;
  off_t Size = 0;
  bool HasEnded = false;

  static bool is(mode_t Kind) {
    struct stat Status = {};
    return !fstat(STDIN_FILENO, &Status) && (Status.st_mode & S_IFMT) == Kind;
  }

  void keep(std::string &Piece) {
    Piece.resize(std::max<ssize_t>(read(STDIN_FILENO, Piece.data(), Piece.size()), 0));
    if ((HasEnded = Piece.empty()))
      return;
    Kept = Kept ? Kept : std::tmpfile();
    if (!Kept || pwrite(fileno(Kept), Piece.data(), Piece.size(), Size) != ssize_t(Piece.size()))
      ExitOnError("error: ", 2)(
          createStringError(errnoAsErrorCode(), "cannot keep standard input for the next run"));
    Size += off_t(Piece.size());
  }
};

} // namespace

RunInput::RunInput() {
  const Spool &Source = Spool::get();
  if (Source.IsPipe && !pipe2(Ends, O_CLOEXEC)) {
    Feeder = std::thread(&RunInput::feed, this);
    return;
  }
  Ends[0] = open(Source.IsFile ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC);
  lseek(Ends[0], Source.Start, SEEK_SET);
}

void RunInput::feed() {
  constexpr int Patience = 10;
  pollfd Room = {Ends[1], POLLOUT, 0};
  for (off_t Offset = 0; !IsOver;) {
    if (poll(&Room, 1, Patience) <= 0)
      continue;
    const std::optional<std::string> Piece = Spool::get().at(Offset, Patience);
    if (!Piece)
      break;
    Offset += std::max<ssize_t>(write(Ends[1], Piece->data(), Piece->size()), 0);
  }
  close(Ends[1]);
}

RunInput::~RunInput() {
  IsOver = true;
  if (Feeder.joinable())
    Feeder.join();
  close(Ends[0]);
}

std::string RunInput::digest() {
  constexpr size_t MostRead = 16 << 20;
  Spool &Source = Spool::get();
  if (const auto File = Source.IsFile ? MemoryBuffer::getFile("/proc/self/fd/0", false, false)
                                      : make_error_code(std::errc::invalid_seek))
    return (*File)->getBufferSize()
               ? utohexstr(xxh3_64bits((*File)->getBuffer().substr(Source.Start)))
               : "";
  std::string Text;
  for (std::optional<std::string> Piece; Source.IsPipe && Text.size() < MostRead &&
                                         (Piece = Source.at(off_t(Text.size()), 100)) &&
                                         !Piece->empty();)
    Text += *Piece;
  return Text.empty() ? "" : utohexstr(xxh3_64bits(Text));
}

} // namespace approx
