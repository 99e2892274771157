// One kernel for each technique, in which a team prices one option at a time.
//
// All but the model's yield an option's time value, which is its price less its intrinsic value.
// Prices leap where one expiry's highest strike meets the next one's lowest, but time values are
// small at both ends, so a neighbour across that gap is still a fair guess.
//
// Keep `parallel for` kernels out of this file: beside one, Clang 19 no longer folds the OpenMP
// runtime's mode tests, and these kernels each hold nine of a multiprocessor's barriers, not one.
#include "Pricing.h"
#include "Tree.h"

namespace bench {
namespace {

using tree::TeamSize;

constexpr int OptionsPerTeam = 16;

/// Many short-lived teams keep the card full to the end: on an H100 Clang's default launch takes
/// a sixth longer.
int teamsFor(int Count) { return (Count - 1) / OptionsPerTeam + 1; }

template <Technique Kind>
[[gnu::always_inline]] inline double timeValue(double Spot, double Strike, double Years,
                                               double Rate, double Volatility, int Steps) {
  return tree::callPrice<Kind>(Spot, Strike, Years, Rate, Volatility, Steps) -
         intrinsicValue(Spot, Strike, Years, Rate);
}

void predict(int Count, int Steps, const double *Spot, const double *Strike, const double *Years,
             const double *Rate, const double *Volatility, double *Value) {
#pragma approx memo(model : "tree.model") label("tree")
#pragma omp target teams distribute num_teams(teamsFor(Count)) thread_limit(TeamSize)
  for (int I = 0; I < Count; ++I)
    Value[I] = tree::callPrice<Technique::Model>(Spot[I], Strike[I], Years[I], Rate[I],
                                                 Volatility[I], Steps);
}

void interpolate(int Count, int Steps, const double *Spot, const double *Strike,
                 const double *Years, const double *Rate, const double *Volatility, double *Value) {
#pragma approx perfo(large : 12) fill(linear) out(Value[I]) precision(float) label("interpolation")
#pragma omp target teams distribute num_teams(teamsFor(Count)) thread_limit(TeamSize)
  for (int I = 0; I < Count; ++I)
    Value[I] = timeValue<Technique::Interpolation>(Spot[I], Strike[I], Years[I], Rate[I],
                                                   Volatility[I], Steps);
}

void memoizeOutput(int Count, int Steps, const double *Spot, const double *Strike,
                   const double *Years, const double *Rate, const double *Volatility,
                   double *Value) {
#pragma omp target teams distribute num_teams(teamsFor(Count)) thread_limit(TeamSize)
  for (int I = 0; I < Count; ++I) {
#pragma approx memo(out : 2 : 2 : 0.05) out(Value[I]) label("output-memo")
    Value[I] = timeValue<Technique::OutputMemo>(Spot[I], Strike[I], Years[I], Rate[I],
                                                Volatility[I], Steps);
  }
}

void memoizeInput(int Count, int Steps, const double *Spot, const double *Strike,
                  const double *Years, const double *Rate, const double *Volatility,
                  double *Value) {
#pragma omp target teams distribute num_teams(teamsFor(Count)) thread_limit(TeamSize)
  for (int I = 0; I < Count; ++I) {
#pragma approx memo(in : 1 : 0.0025) out(Value[I]) label("input-memo")
    Value[I] = timeValue<Technique::InputMemo>(Spot[I], Strike[I], Years[I], Rate[I], Volatility[I],
                                               Steps);
  }
}

} // namespace

Kernel *kernelFor(Technique Kind) {
  return Kind == Technique::Model        ? predict
         : Kind == Technique::OutputMemo ? memoizeOutput
         : Kind == Technique::InputMemo  ? memoizeInput
                                         : interpolate;
}

} // namespace bench
