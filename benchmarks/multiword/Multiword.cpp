// The speed of multiword numbers: a dot product against a copy, and a recurrence against QD.
#include "Chebyshev.h"
#include "common/Bandwidth.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <algorithm>
#include <approx.h>
#include <approx/multiword_vector.h>
#include <cstdio>
#include <memory>
#include <omp.h>
#include <vector>

using approx::Multiword;
using chebyshev::Problem;

namespace {

constexpr long TeamSize = chebyshev::Block;

struct Timing {
  double Median, Least, Most;
};

/// In seconds, after one run to warm up.
template <class Work> Timing timeOf(long Runs, Work Run) {
  Run();
  std::vector<double> Seconds(Runs);
  for (double &Own : Seconds) {
    const double Start = omp_get_wtime();
    Run();
    Own = omp_get_wtime() - Start;
  }
  std::sort(Seconds.begin(), Seconds.end());
  return {Seconds[Runs / 2], Seconds.front(), Seconds.back()};
}

void print(const char *Name, const Timing &Time) {
  std::printf("%-26s %8.3f ms (%.3f to %.3f)", Name, 1e3 * Time.Median, 1e3 * Time.Least,
              1e3 * Time.Most);
}

/// The sum of (i + s)(i + t) over i = 1..Count has a closed form. s and t are second words.
template <int N> void measureDot(const char *Name, long Count, long Runs, double Copy) {
  constexpr double S = 0x1p-53 / 3, T = 0x1p-53 / 7;
  // The host never touches these pages.
  const std::unique_ptr<Multiword<N>[]> Both(new Multiword<N>[2 * Count]);
  Multiword<N> *X = Both.get(), *Y = X + Count, Dot;
  Timing Time;
#pragma omp target data map(alloc : X[0 : Count], Y[0 : Count])
  {
#pragma omp target teams distribute parallel for
    for (long I = 0; I < Count; ++I) {
      X[I] = Y[I] = double(I + 1);
      X[I].Words[1] = S;
      Y[I].Words[1] = T;
    }
    Time = timeOf(Runs, [&] { Dot = approx::dot(Count, X, Y); });
  }
  const double Last = double(Count);
  const Multiword<N> Pairs = Multiword<N>(Last) * (Last + 1);
  const Multiword<N> SixTimes =
      Pairs * (2 * Last + 1) + Pairs * 3 * (Multiword<N>(S) + T) + Multiword<N>(S) * T * (6 * Last);
  const double Rate = 2.0 * sizeof(Multiword<N>) * Last / Time.Median;
  print(Name, Time);
  std::printf(", %.0f GB/s, %.0f%% of a copy, error %.1e\n", 1e-9 * Rate, 100 * Rate / Copy,
              std::abs(difference(Dot * 6, SixTimes) / double(SixTimes)));
}

template <int N> void solveWithType(const Problem &Task, double *Words) {
  const long Points = Task.Points, Degree = Task.degree();
  const double Spacing = Task.spacing();
#pragma omp target teams distribute parallel for num_teams(Points / TeamSize) thread_limit(TeamSize)
  for (long I = 0; I < Points; ++I) {
    const auto Value = chebyshev::valueAt<Multiword<N>>(I, Spacing, Degree);
    for (int Word = 0; Word < N; ++Word)
      Words[N * I + Word] = Value.Words[Word];
  }
}

void solveWithDirective(const Problem &Task, double *Words) {
  const long Points = Task.Points, Degree = Task.degree();
  const double Spacing = Task.spacing();
#pragma approx precision(double_double) label("recurrence")
#pragma omp target teams distribute parallel for num_teams(Points / TeamSize) thread_limit(TeamSize)
  for (long I = 0; I < Points; ++I) {
    const double Value = chebyshev::valueAt<double>(I, Spacing, Degree);
    // Memory outside the region stays double, so the second word is what the first store lost.
    Words[2 * I] = Value;
    Words[2 * I + 1] = Value - Words[2 * I];
  }
}

void measureRecurrence(const Problem &Task, long Runs) {
  std::vector<double> Results(4 * Task.Points);
  double *Words = Results.data();

  const auto OnHost = [&](const char *Name, auto Solve) {
    std::fill(Results.begin(), Results.end(), 0);
    const Timing Time = timeOf(Runs, [&] { Solve(Task, Words); });
    print(Name, Time);
    std::printf(", %d threads, error %.1e\n", omp_get_max_threads(), largestError(Task, Words, 2));
    return Time.Median;
  };
  const double Scalar = OnHost("QD dd_real", chebyshev::solveWithQd);
  const double Vector = OnHost("QD dd_real, vectorized", chebyshev::solveWithVectorizedQd);

  const auto OnDevice = [&](const char *Name, auto Solve, int Width) {
    std::fill(Results.begin(), Results.end(), 0);
#pragma omp target enter data map(to : Words[0 : Width * Task.Points])
    const Timing Time = timeOf(Runs, [&] { Solve(Task, Words); });
#pragma omp target exit data map(from : Words[0 : Width * Task.Points])
    print(Name, Time);
    std::printf(", %.1fx QD, %.1fx vectorized, error %.1e\n", Scalar / Time.Median,
                Vector / Time.Median, largestError(Task, Words, Width));
  };
  OnDevice("double_double", solveWithType<2>, 2);
  OnDevice("quad_double", solveWithType<4>, 4);
  approx_timer_start();
  OnDevice("precision(double_double)", solveWithDirective, 2);
  approx_timer_stop();
  approx_output("words", Words, 2 * Task.Points);
}

} // namespace

int main(int Argc, char **Argv) {
  long Count = 1L << 27, Runs = 5;
  Problem Task{1L << 19, 10};
  bench::parseOptions(
      Argc, Argv, "Times multiword dot products and a Chebyshev recurrence.",
      {{'n', "elements", "in each vector of a dot product", &Count, 1, 1L << 32},
       {'p', "points", "of the recurrence, rounded up to whole blocks", &Task.Points, 1, 1L << 28},
       {'d', "doublings", "the degree is 2 to this power", &Task.Doublings, 1, 24},
       {'r', "runs", "timed runs of each", &Runs, 1, 1000}});
  bench::cuda::spinWhileWaiting();
  Task.Points = (Task.Points + TeamSize - 1) / TeamSize * TeamSize;

  const double Copy = bench::copyBandwidth(Count * sizeof(approx::double_double));
  std::printf("copy: %.0f GB/s\n", 1e-9 * Copy);
  measureDot<2>("dot of double_double", Count, Runs, Copy);
  measureDot<4>("dot of quad_double", Count, Runs, Copy);
  measureRecurrence(Task, Runs);
}
