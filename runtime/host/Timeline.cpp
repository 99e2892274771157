#include "Timeline.h"

#include "Cupti.h"
#include "Observation.h"
#include "ProcessWide.h"

namespace approx::host {

Timeline::Timeline() { pthread_key_create(&Innermost, nullptr); }

Timeline *Timeline::ifEnabled() {
  return Observation::get().Watches ? &processWide<Shared::Timeline, Timeline>() : nullptr;
}

Timeline::Account *Timeline::account(bool IsKernel, const std::string &Name) {
  Timeline *Own = ifEnabled();
  if (!Own)
    return nullptr;
  const std::lock_guard Held(Own->Lock);
  return &Own->Accounts[{IsKernel, Name}];
}

Timeline::Account *Timeline::current() {
  const Timeline *Own = ifEnabled();
  return Own && Own->innermost() ? Own->innermost()->Charged : nullptr;
}

void Timeline::start() {
  std::call_once(Started, [&] {
    static Account Nobody;
    const auto TagOfThread = []() -> void * {
      const Span *Own = ifEnabled()->innermost();
      return !Own ? nullptr : Own->Charged && !Own->IsByHost ? Own->Charged : &Nobody;
    };
    // A library such as cuBLAS launches and copies unseen.
    const auto Charge = [](void *Tag, bool IsKernel, int64_t Nanoseconds) {
      (Tag ? static_cast<Account *>(Tag)
           : account(IsKernel, IsKernel ? "other kernels" : "other copies"))
          ->Nanoseconds += Nanoseconds;
    };
    HasDeviceClock = cupti::start(TagOfThread, Charge);
  });
}

const std::map<std::pair<bool, std::string>, Timeline::Account> &Timeline::finish() {
  if (HasDeviceClock)
    cupti::finish();
  return Accounts;
}

Timeline::Span::Span(Account *Charged, Clock By) : Owner(ifEnabled()), Charged(Charged) {
  if (!Owner)
    return;
  IsByHost = By == HostClock || !Owner->HasDeviceClock;
  Since = std::chrono::steady_clock::now();
  if ((Outer = Owner->innermost()))
    Outer->charge(Since);
  pthread_setspecific(Owner->Innermost, this);
}

Timeline::Span::~Span() {
  if (!Owner)
    return;
  charge(std::chrono::steady_clock::now());
  if (Outer)
    Outer->Since = Since;
  pthread_setspecific(Owner->Innermost, Outer);
}

void Timeline::Span::charge(std::chrono::steady_clock::time_point Until) {
  if (Charged && IsByHost)
    Charged->Nanoseconds += std::chrono::nanoseconds(Until - Since).count();
  Since = Until;
}

} // namespace approx::host
