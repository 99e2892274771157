// The contract for `storage`. An array keeps its wide mapping and gains a narrow shadow. A kernel's
// narrow version does its pointer arithmetic as ever, but on a *tagged* pointer: the shadow's
// address, scaled up to the wide elements' size, with the format in its top byte. Only loads and
// stores decode it.
#ifndef APPROX_STORAGE_H
#define APPROX_STORAGE_H

#include "approx/Contract.h"

namespace approx {

constexpr int TagShift = 56;
constexpr uint64_t TagMask = uint64_t(3) << TagShift;

/// In a map type, where OpenMP has no flag: this `use_device_ptr` is read through by nothing that
/// the runtime does not see first.
constexpr int64_t TrackedPointer = int64_t(1) << 40;

[[gnu::always_inline]] constexpr int sizeOf(FloatFormat Narrow) {
  return Narrow == FloatFormat::Float ? 4 : 2;
}

/// An array is a row of cells, each the size of its widest real.
struct ElementLayout {
  static constexpr int MostCells = 48;

  uint64_t CellSize : 8;
  /// The pattern repeats after this many cells. 1 where all are reals.
  uint64_t Period : 8;
  /// A bit for each cell of the pattern that holds a real.
  uint64_t Reals : MostCells;
};

/// A kernel's narrow versions. The mixed one looks at each pointer's tag, and is slower than the
/// rest, which are guesses: between these two, one for each `FloatFormat` takes all arrays to be in
/// it.
constexpr int MixedVersion = 0, NamedVersion = 4, NarrowVersions = 5;

/// What a kernel does through one of its pointers.
struct PointerUse {
  enum Flag : uint8_t {
    Written = 1,
    /// It is copied or cleared as bytes, which needs every cell to be a real.
    Untyped = 2,
    NeedsWide = 4,
    /// The kernel may leave the address in memory.
    Escapes = 8,
    /// It is used as an array, not as a scalar or two.
    Indexed = 16,
  };

  /// A parameter's position. For a member, its offset in what `Holder` points to.
  int32_t Place;
  /// An earlier pointer, or -1 for a parameter.
  int8_t Holder;
  /// The `FloatFormat` that a directive of the kernel's file gives to an array of this name.
  uint8_t Named;
  /// 0 where no real is touched.
  uint8_t CellSize;
  uint8_t Flags;

  bool canBeNarrow() const { return CellSize && !(Flags & NeedsWide); }
  bool isTouched() const { return CellSize || Flags; }

  /// The format that a version other than the mixed one takes it to have.
  FloatFormat formatIn(int Version) const {
    const auto Format = FloatFormat(Version == NamedVersion ? Named
                                    : Flags & Indexed       ? Version
                                                            : 0);
    return canBeNarrow() && sizeOf(Format) < CellSize ? Format : FloatFormat::AsWritten;
  }
};

/// Where a kernel loads `Wide` as a member, it takes `Tagged` in its place.
struct Retarget {
  uint64_t Wide, Tagged;
};

/// A device variable for each version of a kernel. The host reads it once, and writes `Members`.
struct KernelUses {
  static constexpr int MostPointers = 96;

  /// -1 where the kernel has too many pointers to tell.
  int32_t Count;
  /// It touches memory through pointers that are not listed.
  uint16_t Strays;
  /// What its mixed version reads.
  FormatSet Formats;
  /// A bit for each version that is more than a stub.
  uint64_t Built;
  PointerUse Pointers[MostPointers];
  Retarget Members[MostPointers];
};

/// The narrow versions of one version of a kernel, by their offload ids. A launch has a row of
/// these, which ends with a null `Wide`.
struct NarrowKernels {
  void *Wide;
  const char *Name;
  KernelUses *Uses;
  /// A file without `storage` has only the first, which is whichever version was built.
  void *Versions[NarrowVersions];
};

} // namespace approx

#endif
