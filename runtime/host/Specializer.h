// Gets one specialized kernel: from the cache, or else from approx-specialize.
#ifndef APPROX_RUNTIME_HOST_SPECIALIZER_H
#define APPROX_RUNTIME_HOST_SPECIALIZER_H

#include "SavedFile.h"
#include "Timeline.h"

namespace approx::host {

/// The time that the process spends on specializing, which is no part of the program's.
class SpecializingTime {
public:
  /// Counts its own life. Threads that overlap count once.
  SpecializingTime();
  ~SpecializingTime();

  bool Compiles = false;

  struct Totals {
    double Seconds;
    uint64_t Compiled, Loaded;
  };
  static Totals totals();

private:
  const Timeline::Span Uncounted{nullptr};
};

/// `Request` is a `KernelRequest`'s text. Returns what `runSpecializer` does.
std::string specializeKernel(const FileEntry &File, const SavedFile::OnTarget &Saved,
                             const std::string &Request, SpecializingTime &Timed,
                             std::string &Failure);

} // namespace approx::host

#endif
