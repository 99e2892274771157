// From the settings of a kernel's regions to the variant that runs.
#ifndef APPROX_RUNTIME_HOST_KERNEL_H
#define APPROX_RUNTIME_HOST_KERNEL_H

#include "Region.h"
#include "Variant.h"

namespace approx::host {

/// The runtime's lock guards it.
class Kernel {
public:
  explicit Kernel(KernelEntry &Entry)
      : Entry(Entry), Regions(Entry.RegionCount), Seen(Entry.RegionCount) {}

  KernelEntry &Entry;
  /// As `Entry` lists them. Null until they are registered, as in an early constructor.
  std::vector<Region *> Regions;

  struct Choice {
    Variant *Chosen;
    /// The regions whose guards check this launch.
    std::vector<Region *> Checked;
    /// Whether the code reads its regions' control blocks.
    bool ReadsSettings;
    /// How many visits each thread needs, and whether the loop is perforated.
    uint32_t Visits;
    bool Perforates;
    /// Whether the code skips the blocks that sleep.
    bool Idles;
    /// Of `launch`, or 0.
    uint32_t Teams = 0, Threads = 0;
  };
  /// For one launch. On the host a guard never rests.
  Choice choose(uint32_t Surrounding, bool OnHost, bool WantsIdle = false);
  /// Null unless it is one of the kernel's.
  Region *regionOf(const ControlBlock *Block) const;

private:
  using Key =
      std::tuple<std::vector<RegionChoice>, uint32_t, bool, bool, std::optional<VersionKind>>;

  /// For each region and field, its first few values.
  std::vector<std::array<std::set<double>, field::Count>> Seen;
  std::map<Key, Variant> Variants;

  bool isBuilt(VersionKind Kind, uint32_t Surrounding) const;
  RegionChoice choiceFor(size_t Index, uint32_t Techniques);
  void noteSlowness(size_t Index, uint32_t Techniques) const;
  Variant &variantFor(const Key &Wanted, Variant *Substitute = nullptr);
};

} // namespace approx::host

#endif
