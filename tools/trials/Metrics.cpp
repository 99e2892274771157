#include "Metrics.h"

using namespace llvm;

namespace approx {
namespace {

class Sums {
public:
  void add(double Exact, double Approximate) {
    ++Count;
    const bool Same = Exact == Approximate || (std::isnan(Exact) && std::isnan(Approximate));
    const double Difference = std::fabs(Approximate - Exact);
    const double Error = Same ? 0 : std::isfinite(Difference) ? Difference : HUGE_VAL;
    const double Size = std::isfinite(Exact) ? std::fabs(Exact) : 0;
    Changed += !Same;
    Errors1 += Error;
    Sizes1 += Size;
    Errors2 += Error * Error;
    Sizes2 += Size * Size;
    LargestError = std::max(LargestError, Error);
    LargestSize = std::max(LargestSize, Size);
    // An exact zero has no relative error; any change to it counts in full.
    Relative += Size > 0 ? std::min(Error / Size, 1e290) : !Same;
    Relative += std::isinf(Error) ? HUGE_VAL : 0;
  }

  Errors errors() const {
    const auto Ratio = [](double Error, double Size) {
      return Error == 0 ? 0 : std::isnan(Error / Size) ? HUGE_VAL : Error / Size;
    };
    return {Ratio(Errors1, Sizes1), std::sqrt(Ratio(Errors2, Sizes2)), Ratio(Relative, Count),
            Ratio(LargestError, LargestSize), Ratio(Changed, Count)};
  }

private:
  double Count = 0, Changed = 0, Relative = 0;
  double Errors1 = 0, Sizes1 = 0, Errors2 = 0, Sizes2 = 0, LargestError = 0, LargestSize = 0;
};

} // namespace

Error keepWorst(ErrorsByOutput &Worst, const Outputs &Exact, const Outputs &Approximate) {
  for (const auto &[One, Other] :
       {std::pair(&Exact, &Approximate), std::pair(&Approximate, &Exact)})
    for (const auto &[Name, Parts] : One->Named)
      if (!Other->Named.count(Name))
        return createStringError("one run has no output '" + Name + "'");

  for (const auto &[Name, Parts] : Exact.Named) {
    const std::vector<Values> &Others = Approximate.Named.at(Name);
    const auto SameLength = [](const Values &A, const Values &B) {
      return A.Header.Count == B.Header.Count;
    };
    if (!std::equal(Parts.begin(), Parts.end(), Others.begin(), Others.end(), SameLength))
      return createStringError("the output '" + Name + "' changes its length from run to run");
    Sums Total;
    for (const auto &[Own, Other] : zip(Parts, Others))
      for (size_t I = 0; I < Own.Header.Count; ++I)
        Total.add(Own[I], Other[I]);
    for (const auto &[Kept, Own] : zip(Worst[Name], Total.errors()))
      Kept = std::max(Kept, Own);
  }
  return Error::success();
}

} // namespace approx
