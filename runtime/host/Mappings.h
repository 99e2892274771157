// Which sections are mapped to each device, and which device last used them. OpenMP tells neither,
// and `every` and approx_output must know to find the copy that counts.
#ifndef APPROX_RUNTIME_HOST_MAPPINGS_H
#define APPROX_RUNTIME_HOST_MAPPINGS_H

#include "Offload.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

namespace approx::host {

using offload::Range;

class Mappings {
public:
  /// Keeping track takes time, so it starts only in a program that has a use for it.
  static void enable();
  static Mappings *ifEnabled();
  static Mappings &get();
  Mappings();

  /// Call these after OpenMP has done the work, but `noteLaunch` before.
  void noteTransfer(int Device, const offload::Transfer &Call);
  void noteSection(int Device, Range OnHost);
  void noteCopy(offload::Place To, size_t Size);
  void noteLaunch(int Device, const offload::KernelArguments &Call);

  /// Host memory that lies in one mapping on each device, or in none.
  struct Piece {
    Range OnHost;
    /// Its first byte's copies, from the one that was used last.
    std::vector<offload::Place> Copies;
  };
  std::vector<Piece> piecesOf(Range OnHost);

  /// What the devices do for a thread during its life. A `nowait` construct runs on another thread,
  /// so all of those count.
  class Watch {
  public:
    Watch();
    Watch(const Watch &) = delete;
    ~Watch();

    /// The copies of a piece that may have been written meanwhile.
    std::vector<offload::Place> written(const Piece &Part) const;
    /// The device that an address of no mapping belongs to, if the host cannot read it.
    int device() const;

  private:
    friend Mappings;
    const std::thread::id Thread = std::this_thread::get_id();
    uint64_t Since;
    std::set<int> Devices;
    std::vector<Range> CopiedBack;
  };

private:
  struct Section {
    const char *End;
    uint64_t LastUse;
  };
  struct OnDevice {
    std::map<const char *, Section> Sections;
    uint64_t LastLaunch = 0;
  };

  std::atomic<bool> Enabled;
  std::mutex Lock;
  uint64_t Clock = 0;
  std::map<int, OnDevice> Devices;
  std::set<Watch *> Watches;

  Section *sectionAt(int Device, const void *Address);
  void tellWatches(bool NoWait, int Device, Range CopiedBack = {nullptr, 0});
};

} // namespace approx::host

#endif
