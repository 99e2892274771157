// A file descriptor that closes itself.
#ifndef APPROX_RUNTIME_HOST_OPENFILE_H
#define APPROX_RUNTIME_HOST_OPENFILE_H

#include <cerrno>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace approx::host {

class OpenFile {
public:
  explicit OpenFile(int Number) : Number(Number) {}
  OpenFile(OpenFile &&Other) noexcept : Number(Other.release()) {}
  ~OpenFile() {
    if (*this)
      close(Number);
  }

  /// A file with no name, which needs no disk.
  static OpenFile inMemory() { return OpenFile(memfd_create("approx", MFD_CLOEXEC)); }

  explicit operator bool() const { return Number >= 0; }
  int number() const { return Number; }
  int release() { return std::exchange(Number, -1); }

  /// Both start at the file's beginning, and leave its position alone.
  std::string read() const {
    std::string Content;
    char Piece[1 << 14];
    for (ssize_t Got;
         (Got = TEMP_FAILURE_RETRY(pread(Number, Piece, sizeof Piece, off_t(Content.size())))) > 0;)
      Content.append(Piece, Got);
    return Content;
  }

  bool write(const std::string &Content) const {
    for (ssize_t Done = 0, Put; size_t(Done) < Content.size(); Done += Put)
      if ((Put = TEMP_FAILURE_RETRY(
               pwrite(Number, Content.data() + Done, Content.size() - Done, Done))) <= 0)
        return false;
    return true;
  }

private:
  int Number;
};

} // namespace approx::host

#endif
