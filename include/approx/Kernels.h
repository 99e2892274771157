// How an object file tells the host's runtime of its regions and its kernels, and what the runtime
// and the specializer say to each other. Every member of these structs is one word.
#ifndef APPROX_KERNELS_H
#define APPROX_KERNELS_H

#include "approx/NarrowArrays.h"

namespace approx {

struct RegionEntry {
  ControlBlock *Block;
  const char *Description;
  /// The techniques for which it has general code, which any open kernel may call.
  uint64_t General;
  /// Its state outlives a call of its function, or its guard sees no launch of its own. So it must
  /// be told of each launch that may reach it.
  uint64_t NeedsEpochs;
};

/// An object file's IR for one target, as Clang generated it, in that target's memory.
struct SavedModule {
  uint64_t Digest[2];
  const char *Bytes;
  uint64_t Size;
  /// Of the variables that a specialized kernel shares with the rest of the program.
  const void *const *Addresses;
  uint64_t AddressCount;
  /// A `KernelSummary` and its pointers for each version that was built.
  const char *Summaries;
  uint64_t SummariesSize;
};

struct FileEntry {
  /// A kernel that writes the address of its device's `SavedModule` to its one argument.
  void *Locator;
  /// For the kernels' host versions. Null where none of them has anything to specialize.
  const SavedModule *OnHost;
  /// Where the specializer lay when the file was compiled.
  const char *Specializer;
  /// How many architectures it was compiled for.
  uint64_t TargetCount;
  /// The kernel that does the `idle::Job`s. Null unless a directive of the file says `idle`.
  void *IdleHelper;
  /// The runtime's own.
  void *State;
};

enum class VersionKind : uint64_t {
  /// Plain Clang's code, or that under the arithmetic of a region round the launch.
  Exact,
  Written,
  /// As written, with the guards.
  Checked,
  /// As written, with `idle`. The others run every iteration.
  Idling,
  /// Only an open kernel has one.
  General,
};

/// A version that was made when the file was compiled.
struct VersionEntry {
  /// The address by which OpenMP launches it.
  void *Id;
  /// Null in a narrow version.
  void *OnHost;
  uint64_t Name;
  VersionKind Kind;
  /// The `arithmeticKey` of the host's region round the launch.
  uint64_t Surrounding;
};

struct KernelRegion {
  ControlBlock *Block;
  /// Those that apply inside the kernel, not round its launch.
  uint64_t Techniques;
  /// How many scalars its lists hold.
  uint64_t Keys, Results;
};

struct KernelEntry {
  enum Flag : uint64_t {
    /// Its threads may have state, and the compiler then hands out the iterations.
    OwnsSchedule = 1,
    /// A `distribute parallel for` without a reduction, so that more teams cost nothing.
    AnyTeamCount = 2,
    /// It runs code that its file does not hold, or uses the address of a function. A GPU cannot
    /// call
    /// from one image into another, so it cannot be specialized at run time.
    IsOpen = 4,
  };

  FileEntry *File;
  const char *Name;
  /// Its function and line, for messages.
  const char *Title;
  uint64_t Flags;
  const KernelRegion *Regions;
  uint64_t RegionCount;
  /// The first is plain Clang's.
  const VersionEntry *Versions;
  uint64_t VersionCount;
  /// The runtime's own.
  void *State;
};

/// What a specialized image defines, beside the kernel's environment.
namespace specialized {
constexpr const char *Kernel = "__omp_offloading_specialized";
/// The host fills it with a copy of `SavedModule::Addresses`.
constexpr const char *Addresses = "__approx_addresses";
/// On a device: a kernel that writes two addresses to its one argument, that of the table above and
/// `KernelSummary::Members`.
constexpr const char *Locator = "__approx_locate_tables";
/// A request for this kernel gets `FileEntry::IdleHelper`.
constexpr const char *IdleHelper = "idle";
} // namespace specialized

/// A specialized kernel, as the specializer writes it and the cache keeps it. Its `PointerUse`s
/// follow, and then the image.
struct SpecializedHeader {
  /// Ends in the format's version.
  static constexpr uint64_t Magic = 0x314B584F52505041; // "APPROXK1"

  uint64_t Format;
  uint64_t ImageSize;
  /// Of its instructions and constants, without its names.
  uint64_t CodeDigest;
  KernelSummary Summary;
};

} // namespace approx

#endif
