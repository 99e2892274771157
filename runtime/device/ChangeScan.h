// Finds which granules of mapped memory have changed, by hashing them.
#ifndef APPROX_RUNTIME_DEVICE_CHANGESCAN_H
#define APPROX_RUNTIME_DEVICE_CHANGESCAN_H

#include "Scalars.h"
#include "approx/Idle.h"

namespace approx::device {

APPROX_INLINE int64_t threadInLaunch() {
  return int64_t(lanes::team()) * lanes::threads() + lanes::thread();
}
APPROX_INLINE int64_t threadsInLaunch() { return int64_t(lanes::teams()) * lanes::threads(); }

/// To the nearest, so that noise round a value such as 1 does not count. Zero loses its sign.
template <class Word> APPROX_INLINE Word withoutDigits(Word Value, int DoubleBits) {
  const int Dropped = sizeof(Word) == 8 ? DoubleBits : DoubleBits - (52 - 23);
  if (Dropped <= 0)
    return DoubleBits && !Word(Value << 1) ? 0 : Value;
  const Word Rounded = Word(Value + (Word(1) << (Dropped - 1))) >> Dropped << Dropped;
  return Word(Rounded << 1) ? Rounded : 0;
}

/// The bytes of an aligned word that lie in the array.
APPROX_INLINE Bits wordWithin(const idle::Array &A, uint64_t Address) {
  Bits Word = 0;
  for (uint64_t At = most(Address, A.Begin); At < least(Address + 8, A.End); ++At)
    Word |= Bits(*reinterpret_cast<const uint8_t *>(At)) << 8 * (At - Address);
  return Word;
}

APPROX_INLINE uint32_t hashOfGranule(const idle::Array &A, uint64_t Address, int DroppedBits) {
  Bits Hash = 0;
  const auto Add = [&](Bits Word) __attribute__((always_inline)) {
    if (A.Contents == idle::Doubles)
      Word = withoutDigits(Word, DroppedBits);
    else if (A.Contents == idle::Floats)
      Word = Bits(withoutDigits(uint32_t(Word >> 32), DroppedBits)) << 32 |
             withoutDigits(uint32_t(Word), DroppedBits);
    Hash = (Hash ^ Word) * 0x9E3779B97F4A7C15;
    Hash ^= Hash >> 29;
  };
  constexpr int Words = idle::GranuleSize / 8;
  if (Address < A.Begin || Address + idle::GranuleSize > A.End) {
    for (int I = 0; I < Words; ++I)
      Add(wordWithin(A, Address + 8 * uint64_t(I)));
    return scatter(Hash);
  }
  // Half of the loads are under way before the first is needed. More would cost a GPU its threads.
  for (uint64_t Half = Address; Half < Address + idle::GranuleSize; Half += idle::GranuleSize / 2) {
    Bits Content[Words / 2];
    APPROX_UNROLL
    for (int I = 0; I < Words / 2; ++I)
      Content[I] = static_cast<const Bits *>(
          __builtin_assume_aligned(reinterpret_cast<const void *>(Half), idle::GranuleSize / 2))[I];
    APPROX_UNROLL
    for (const Bits Word : Content)
      Add(Word);
  }
  return scatter(Hash);
}

/// Null for a page that no array has.
APPROX_INLINE const idle::Array *arrayOfPage(const idle::Changes &C, uint32_t Page) {
  for (const idle::Array *A = C.Arrays; A != C.Arrays + C.ArrayCount; ++A)
    if (Page >= A->FirstPage && Page < A->endPage())
      return A;
  return nullptr;
}

APPROX_INLINE uint64_t addressOfPage(const idle::Array &A, uint32_t Page) {
  return ((A.Begin >> idle::PageShift) + (Page - A.FirstPage)) << idle::PageShift;
}

APPROX_INLINE uint64_t placeOfMark(uint64_t Address) {
  return (Address >> idle::GranuleShift) % idle::MarkCount;
}

/// A null array means that it counts as changed.
APPROX_INLINE void scanGranule(const idle::Changes &C, const idle::Array *A, uint32_t Page,
                               int Index, uint32_t Now) {
  idle::Granule &Own = C.Granules[uint64_t(Page) * idle::GranulesInPage + Index];
  const uint32_t Hash =
      A ? hashOfGranule(*A, addressOfPage(*A, Page) + uint64_t(Index) * idle::GranuleSize,
                        int(C.DroppedBits))
        : ~Own.Hash;
  if (Hash == Own.Hash)
    return;
  Own = {Hash, Now};
  C.PageChangedAt[Page] = Now;
}

APPROX_INLINE void scanPages(const idle::Changes &C, uint32_t First, int64_t Count, uint32_t Now,
                             bool AreGone) {
  for (int64_t I = threadInLaunch(); I < Count * idle::GranulesInPage; I += threadsInLaunch()) {
    const auto Page = uint32_t(First + I / idle::GranulesInPage);
    if (const idle::Array *A = AreGone ? nullptr : arrayOfPage(C, Page); A || AreGone)
      scanGranule(C, A, Page, int(I % idle::GranulesInPage), Now);
  }
}

APPROX_INLINE bool hasMark(const idle::Changes &C, uint64_t PageAddress, uint32_t Mark) {
  constexpr Bits Ones = 0x0101010101010101;
  const auto *Words = reinterpret_cast<const Bits *>(C.Marks + placeOfMark(PageAddress));
  Bits ZeroBytes = 0;
  APPROX_UNROLL
  for (int I = 0; I < idle::GranulesInPage / 8; ++I) {
    const Bits Other = Words[I] ^ Ones * Mark;
    ZeroBytes |= (Other - Ones) & ~Other & Ones << 7;
  }
  return ZeroBytes;
}

/// Each lane looks at a page, and the warp shares the granules of those that have a mark. Such
/// pages lie together, so a warp's are far apart.
APPROX_INLINE void scanMarked(const idle::Changes &C, int64_t Count, uint32_t Mark, uint32_t Now) {
  const lanes::Mask Warp = lanes::active();
  const int64_t Warps = threadsInLaunch() / lanes::width();
  for (int64_t First = threadInLaunch() / lanes::width(); First < Count;
       First += threadsInLaunch()) {
    const int64_t Own = First + lanes::id() * Warps;
    const idle::Array *OfOwn = Own < Count ? arrayOfPage(C, uint32_t(Own)) : nullptr;
    for (lanes::Mask Marked =
             lanes::ballot(Warp, OfOwn && hasMark(C, addressOfPage(*OfOwn, uint32_t(Own)), Mark));
         Marked; Marked &= Marked - 1) {
      const int Lane = __builtin_ctzll(Marked);
      const auto Page = uint32_t(First + Lane * Warps);
      const idle::Array &A =
          C.Arrays[lanes::shuffle(Warp, OfOwn ? uint32_t(OfOwn - C.Arrays) : 0, Lane)];
      for (int Index = lanes::id(); Index < idle::GranulesInPage; Index += lanes::width())
        if (C.Marks[placeOfMark(addressOfPage(A, Page)) + Index] == Mark)
          scanGranule(C, &A, Page, Index, Now);
    }
  }
}

APPROX_INLINE void sampleArrays(const idle::Changes &C, Bits *Into) {
  constexpr int64_t WordsInArray = idle::SamplesInArray * idle::SampleWords;
  for (int64_t I = threadInLaunch(); I < int64_t(C.ArrayCount) * WordsInArray;
       I += threadsInLaunch()) {
    const idle::Array &A = C.Arrays[I / WordsInArray];
    const int64_t Sample = I % WordsInArray / idle::SampleWords;
    // Evenly spaced places would all fall on a grid's border.
    const uint64_t Stratum = (A.End - A.Begin) / idle::SamplesInArray,
                   Place = A.Begin + Sample * Stratum + scatter(Sample) % (Stratum + 1);
    Into[I] = wordWithin(A, Place / 8 * 8 + 8 * (I % idle::SampleWords));
  }
}

} // namespace approx::device

#endif
