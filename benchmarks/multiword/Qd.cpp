// The baseline and the reference, from the inline parts of the QD library of Hida, Li and Bailey.
#include "Chebyshev.h"

// The addition whose relative error is bounded, as ours is, and products by FMA.
#define QD_IEEE_ADD 1
#define QD_FMS(A, B, C) __builtin_fma(A, B, -(C))
#include <qd/qd_real.h>

namespace chebyshev {
namespace {

[[gnu::always_inline]] inline void solveInTurn(const Problem &Task, long First, double *Words) {
  for (long I = First; I < First + Block; ++I) {
    const dd_real Value = valueAt<dd_real>(I, Task.spacing(), Task.degree());
    Words[2 * I] = Value.x[0];
    Words[2 * I + 1] = Value.x[1];
  }
}

/// High and low words apart, so that vector loads need no shuffles.
struct alignas(64) Lanes {
  double High[Block], Low[Block];

  dd_real get(long I) const { return {High[I], Low[I]}; }
  void set(long I, const dd_real &Value) {
    High[I] = Value.x[0];
    Low[I] = Value.x[1];
  }
};

[[gnu::always_inline]] inline void advance(Lanes &Before, const Lanes &Twice, const Lanes &Value) {
#pragma clang loop interleave_count(4)
  for (long I = 0; I < Block; ++I)
    Before.set(I, Twice.get(I) * Value.get(I) - Before.get(I));
}

/// The operations of `valueAt`, with the points innermost: that fills vectors and pipelines.
[[gnu::always_inline]] inline void solveTogether(const Problem &Task, long First, double *Words) {
  Lanes Twice, Even, Odd;
  for (long I = 0; I < Block; ++I) {
    const dd_real X = dd_real(double(First + I + 1)) * Task.spacing();
    Twice.set(I, X + X);
    Even.set(I, 1.0);
    Odd.set(I, X);
  }
  // T(-1) is T(1), so the steps come in pairs.
  for (long K = 0; K < Task.degree(); K += 2) {
    advance(Odd, Twice, Even);
    advance(Even, Twice, Odd);
  }
  for (long I = 0; I < Block; ++I) {
    Words[2 * (First + I)] = Even.High[I];
    Words[2 * (First + I) + 1] = Even.Low[I];
  }
}

// One copy for each instruction set, so that QD has the best of the machine that runs it. Clang
// 19's target_clones leaves QD's constructors undefined.
template <auto Solve>
[[gnu::target("avx512f")]] void withAvx512(const Problem &Task, long First, double *Words) {
  Solve(Task, First, Words);
}
template <auto Solve>
[[gnu::target("fma")]] void withFma(const Problem &Task, long First, double *Words) {
  Solve(Task, First, Words);
}

template <auto Solve> void onAllCores(const Problem &Task, double *Words) {
  const auto Best = __builtin_cpu_supports("avx512f") ? withAvx512<Solve>
                    : __builtin_cpu_supports("fma")   ? withFma<Solve>
                                                      : Solve;
#pragma omp parallel for schedule(dynamic)
  for (long First = 0; First < Task.Points; First += Block)
    Best(Task, First, Words);
}

} // namespace

void solveWithQd(const Problem &Task, double *Words) { onAllCores<solveInTurn>(Task, Words); }

void solveWithVectorizedQd(const Problem &Task, double *Words) {
  onAllCores<solveTogether>(Task, Words);
}

double largestError(const Problem &Task, const double *Words, int Width) {
  double Largest = 0;
#pragma omp parallel for reduction(max : Largest)
  for (long I = 0; I < Task.Points; ++I) {
    qd_real Rest = qd_real(double(I + 1)) * Task.spacing();
    for (long K = 0; K < Task.Doublings; ++K)
      Rest = Rest * Rest * 2.0 - 1.0;
    for (int Word = 0; Word < Width; ++Word)
      Rest -= Words[I * Width + Word];
    Largest = std::fmax(Largest, Rest.isnan() ? HUGE_VAL : std::abs(Rest[0]));
  }
  return Largest;
}

} // namespace chebyshev
