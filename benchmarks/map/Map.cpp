// A compute-bound map with one kernel for each technique: what a directive can reach, and what it
// costs where it cannot help.
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

double series(double X) {
  double Sum = 0;
  for (int J = 1; J <= 64; ++J)
    Sum += std::exp(-X * J / 64) * std::cos(X + J) / J;
  return Sum;
}

// clang-format off
#define FOR_EACH_KERNEL(DO)                                                                        \
  DO(narrow, precision(float))                                                                     \
  DO(holes, perfo(large:8) fill(none))                                                             \
  DO(nearest, perfo(large:8) fill(nearest))                                                        \
  DO(linear, perfo(large:8) fill(linear))                                                          \
  DO(replayed, memo(out:2:30:0.5))                                                                 \
  DO(neverStable, memo(out:2:30:0))                                                                \
  DO(neverNear, memo(in:4:1e-12))                                                                  \
  DO(guardedNarrow, precision(float) tolerance(1e-3))                                              \
  DO(guardedLinear, perfo(large:8) fill(linear) tolerance(1e-3))                                   \
  DO(guardedReplayed, memo(out:2:30:0.5) tolerance(1e-3))                                          \
  DO(fast, precision(float) math(fast))

#define PRAGMA(Text) _Pragma(#Text)
#define DEFINE_KERNEL(Name, Clauses)                                                               \
  void Name(const double *X, double *Y, int N) {                                                   \
    PRAGMA(approx Clauses label(#Name))                                                            \
    PRAGMA(omp target teams distribute parallel for)                                               \
    for (int I = 0; I < N; ++I)                                                                    \
      Y[I] = series(X[I]);                                                                         \
  }
// clang-format on
FOR_EACH_KERNEL(DEFINE_KERNEL)

struct Variant {
  const char *Clauses;
  void (*Run)(const double *X, double *Y, int N);
};

#define LIST_KERNEL(Name, Clauses) {#Clauses, Name},
const Variant Variants[] = {FOR_EACH_KERNEL(LIST_KERNEL)};

/// Rises from 1 to 9. Roughness adds noise of a tenth, which no neighbour predicts.
void setInput(double *X, int N, bool Rough) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
    const unsigned Mixed = unsigned(I) * 2654435761U;
    const unsigned Noise = (Mixed ^ Mixed >> 15) * 2246822519U;
    X[I] = 1 + 8.0 * I / N + (Rough ? 0.1 * 0x1p-32 * Noise : 0);
  }
}

void runExact(const double *X, double *Y, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Y[I] = series(X[I]);
}

double relativeError(const double *Y, const double *Exact, int N) {
  double Error = 0, Size = 0;
#pragma omp target teams distribute parallel for reduction(+ : Error, Size)
  for (int I = 0; I < N; ++I) {
    Error += std::fabs(Y[I] - Exact[I]);
    Size += std::fabs(Exact[I]);
  }
  return Error / Size;
}

template <class Work> double millisecondsOf(Work Do) {
  const auto Start = std::chrono::steady_clock::now();
  Do();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - Start)
      .count();
}

/// Smooth input, then rough, then smooth again, launch by launch.
void showPhases(const Variant &Chosen, double *X, double *Y, double *Exact, int N, int Launches) {
  for (const bool Rough : {false, true, false}) {
    setInput(X, N, Rough);
    const double ExactTime = millisecondsOf([&] { runExact(X, Exact, N); });
    for (int Launch = 1; Launch <= Launches; ++Launch) {
      const double Time = millisecondsOf([&] { Chosen.Run(X, Y, N); });
      std::printf("%-6s launch %d: %5.2fx, error %.2e\n", Rough ? "rough" : "smooth", Launch,
                  ExactTime / Time, relativeError(Y, Exact, N));
    }
  }
}

} // namespace

int main(int Argc, char **Argv) {
  long Size = 1L << 24, Index = 0, Launches = 10, Phases = 0;
  std::string About = "y = sum over j = 1..64 of exp(-x j/64) cos(x + j) / j. The kernels:";
  for (const Variant &V : Variants)
    About += "\n  " + std::to_string(&V - Variants) + "\t" + V.Clauses;
  bench::parseOptions(Argc, Argv, About.c_str(),
                      {{'n', "size", "points", &Size, 1, 1L << 30},
                       {'k', "kernel", "which kernel", &Index, 0, long(std::size(Variants)) - 1},
                       {'l', "launches", "timed launches", &Launches, 1, 100000},
                       {'p', "phases", "turn the input rough and back, to show a guard", &Phases}});
  bench::cuda::spinWhileWaiting();
  const Variant &Chosen = Variants[Index];
  const int N = int(Size);

  std::vector<double> Storage(3 * size_t(N));
  double *X = Storage.data(), *Y = X + N, *Exact = Y + N;
#pragma omp target data map(to : X[0 : 3 * Size])
  {
    setInput(X, N, false);
    runExact(X, Exact, N);
    // A guard needs a launch to learn how large they are.
    for (int Launch = 0; Launch < 2; ++Launch)
      Chosen.Run(X, Y, N);
    if (Phases)
      showPhases(Chosen, X, Y, Exact, N, int(Launches));

    approx_timer_start();
    const double Time = millisecondsOf([&] {
      for (long Launch = 0; Launch < Launches; ++Launch)
        Chosen.Run(X, Y, N);
    });
    approx_timer_stop();
    approx_output("y", Y, N);
    std::printf("%s: %.3f ms a launch, error %.2e\n", Chosen.Clauses, Time / double(Launches),
                relativeError(Y, Exact, N));
  }
}
