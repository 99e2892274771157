#include "Specializer.h"

#include "KernelCache.h"
#include "Outputs.h"
#include "ProcessWide.h"
#include "SpecializerProcess.h"

#include <chrono>

namespace approx::host {
namespace {

struct SpecializingClock {
  std::mutex Lock;
  int Threads = 0;
  std::chrono::steady_clock::time_point Since;
  SpecializingTime::Totals Sums = {};

  static SpecializingClock &get() { return processWide<Shared::Specializing, SpecializingClock>(); }

  /// Returns the seconds that it added.
  double advance(int MoreThreads) {
    const auto Now = std::chrono::steady_clock::now();
    const double Seconds = Threads ? std::chrono::duration<double>(Now - Since).count() : 0;
    Since = Now;
    Threads += MoreThreads;
    Sums.Seconds += Seconds;
    return Seconds;
  }
};

} // namespace

SpecializingTime::SpecializingTime() {
  SpecializingClock &Clock = SpecializingClock::get();
  const std::lock_guard Held(Clock.Lock);
  if (const double Seconds = Clock.advance(1))
    recordSeconds(RecordType::Loading, Seconds);
}

SpecializingTime::~SpecializingTime() {
  SpecializingClock &Clock = SpecializingClock::get();
  const std::lock_guard Held(Clock.Lock);
  recordSeconds(Compiles ? RecordType::Compiling : RecordType::Loading, Clock.advance(-1));
}

SpecializingTime::Totals SpecializingTime::totals() {
  SpecializingClock &Clock = SpecializingClock::get();
  const std::lock_guard Held(Clock.Lock);
  return Clock.Sums;
}

std::string specializeKernel(const FileEntry &File, const SavedFile::OnTarget &Saved,
                             const std::string &Request, SpecializingTime &Timed,
                             std::string &Failure) {
  bool Compiles = false;
  // The digest covers the target, the options, and the versions of the tools.
  const std::string Result = throughCache(Saved.digest() + Request, [&] {
    Compiles = true;
    return runSpecializer(File.Specializer,
                          Request + '\n' + Saved.read(Saved.Header.Bytes, Saved.Header.Size),
                          Failure);
  });
  Timed.Compiles |= Compiles;
  SpecializingClock &Clock = SpecializingClock::get();
  const std::lock_guard Held(Clock.Lock);
  (Compiles ? Clock.Sums.Compiled : Clock.Sums.Loaded) += !Result.empty();
  return Result;
}

} // namespace approx::host
