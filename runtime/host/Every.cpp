// `every(n)` on a host statement: saves its outputs where they live, and writes them back.
#include "Messages.h"
#include "Storage.h"
#include "device/Scalars.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace approx::host {
namespace {

using device::Bits;

/// One run of outputs, and its saved values.
class SavedRun {
public:
  SavedRun(const Scalar &Type, const Run &Where) : Type(Type), Where(Where) {}

  /// Before a run of the statement.
  void prepare() {
    Live = offload::locate(lowest());
    if (Type.Increment)
      Values = gather(fetch());
  }

  void save() {
    if (isDense() && !Type.Increment) {
      if (!Copy.Address)
        Copy = offload::allocate(Live.Device, extent());
      if (!Copy.Address)
        stop("out of memory for " + std::to_string(extent()) + " bytes of saved values");
      return copyCurrent(Copy, Live, extent());
    }
    std::vector<Bits> Now = gather(fetch());
    for (size_t I = 0; Type.Increment && I < Now.size(); ++I)
      Now[I] = device::difference(Type, Now[I], Values[I]);
    Values = std::move(Now);
  }

  void restore() {
    Live = offload::locate(lowest());
    if (Copy.Address)
      return copyCurrent(Live, Copy, extent());
    char *Start = fetch();
    for (int64_t I = 0; I < Where.Count; ++I) {
      char *At = Start + I * Where.Stride;
      device::store(Type, At,
                    Type.Increment ? device::sum(Type, device::load(Type, At), Values[I])
                                   : Values[I]);
    }
    if (Live.Device != offload::Host)
      copyCurrent(Live, offload::onHost(Staged.data()), extent());
  }

  void release() { offload::release(Copy); }

private:
  Scalar Type;
  Run Where;
  offload::Place Live, Copy;
  /// For what one copy cannot do: increments, and runs with holes.
  std::vector<Bits> Values;
  std::vector<char> Staged;

  bool isDense() const { return Where.Count == 1 || std::abs(Where.Stride) == Type.Size; }
  size_t extent() const { return (Where.Count - 1) * std::abs(Where.Stride) + Type.Size; }
  char *lowest() const { return std::min(Where.Start, device::addressOf(Where, Where.Count - 1)); }

  /// Makes the run readable here, and returns its first element.
  char *fetch() {
    if (Live.Device == offload::Host)
      return Where.Start;
    Staged.resize(extent());
    copyCurrent(offload::onHost(Staged.data()), Live, extent());
    return Staged.data() + (Where.Start - lowest());
  }

  std::vector<Bits> gather(const char *Start) const {
    std::vector<Bits> Found(Where.Count);
    for (int64_t I = 0; I < Where.Count; ++I)
      Found[I] = device::load(Type, Start + I * Where.Stride);
    return Found;
  }
};

struct TypedRun {
  Scalar Type;
  Run Where;
};

/// An `Address` entry gives the next run one more dimension, and a `Length` has no values.
std::vector<TypedRun> flattenRuns(const Layout &L, const Run *Runs) {
  std::vector<TypedRun> Flat;
  std::vector<Run> Dimensions;
  for (int I = 0; I < L.Results; ++I) {
    const Scalar &Type = L.result(I);
    if (Type.Type == ScalarType::Address)
      Dimensions.push_back(Runs[I]);
    if (Type.Type == ScalarType::Address || Type.Type == ScalarType::Length)
      continue;
    Run Row = Runs[I];
    std::vector<char *> Starts = {Row.Start};
    for (const Run &Outer : std::exchange(Dimensions, {})) {
      if (Outer.Stride == Row.Count * Row.Stride) {
        Row.Count *= Outer.Count;
      } else if (Row.Stride == Outer.Count * Outer.Stride) {
        Row = {Row.Start, Row.Count * Outer.Count, Outer.Stride};
      } else {
        for (char *Start : std::exchange(Starts, {}))
          for (int64_t K = 0; K < Outer.Count; ++K)
            Starts.push_back(Start + K * Outer.Stride);
      }
    }
    for (char *Start : Starts)
      if (Row.Count > 0)
        Flat.push_back({Type, {Start, Row.Count, Row.Stride}});
  }
  return Flat;
}

/// Runs such as a[3 * i], a[3 * i + 1] and a[3 * i + 2] become one, which one copy can move.
std::vector<SavedRun> mergeRuns(std::vector<TypedRun> Runs) {
  std::sort(Runs.begin(), Runs.end(),
            [](const TypedRun &A, const TypedRun &B) { return A.Where.Start < B.Where.Start; });
  std::vector<SavedRun> Merged;
  for (auto First = Runs.begin(); First != Runs.end();) {
    const Run &Lead = First->Where;
    auto End = First;
    int64_t Covered = 0;
    while (End != Runs.end() && Covered < Lead.Stride && End->Where.Start == Lead.Start + Covered &&
           End->Where.Stride == Lead.Stride && End->Where.Count == Lead.Count &&
           !End->Type.Increment)
      Covered += End++->Type.Size;
    if (Covered > 0 && Covered == Lead.Stride) {
      constexpr Scalar Byte = {0, 0, ScalarType::Unsigned, 1, true, false};
      Merged.emplace_back(Byte, Run{Lead.Start, Lead.Count * Covered, 1});
      First = End;
    } else {
      Merged.emplace_back(First++->Type, Lead);
    }
  }
  return Merged;
}

struct Statement {
  /// Where the outputs lay at the last run.
  std::vector<Run> Places;
  std::vector<SavedRun> Saved;
  int64_t ReplaysSinceRun = 0;
  bool HasResult = false;

  bool liesAt(const Layout &L, const Run *Runs) const {
    return std::equal(Places.begin(), Places.end(), Runs, Runs + L.Results,
                      [](const Run &A, const Run &B) {
                        return A.Start == B.Start && A.Count == B.Count && A.Stride == B.Stride;
                      });
  }
};

/// Never destroyed: at exit the device that holds the copies may be gone.
Statement &stateOf(const void *Token) {
  static thread_local auto *Statements = new std::unordered_map<const void *, Statement>;
  return (*Statements)[Token];
}

} // namespace
} // namespace approx::host

using namespace approx;
using namespace approx::host;

/// Returns true if the outputs were written back, and the statement must be skipped.
APPROX_EXPORT int64_t __approx_every_begin(Site *S, const void *Token, const Layout *L,
                                           const Run *Runs) {
  Statement &State = stateOf(Token);
  // What was saved before a spell with approximation off is too old to use after it.
  State.HasResult &= (S->Chosen & Every) != 0;
  if (!S->Active || !(S->Chosen & Every))
    return false;
  if (!State.liesAt(*L, Runs)) {
    for (SavedRun &Old : State.Saved)
      Old.release();
    State = {{Runs, Runs + L->Results}, mergeRuns(flattenRuns(*L, Runs))};
  }
  if (State.HasResult && ++State.ReplaysSinceRun < S->Period) {
    for (SavedRun &Output : State.Saved)
      Output.restore();
    return S->Approximated = true;
  }
  State.HasResult = false;
  if (S->Period > 1)
    for (SavedRun &Output : State.Saved)
      Output.prepare();
  return false;
}

APPROX_EXPORT void __approx_every_end(Site *S, const void *Token, const Layout *, const Run *) {
  Statement &State = stateOf(Token);
  if (!S->Active || !(S->Chosen & Every) || State.HasResult || S->Period == 1)
    return;
  for (SavedRun &Output : State.Saved)
    Output.save();
  State.ReplaysSinceRun = 0;
  State.HasResult = true;
}
