// The contract for `storage`. An array keeps its wide mapping and gains a narrow shadow. A kernel's
// narrow version does its pointer arithmetic as ever, but on a *tagged* pointer: the shadow's
// address, scaled up to the wide elements' size, with the format in its top byte. Only loads and
// stores decode it.
#ifndef APPROX_NARROWARRAYS_H
#define APPROX_NARROWARRAYS_H

#include "approx/Contract.h"

namespace approx {

constexpr int TagShift = 56;
constexpr uint64_t TagMask = uint64_t(15) << TagShift;

/// In a map type, where OpenMP has no flag: this `use_device_ptr` is read through by nothing that
/// the runtime does not see first.
constexpr int64_t TrackedPointer = int64_t(1) << 40;

/// An array is a row of cells, each the size of its widest real.
struct ElementLayout {
  static constexpr int MostCells = 48;

  uint64_t CellSize : 8;
  /// The pattern repeats after this many cells. 1 where all are reals.
  uint64_t Period : 8;
  /// A bit for each cell of the pattern that holds a real.
  uint64_t Reals : MostCells;
};

/// What a kernel does through one of its pointers.
struct PointerUse {
  enum Flag : uint8_t {
    Written = 1,
    /// It is copied or cleared as bytes, which needs every cell to be a real.
    Untyped = 2,
    NeedsWide = 4,
    /// The kernel may leave the address in memory.
    Escapes = 8,
  };

  /// A parameter's position. For a member, its offset in what `Holder` points to.
  int32_t Place;
  /// An earlier pointer, or -1 for a parameter.
  int32_t Holder;
  /// The format that this version of the kernel takes it to have.
  FloatFormat Format;
  /// 0 where no real is touched.
  uint16_t CellSize;
  uint16_t Flags;

  bool canBeNarrow() const { return CellSize && !(Flags & NeedsWide); }
  bool canBe(FloatFormat Narrow) const { return canBeNarrow() && sizeOf(Narrow) < CellSize; }
  bool isTouched() const { return CellSize || Flags; }
};

/// Where a kernel loads `Wide` as a member, it takes `Tagged` in its place.
struct Retarget {
  uint64_t Wide, Tagged;
};

/// Heads the `PointerUse`s of one version of a kernel.
struct KernelSummary {
  /// The hash of the version's name.
  uint64_t Name;
  /// On the device: one for each pointer, which the host writes. Null if no member is narrow.
  Retarget *Members;
  uint32_t PointerCount;
  /// It touches memory through pointers that are not listed.
  uint32_t HasUnknownAccesses;
};

} // namespace approx

#endif
