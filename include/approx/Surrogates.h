// What the layers agree on for `memo(table)` and `memo(model)`. Device code includes it.
#ifndef APPROX_SURROGATES_H
#define APPROX_SURROGATES_H

#include "approx/Contract.h"

namespace approx {

/// `auto` offers no surrogate for a region of a lower `Descriptor::Cost`.
constexpr uint64_t LeastSurrogateCost = 400;

/// A region's memory on each device starts with the network for general code. A table, or else the
/// samples for a fit, follow. Only the start of each part needs to be zeros.
constexpr uint64_t NetworkBytes = 1 << 18, SurrogateBytes = 64 << 20, ClearedBytes = 1 << 18;

/// A constant for each region.
struct SurrogateInfo {
  uint64_t Code, Cost;
  uint32_t Traits;
  /// So many of the first keys lie where the runtime may overwrite them.
  int32_t KeysInPlace;
};

namespace table {

constexpr int MostAxes = 4;
/// With the inputs that only follow another.
constexpr int MostVarying = 8;

enum Step : int64_t {
  RunExact,
  /// The outputs are written.
  Skip,
  /// Run the region's copy, on the visit's own inputs or on others, and ask again.
  Sample,
  Evaluate,
  /// Ask again.
  Wait,
};

/// What a visit carries from one step to the next. Starts as zeros.
struct Visit {
  uint64_t Errand;
  uint32_t Waits;
  /// It was a sample, and so has its results.
  bool IsDone;
};

enum Refusal : uint64_t {
  None,
  TooManyInputs,
  DiscreteInput,
  TooCheap,
  TooFewVisits,
  TooLarge,
  Inaccurate,
  UnevenTeam,
};

} // namespace table

namespace model {

constexpr int MostInputs = 32, MostOutputs = 64, MostWidth = 32;

struct KeyUse {
  /// The network sees (x - Centre) * Scale, or with a sign log2(Sign * x) - Centre.
  double Centre, Scale;
  /// -1 for a key that must equal `Centre`.
  int32_t Input, Sign;
};

struct Output {
  /// The result is y = Offset + Scale * output, or with a sign Sign * 2^y.
  double Offset, Scale;
  int64_t Sign;
};

/// Followed by its parts. A layer has a row for each output, which ends in its bias. The first
/// whitens the inputs into [-1, 1]. Two hidden ones follow, and the last sees the second of those
/// and the whitened inputs.
struct Network {
  int32_t Keys, Results, Inputs, Width;

  template <class T> [[gnu::always_inline]] static const T *after(const void *Start, int64_t Size) {
    return reinterpret_cast<const T *>(static_cast<const char *>(Start) + Size);
  }
  [[gnu::always_inline]] const KeyUse *uses() const { return after<KeyUse>(this, sizeof *this); }
  [[gnu::always_inline]] const Output *outputs() const { return after<Output>(uses() + Keys, 0); }
  /// For each whitened input, a bit for each 32nd of [-1, 1] that the samples cover.
  [[gnu::always_inline]] const uint32_t *covered() const {
    return after<uint32_t>(outputs() + Results, 0);
  }
  [[gnu::always_inline]] const float *weights() const {
    return after<float>(covered() + Inputs, 0);
  }

  int64_t weightCount() const {
    return (Inputs + Width) * (Inputs + 1) + Width * (Width + 1) + Results * (Width + Inputs + 1);
  }
  uint64_t size() const {
    return sizeof *this + Keys * sizeof(KeyUse) + Results * sizeof(Output) +
           4 * (Inputs + weightCount());
  }
};

/// Of a whitened input in (-1, 1).
[[gnu::always_inline]] constexpr int binOf(float Whitened) { return int(Whitened * 16 + 16) & 31; }

/// A fair sample of a run's visits. Rows of doubles follow, each its keys and then its results.
struct Recording {
  static constexpr int64_t MostRows = 1 << 15, RowsBytes = 32 << 20;

  uint64_t Visits;
  uint32_t IsAsked;
  /// A team's threads differ in their inputs or results.
  uint32_t IsUneven;
  int32_t Keys, Results;
  /// Whether a network could take each key, or give each result.
  bool IsSmooth[MaxScalars];
  uint32_t IsBusy[MostRows];

  [[gnu::always_inline]] static uint64_t capacity(int Columns) {
    return RowsBytes / 8 / Columns < MostRows ? RowsBytes / 8 / Columns : MostRows;
  }
};
static_assert(sizeof(Recording) <= ClearedBytes);

} // namespace model
} // namespace approx

#endif
