// What `idle` does round one launch. Any kernel may write an array on which a sleeping block rests,
// so every launch has one of these.
#ifndef APPROX_RUNTIME_HOST_IDLELAUNCH_H
#define APPROX_RUNTIME_HOST_IDLELAUNCH_H

#include "IdleLoop.h"
#include "Kernel.h"

namespace approx::host {

class IdleLaunch {
public:
  /// The directive speaks for its thread's next launch.
  static void request(const IdleRequest &Wanted);

  /// `Own` is null for a kernel that approx-clang did not compile.
  IdleLaunch(int Device, Kernel *Own, offload::Launch &Call);
  ~IdleLaunch() { *Call.Arguments = Given; }

  bool wantsToSkip() const { return WantsToSkip; }
  void begin(const Kernel::Choice &Chosen);
  void end(const Kernel::Choice &Chosen);

private:
  ChangeMap *const Changes;
  offload::Launch &Call;
  /// As the program gave them.
  const offload::KernelArguments Given;
  const offload::Maps Listed;
  const IdleRequest Wanted;
  /// In the place of the launch's own.
  std::vector<void *> Bases, Pointers, Names, Mappers;
  std::vector<int64_t> Sizes, Types;
  std::unique_lock<std::mutex> Held;
  IdleLoop *Loop = nullptr;
  bool WantsToSkip = false;

  std::string obstacleIn(Kernel &Own) const;
  void copyInFirst();
  void addArguments(const std::vector<uint64_t> &Words);
  void shrink();
};

} // namespace approx::host

#endif
