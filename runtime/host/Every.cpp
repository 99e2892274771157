// `every(n)` on a host statement: saves its outputs where it wrote them, and writes them back.
#include "Mappings.h"
#include "Messages.h"
#include "SavedRun.h"

#include <algorithm>
#include <pthread.h>
#include <unordered_map>
#include <utility>

namespace approx::host {
namespace {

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
        Flat.push_back(
            {Type,
             {std::min(Start, Start + (Row.Count - 1) * Row.Stride), Row.Stride ? Row.Count : 1,
              Row.Stride ? std::abs(Row.Stride) : Type.Size}});
  }
  return Flat;
}

/// Runs such as a[3 * i], a[3 * i + 1] and a[3 * i + 2] become one, which one copy can move.
std::vector<TypedRun> mergeRuns(std::vector<TypedRun> Runs) {
  std::sort(Runs.begin(), Runs.end(),
            [](const TypedRun &A, const TypedRun &B) { return A.Where.Start < B.Where.Start; });
  std::vector<TypedRun> Merged;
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
      Merged.push_back({Byte, {Lead.Start, Lead.Count * Covered, 1}});
      First = End;
    } else {
      Merged.push_back(*First++);
    }
  }
  return Merged;
}

/// The elements of a run that lie in one mapping on each device.
struct MappedRun {
  TypedRun Outputs;
  Mappings::Piece Piece;

  bool operator==(const MappedRun &Other) const {
    const auto IsSame = [](offload::Place A, offload::Place B) { return A.Device == B.Device; };
    return Piece.OnHost.Begin == Other.Piece.OnHost.Begin &&
           Piece.OnHost.End == Other.Piece.OnHost.End &&
           std::is_permutation(Piece.Copies.begin(), Piece.Copies.end(), Other.Piece.Copies.begin(),
                               Other.Piece.Copies.end(), IsSame);
  }
};

std::vector<MappedRun> splitByMappings(const std::vector<TypedRun> &Runs) {
  std::vector<MappedRun> Split;
  for (const TypedRun &Whole : Runs)
    for (Mappings::Piece &Part :
         Mappings::get().piecesOf({Whole.Where.Start, int64_t(Whole.extent())})) {
      const auto IndexFrom = [&](const char *Address) {
        return (Address - Whole.Where.Start + Whole.Where.Stride - 1) / Whole.Where.Stride;
      };
      const int64_t First = IndexFrom(Part.OnHost.Begin), End = IndexFrom(Part.OnHost.End);
      char *Start = device::addressOf(Whole.Where, First);
      for (offload::Place &Copy : Part.Copies)
        Copy = Copy + (Start - Part.OnHost.Begin);
      Part.OnHost.Begin = Start;
      if (First < End)
        Split.push_back({{Whole.Type, {Start, End - First, Whole.Where.Stride}}, Part});
    }
  return Split;
}

class Statement {
public:
  /// Returns true if it wrote the saved outputs back.
  bool replay(const Site &S, const Layout &L, const Run *Runs, void *Copier) {
    // Tasks that are under way may use the outputs.
    offload::awaitTasks();
    const auto IsSame = [](const Run &A, const Run &B) {
      return A.Start == B.Start && A.Count == B.Count && A.Stride == B.Stride;
    };
    if (!std::equal(Listed.begin(), Listed.end(), Runs, Runs + L.Results, IsSame)) {
      Listed.assign(Runs, Runs + L.Results);
      Merged = mergeRuns(flattenRuns(L, Runs));
      forget();
    }
    remap();
    if (HasResult && ++ReplaysSinceRun < S.Period) {
      for (SavedRun *Output : Written)
        Output->restore();
      return true;
    }
    HasResult = false;
    if (S.Period == 1)
      return false;
    // Which copy the statement adds to is known only afterwards.
    for (size_t I = 0; I < Parts.size(); ++I)
      if (Parts[I].Outputs.Type.Increment) {
        savedRun(I, unmappedPlace(I, offload::resolveDevice(-1)), Copier).prepare();
        for (const offload::Place Copy : Parts[I].Piece.Copies)
          savedRun(I, Copy, Copier).prepare();
      }
    Running.emplace();
    return false;
  }

  void save(void *Copier) {
    if (!Running)
      return;
    // The statement may have left its work to tasks, as `nowait` does.
    offload::awaitTasks();
    // A replay could not map or unmap the outputs as the statement did.
    HasResult = !remap();
    Written.clear();
    for (size_t I = 0; HasResult && I < Parts.size(); ++I)
      for (const offload::Place Copy : Running->written(Parts[I].Piece)) {
        const int Device =
            Parts[I].Outputs.Type.Increment ? offload::resolveDevice(-1) : Running->device();
        Written.push_back(
            &savedRun(I, Copy.Device == offload::Host ? unmappedPlace(I, Device) : Copy, Copier));
        Written.back()->save();
      }
    Running.reset();
    ReplaysSinceRun = 0;
  }

private:
  /// Where the outputs lay at the last run.
  std::vector<Run> Listed;
  std::vector<TypedRun> Merged;
  std::vector<MappedRun> Parts;
  /// For each part, once it is known.
  std::map<size_t, bool> IsDeviceAddress;
  /// By part and device.
  std::map<std::pair<size_t, int>, SavedRun> Saved;
  std::vector<SavedRun *> Written;
  std::optional<Mappings::Watch> Running;
  int64_t ReplaysSinceRun = 0;
  bool HasResult = false;

  void forget() {
    Written.clear();
    Saved.clear();
    IsDeviceAddress.clear();
    HasResult = false;
  }

  /// Returns true if the outputs are mapped otherwise than they were.
  bool remap() {
    const std::vector<MappedRun> Before = std::exchange(Parts, splitByMappings(Merged));
    if (!(Before == Parts)) {
      forget();
      return true;
    }
    for (auto &[Key, Output] : Saved)
      for (const offload::Place Copy : Parts[Key.first].Piece.Copies)
        if (Copy.Device == Key.second)
          Output.moveTo(Copy.Address);
    return false;
  }

  /// The program's own pointer may be a device's.
  offload::Place unmappedPlace(size_t Part, int Device) {
    offload::Place Own = offload::onHost(Parts[Part].Outputs.Where.Start);
    const auto [Known, IsNew] = IsDeviceAddress.try_emplace(Part);
    if (IsNew)
      Known->second = Device != offload::Host && offload::isOutsideHostMemory(Own.Address);
    return Known->second ? offload::Place{Device, Own.Address} : Own;
  }

  SavedRun &savedRun(size_t Part, offload::Place Live, void *Copier) {
    return Saved.try_emplace({Part, Live.Device}, Parts[Part].Outputs, Live, Copier).first->second;
  }
};

using Statements = std::unordered_map<const void *, Statement>;

/// By a key and not `thread_local`, which would end the main thread's before its static
/// destructors.
Statements &ownStatements() {
  static const pthread_key_t Key = [] {
    pthread_key_t Made = {};
    pthread_key_create(&Made, [](void *Own) { delete static_cast<Statements *>(Own); });
    return Made;
  }();
  if (!pthread_getspecific(Key))
    pthread_setspecific(Key, new Statements);
  return *static_cast<Statements *>(pthread_getspecific(Key));
}

} // namespace
} // namespace approx::host

using namespace approx;
using namespace approx::host;

/// Returns true if the outputs were written back, and the statement must be skipped.
APPROX_EXPORT int64_t __approx_every_begin(Site *S, const void *Token, const Layout *L,
                                           const Run *Runs, void *Copier) {
  // What was saved before a spell with approximation off is too old to use after it.
  if (!(S->Techniques & Every))
    ownStatements().erase(Token);
  else if (S->Active && ownStatements()[Token].replay(*S, *L, Runs, Copier))
    return S->Approximated = true;
  return false;
}

APPROX_EXPORT void __approx_every_end(Site *S, const void *Token, const Layout *, const Run *,
                                      void *Copier) {
  if (S->Active && S->Techniques & Every)
    ownStatements()[Token].save(Copier);
}
