#include "Metrics.h"

#include "Bounds.h"

#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace approx {
namespace {

class alignas(128) Sums {
public:
  void add(double Exact, double Approximate) {
    ++Count;
    const bool Same = Exact == Approximate || (std::isnan(Exact) && std::isnan(Approximate));
    const double Difference = std::fabs(Approximate - Exact);
    const double Error = Same ? 0 : std::isfinite(Difference) ? Difference : HUGE_VAL;
    const double Size = std::isfinite(Exact) ? std::fabs(Exact) : 0;
    Changed += !Same;
    Lost += !std::isfinite(Exact);
    Errors1 += Error;
    Sizes1 += Size;
    Errors2 += Error * Error;
    Sizes2 += Size * Size;
    LargestError = std::max(LargestError, Error);
    LargestSize = std::max(LargestSize, Size);
    // An exact zero has no relative error; any change to it counts in full.
    Relative += Size > 0 ? std::min(Error / Size, 1e290) : !Same;
    Relative += std::isinf(Error) ? HUGE_VAL : 0;
    Octave &Own = Octaves[bit_cast<uint64_t>(Size) >> 52];
    Own = {Own.Count + (Size > 0), Own.Sizes + Size, Own.Errors + Error};
  }

  /// Large arrays are shared among threads, a few pieces at a time, and `Release` lets go of those.
  void add(const Values &Exact, const Values &Approximate, function_ref<void()> Release) {
    constexpr uint64_t PieceSize = 1 << 20, PiecesAtOnce = 8;
    const uint64_t Piece = std::max<uint64_t>(PieceSize / Exact.Stride, 1);
    const auto AddPiece = [&](Sums &Into, uint64_t First) {
      for (uint64_t Element = First; Element < std::min(First + Piece, Exact.Elements); ++Element)
        for (uint64_t Index = 0; Index < Exact.PerElement; ++Index)
          Into.add(Exact.at(Element, Index), Approximate.at(Element, Index));
    };
    if (Exact.Elements <= Piece)
      return AddPiece(*this, 0);
    std::vector<Sums> Parts(PiecesAtOnce);
    for (uint64_t First = 0; First < Exact.Elements; First += PiecesAtOnce * Piece) {
      parallelFor(0, PiecesAtOnce,
                  [&](size_t Part) { AddPiece(Parts[Part], First + Part * Piece); });
      Release();
    }
    for (const Sums &Part : Parts)
      merge(Part);
  }

  Errors errors() const {
    const auto Ratio = [](double Error, double Size) {
      return Error == 0 ? 0 : std::isnan(Error / Size) ? HUGE_VAL : Error / Size;
    };
    return {Ratio(Errors1, Sizes1), std::sqrt(Ratio(Errors2, Sizes2)),
            Ratio(Relative, Count), Ratio(LargestError, LargestSize),
            Ratio(Changed, Count),  LargestError,
            errorOfTheRest(),       Ratio(Lost, Count)};
  }

private:
  double Count = 0, Changed = 0, Lost = 0, Relative = 0;
  double Errors1 = 0, Sizes1 = 0, Errors2 = 0, Sizes2 = 0, LargestError = 0, LargestSize = 0;
  struct Octave {
    double Count, Sizes, Errors;
  };
  /// By the exact value's exponent.
  std::vector<Octave> Octaves{2048};

  void merge(const Sums &Other) {
    for (const auto Sum : {&Sums::Count, &Sums::Changed, &Sums::Lost, &Sums::Relative,
                           &Sums::Errors1, &Sums::Sizes1, &Sums::Errors2, &Sums::Sizes2})
      this->*Sum += Other.*Sum;
    LargestError = std::max(LargestError, Other.LargestError);
    LargestSize = std::max(LargestSize, Other.LargestSize);
    for (const auto &[Own, Theirs] : zip(Octaves, Other.Octaves))
      Own = {Own.Count + Theirs.Count, Own.Sizes + Theirs.Sizes, Own.Errors + Theirs.Errors};
  }

  double errorOfTheRest() const {
    double NonZero = 0, Largest = 0;
    for (const Octave &Own : Octaves)
      NonZero += Own.Count;
    Octave Rest = {};
    for (const Octave &Own : reverse(Octaves))
      if (Rest.Count > 0 || (Largest += Own.Count) > std::max(NonZero / 8, 1.0))
        Rest = {Rest.Count + Own.Count, Rest.Sizes + Own.Sizes, Rest.Errors + Own.Errors};
    return Rest.Sizes > 0 && Rest.Sizes < Sizes1 / 10 ? Rest.Errors / Rest.Sizes : 0;
  }
};

class Comparer {
public:
  Comparer(const Outputs &Exact, const Outputs &Approximate, ArrayRef<std::string> Ignored)
      : Exact(Exact), Approximate(Approximate), Ignored(Ignored) {}

  Error addNamed() {
    for (const auto &[One, Other] :
         {std::pair(&Exact, &Approximate), std::pair(&Approximate, &Exact)})
      for (const auto &[Name, Parts] : One->Named)
        if (!Other->Named.count(Name) && counts(Name))
          return missing(Name);
    for (const auto &[Name, Parts] : Exact.Named) {
      if (!counts(Name))
        continue;
      if (Parts.size() != Approximate.Named.at(Name).size())
        return changesLength(Name);
      for (const auto &[Own, Other] : zip(Parts, Approximate.Named.at(Name)))
        if (Error Fault = add(Name, Own, Other))
          return Fault;
    }
    return Error::success();
  }

  Error addMapped(uint32_t Checkpoint, uint32_t OfApproximate) {
    for (const auto &[Key, Copies] : Exact.Mapped) {
      const auto &[Launch, Name, OnDevice] = Key;
      if (Launch != Checkpoint || !counts(Name))
        continue;
      const auto Found = Approximate.Mapped.find({OfApproximate, Name, OnDevice});
      if (Found == Approximate.Mapped.end() && OnDevice)
        continue;
      if (Found == Approximate.Mapped.end())
        return missing(Name);
      // The heap may have given a program's temporary arrays other addresses. The last copy is
      // still the last.
      const size_t Paired = Copies.size() == Found->second.size() ? Copies.size() : 1;
      for (const auto &[Own, Other] :
           zip(ArrayRef(Copies).take_back(Paired), ArrayRef(Found->second).take_back(Paired)))
        // What the exact kernels leave alone, such as a flag for failure, counts if these do not.
        if (Own.Flags & ArrayHeader::Changed || (!OnDevice && differ(Own.Field, Other.Field)))
          if (Error Fault = add(Name, Own.Field, Other.Field))
            return Fault;
    }
    return Error::success();
  }

  ErrorsByOutput errors() const {
    ErrorsByOutput Found;
    for (const auto &[Name, Total] : Totals)
      Found[Name] = Total.errors();
    return Found;
  }

private:
  const Outputs &Exact, &Approximate;
  const ArrayRef<std::string> Ignored;
  std::map<std::string, Sums> Totals;

  bool counts(StringRef Output) const {
    return none_of(Ignored, [&](StringRef Name) { return covers(Name, Output); });
  }
  static Error missing(StringRef Name) {
    return createStringError("one run has no output '" + Name + "'");
  }
  static Error changesLength(StringRef Name) {
    return createStringError("the output '" + Name + "' changes its length from run to run");
  }
  void release() const {
    Exact.releaseMemory();
    Approximate.releaseMemory();
  }

  bool differ(const Values &Own, const Values &Other) const {
    Sums Alone;
    if (Own.count() == Other.count())
      Alone.add(Own, Other, [&] { release(); });
    return Own.count() != Other.count() || Alone.errors()[Mismatch] > 0;
  }

  Error add(const std::string &Name, const Values &Own, const Values &Other) {
    if (Own.Elements != Other.Elements || Own.PerElement != Other.PerElement)
      return changesLength(Name);
    Totals[Name].add(Own, Other, [&] { release(); });
    return Error::success();
  }
};

} // namespace

void keepWorst(ErrorsByOutput &Worst, const ErrorsByOutput &Found) {
  for (const auto &[Name, Errors] : Found)
    for (const auto &[Kept, Own] : zip(Worst[Name], Errors))
      Kept = std::max(Kept, Own);
}

Expected<ErrorsByOutput> compareOutputs(const Outputs &Exact, const Outputs &Approximate,
                                        ArrayRef<std::string> Ignored) {
  Comparer Both(Exact, Approximate, Ignored);
  if (Error Fault =
          Exact.Named.empty() && Approximate.Named.empty() ? Both.addMapped(0, 0) : Both.addNamed())
    return Fault;
  return Both.errors();
}

ErrorsByOutput movementOf(const Outputs &Run, ArrayRef<std::string> Ignored) {
  const auto First = Run.Mapped.lower_bound({1, "", false});
  Comparer Both(Run, Run, Ignored);
  if (First == Run.Mapped.end() ||
      std::get<0>(First->first) == std::get<0>(Run.Mapped.rbegin()->first) ||
      errorToBool(
          Both.addMapped(std::get<0>(Run.Mapped.rbegin()->first), std::get<0>(First->first))))
    return {};
  return Both.errors();
}

std::map<uint32_t, ErrorsByOutput> compareCheckpoints(const Outputs &Exact,
                                                      const Outputs &Approximate,
                                                      ArrayRef<std::string> Ignored) {
  std::map<uint32_t, ErrorsByOutput> Found;
  for (const Outputs::CopyKey &Key : make_first_range(Exact.Mapped)) {
    const uint32_t Launch = std::get<0>(Key);
    if (!Launch || Found.count(Launch) || !Approximate.Mapped.count(Key))
      continue;
    Comparer Both(Exact, Approximate, Ignored);
    if (!errorToBool(Both.addMapped(Launch, Launch)))
      Found[Launch] = Both.errors();
  }
  return Found;
}

} // namespace approx
