// Where a run's time goes, for the tools: to which kernel and to which transfer.
#ifndef APPROX_RUNTIME_HOST_TIMELINE_H
#define APPROX_RUNTIME_HOST_TIMELINE_H

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <pthread.h>
#include <string>

namespace approx::host {

class Timeline {
public:
  struct Account {
    std::atomic<int64_t> Nanoseconds = 0;
  };

  /// These give null unless the tools have asked for times.
  static Account *kernelAccount(const std::string &Name) { return account(true, Name); }
  static Account *transferAccount(const std::string &Name) { return account(false, Name); }
  static Account *current();

  enum Clock { DeviceClock, HostClock };

  /// What this thread makes a device do during its life goes to the account, or to none. It
  /// interrupts the span round it. A device without a clock is timed by the host's.
  class Span {
  public:
    explicit Span(Account *Charged, Clock By = DeviceClock);
    Span(const Span &) = delete;
    ~Span();

  private:
    friend Timeline;
    Timeline *const Owner;
    Account *const Charged;
    bool IsByHost = false;
    Span *Outer = nullptr;
    std::chrono::steady_clock::time_point Since;

    void charge(std::chrono::steady_clock::time_point Until);
  };

  /// Null unless the tools have asked for times.
  static Timeline *ifEnabled();
  Timeline();

  /// Call it before a device is first used.
  void start();
  /// Waits for the device's last times. The accounts are by whether they are kernels, and by name.
  const std::map<std::pair<bool, std::string>, Account> &finish();
  bool hasDeviceClock() const { return HasDeviceClock; }

private:
  std::mutex Lock;
  std::map<std::pair<bool, std::string>, Account> Accounts;
  /// Each library has its own `thread_local`.
  pthread_key_t Innermost = {};
  std::once_flag Started;
  std::atomic<bool> HasDeviceClock = false;

  static Account *account(bool IsKernel, const std::string &Name);
  Span *innermost() const { return static_cast<Span *>(pthread_getspecific(Innermost)); }
};

} // namespace approx::host

#endif
