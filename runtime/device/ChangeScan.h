// Finds by their hashes which granules have changed, where no store under `idle` tells.
#ifndef APPROX_RUNTIME_DEVICE_CHANGESCAN_H
#define APPROX_RUNTIME_DEVICE_CHANGESCAN_H

#include "Scalars.h"
#include "approx/Idle.h"

namespace approx::device {

APPROX_INLINE int64_t threadInLaunch() {
  return int64_t(lanes::team()) * lanes::threads() + lanes::thread();
}
APPROX_INLINE int64_t threadsInLaunch() { return int64_t(lanes::teams()) * lanes::threads(); }

/// To the nearest, so that noise round a value such as 1 does not count.
template <class Word> APPROX_INLINE Word rounded(Word Value, int DoubleBits) {
  const Word Unit = Word(1) << most(sizeof(Word) == 8 ? DoubleBits : DoubleBits - (52 - 23), 0);
  return Word(Value + Unit / 2) & -Unit;
}

/// Zero loses its sign, if any bits are dropped.
template <class Word> APPROX_INLINE Word withoutDigits(Word Value, int DoubleBits) {
  const Word Rounded = rounded(Value, DoubleBits);
  return DoubleBits && !Word(Rounded << 1) ? 0 : Rounded;
}

/// The bytes of an aligned word that lie in the array.
APPROX_INLINE Bits wordWithin(const idle::Array &A, uint64_t Address) {
  if (Address >= A.Begin && Address + 8 <= A.End)
    return *reinterpret_cast<const Bits *>(Address);
  Bits Word = 0;
  APPROX_NO_UNROLL
  for (uint64_t At = most(Address, A.Begin); At < least(Address + 8, A.End); ++At)
    Word |= Bits(*reinterpret_cast<const uint8_t *>(At)) << 8 * (At - Address);
  return Word;
}

/// `Batch` words are loaded at once, where the granule lies in the array whole.
template <int Batch>
APPROX_INLINE Bits hashOfGranule(const idle::Array &A, uint64_t Address, int DroppedBits) {
  Bits Hash = Address;
  const auto Add = [&](Bits Word) __attribute__((always_inline)) {
    if (A.Contents == idle::Doubles)
      Word = withoutDigits(Word, DroppedBits);
    else if (A.Contents == idle::Floats)
      Word = Bits(withoutDigits(uint32_t(Word >> 32), DroppedBits)) << 32 |
             withoutDigits(uint32_t(Word), DroppedBits);
    Hash = (Hash ^ Word) * 0x9E3779B97F4A7C15;
    Hash ^= Hash >> 29;
  };
  const uint64_t End = Address + idle::GranuleSize;
  if (Batch == 1 || Address < A.Begin || End > A.End) {
    APPROX_NO_UNROLL
    for (uint64_t At = most(Address, A.Begin / 8 * 8); At < least(End, A.End); At += 8)
      Add(wordWithin(A, At));
    return Hash;
  }
  for (uint64_t At = Address; At < End; At += uint64_t(8) * Batch) {
    Bits Content[Batch];
    APPROX_UNROLL
    for (int I = 0; I < Batch; ++I)
      Content[I] = static_cast<const Bits *>(
          __builtin_assume_aligned(reinterpret_cast<const void *>(At), sizeof Content))[I];
    APPROX_UNROLL
    for (const Bits Word : Content)
      Add(Word);
  }
  return Hash;
}

/// The kept hash includes the stamps, so it is void once anything else has changed the granule.
template <int Batch>
APPROX_INLINE void scanGranule(const idle::Changes &C, const idle::Array &A, uint64_t Address,
                               uint32_t Now) {
  const uint32_t Granule = C.Changed.granuleAt(Address);
  const Bits Hash = hashOfGranule<Batch>(A, Address, int(C.DroppedBits));
  const auto Kept = [&](uint32_t Stamp) __attribute__((always_inline)) {
    return scatter(Hash + (Bits(C.AllChangedAt) << 32 | Stamp));
  };
  if (C.Hashes[Granule] == Kept(C.Changed.OfGranule[Granule]))
    return;
  C.Hashes[Granule] = Kept(Now);
  C.Changed.set(Address, Now);
}

APPROX_INLINE uint64_t startOfGranule(uint64_t Address) {
  return Address >> idle::GranuleShift << idle::GranuleShift;
}

/// The launch's threads share the granules of a range.
template <class Action>
APPROX_INLINE void forEachGranule(uint64_t Begin, uint64_t End, Action Act) {
  for (uint64_t At = startOfGranule(Begin) + threadInLaunch() * idle::GranuleSize; At < End;
       At += threadsInLaunch() * idle::GranuleSize)
    Act(At);
}

/// The team's threads share them.
APPROX_INLINE void scanSmallArrays(const idle::Changes &C, uint32_t Now) {
  constexpr uint32_t MostGranules = idle::LargestParameter / idle::GranuleSize + 1;
  for (uint32_t I = lanes::thread(); I < C.ArrayCount * MostGranules; I += lanes::threads()) {
    const idle::Array &A = C.Arrays[I % uint32_t(C.ArrayCount)];
    const uint64_t At =
        startOfGranule(A.Begin) + uint64_t(I / uint32_t(C.ArrayCount)) * idle::GranuleSize;
    if (A.IsSmall && At < A.End)
      scanGranule<1>(C, A, At, Now);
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

APPROX_INLINE void doIdleJob(const idle::Changes &C, void *Address, idle::Job Job, uint64_t First,
                             uint64_t Second, uint64_t Third) {
  // More would cost a GPU its threads.
  constexpr int Batch = 16;
  const auto Now = uint32_t(First);
  switch (Job) {
  case idle::Job::Clear:
    for (int64_t I = threadInLaunch(); I < int64_t(First); I += threadsInLaunch())
      static_cast<uint64_t *>(Address)[I] = 0;
    return;
  case idle::Job::Sample:
    return sampleArrays(C, static_cast<Bits *>(Address));
  case idle::Job::Forget:
    return forEachGranule(
        Second, Third, [&](uint64_t At) __attribute__((always_inline)) { C.Changed.set(At, Now); });
  case idle::Job::Scan:
  case idle::Job::ScanMarked:
    const bool IsWhole = Job == idle::Job::Scan;
    const idle::Array *Named = static_cast<const idle::Array *>(Address);
    for (uint64_t I = 0; I < (IsWhole ? 1 : C.ArrayCount); ++I) {
      const idle::Array A = IsWhole ? *Named : C.Arrays[I];
      forEachGranule(IsWhole ? Second : A.Begin, IsWhole ? Third : A.End,
                     [&](uint64_t At) __attribute__((always_inline)) {
                       const uint32_t Granule = C.Marked.granuleAt(At);
                       if (IsWhole || (C.Marked.OfPage[idle::Stamps::pageOf(Granule)] == Second &&
                                       C.Marked.OfGranule[Granule] == Second))
                         scanGranule<Batch>(C, A, At, Now);
                     });
    }
  }
}

} // namespace approx::device

#endif
