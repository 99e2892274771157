// MiniFE: assembles a heat-conduction problem by finite elements, solves it by conjugate gradients
// and checks the temperatures against the Fourier series. After the Mantevo mini-application.
#include "System.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <algorithm>
#include <approx.h>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>

using namespace minife;

namespace {

/// Left uninitialized: an array that lives only on the device then takes no host memory.
template <class T> std::unique_ptr<T[]> allocate(size_t Count) {
  return std::unique_ptr<T[]>(new T[Count]);
}

double milliseconds() {
  const auto Now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(Now).count();
}

/// The solution by separation of variables, cut off where it is good to 1e-9 for x <= 0.8.
double analyticTemperature(Point At) {
  constexpr int LastMode = 31;
  double Sum = 0;
  for (int M = 1; M <= LastMode; M += 2)
    for (int N = 1; N <= LastMode; N += 2) {
      const double Decay = M_PI * std::hypot(M, N);
      Sum += std::sin(M * M_PI * At.Y) * std::sin(N * M_PI * At.Z) * std::sinh(Decay * At.X) /
             (std::sinh(Decay) * M * N);
    }
  return 16 / (M_PI * M_PI) * Sum;
}

/// The relative L1 distance from the series, over a lattice of nodes. It stops at x = 3/4, since
/// the series converges ever more slowly towards the hot face.
double analyticError(Mesh Grid, const double *Solution) {
  const int Stride = std::max(1, Grid.Side / 16);
  double Distance = 0, Size = 0;
  for (int K = Stride; K < Grid.Side; K += Stride)
    for (int J = Stride; J < Grid.Side; J += Stride)
      for (int I = Stride; 4 * I <= 3 * Grid.Side; I += Stride) {
        const double Expected = analyticTemperature(Grid.position({I, J, K}));
        Distance += std::abs(Solution[Grid.rowOf({I, J, K})] - Expected);
        Size += std::abs(Expected);
      }
  return Distance / Size;
}

/// The timed part. `Solution` is a host array.
Convergence assembleAndSolve(Mesh Grid, const double *Coordinates, double *Solution,
                             const SolverOptions &Options) {
  const int Rows = Grid.rows();
  const size_t Entries = matrixEntries(Rows);
  const auto ValueStore = allocate<double>(Entries);
  const auto ColumnStore = allocate<int>(Entries);
  const auto ResidualStore = allocate<double>(Rows);
  const auto DirectionStore = allocate<double>(Rows);
  const auto ProductStore = allocate<double>(Rows);
  double *Values = ValueStore.get();
  int *Columns = ColumnStore.get();
  double *Residual = ResidualStore.get();
  double *Direction = DirectionStore.get();
  double *Product = ProductStore.get();

  Convergence Result{};
#pragma approx storage(float : Values) label("matrix")
#pragma omp target data map(alloc : Values[0 : Entries], Columns[0 : Entries])
#pragma approx storage(float : Residual, Direction, Product, Solution) label("vectors")
#pragma omp target data map(alloc : Residual[0 : Rows], Direction[0 : Rows], Product[0 : Rows])    \
    map(from : Solution[0 : Rows])
  {
    approx_timer_start();
    const double Begin = milliseconds();
    assemble(Grid, Coordinates, Values, Columns, Residual);
    const double Assembled = milliseconds();
    Result = solve(Rows, Values, Columns, {Solution, Residual, Direction, Product}, Options);
    const double End = milliseconds();
    approx_timer_stop();
    std::printf("time: %.1f ms (assembly %.1f, solve %.1f)\n", End - Begin, Assembled - Begin,
                End - Assembled);
  }
  return Result;
}

} // namespace

int main(int Argc, char **Argv) {
  long Side = 256, Jitter = 20, Seed = 1, Digits = 6, MaxIterations = 2000, Teams = 132,
       Memoize = 0;
  bench::parseOptions(
      Argc, Argv, "Solves for the steady temperature in a cube with one hot face.",
      {{'n', "size", "elements along an edge", &Side, 8, 640},
       {'j', "jitter", "how far nodes move, in percent of an element", &Jitter, 0, 25},
       {'s', "seed", "seed of the nodes' positions", &Seed, 0, 1L << 30},
       {'d', "digits", "stop at a relative residual of 10^-digits", &Digits, 1, 15},
       {'i', "iterations", "stop after this many iterations", &MaxIterations, 1, 1000000},
       {'t', "teams", "teams of the sparse product; best one a multiprocessor", &Teams, 1, 65536},
       {'m', "memo", "memoize the rows of the sparse product", &Memoize}});
  bench::cuda::spinWhileWaiting();

  const Mesh Grid{static_cast<int>(Side), Jitter / 100.0, static_cast<uint64_t>(Seed)};
#pragma approx choice(Tolerance : 3e-6, 1e-5, 2e-5, 5e-5, 1e-4) label("tolerance")
  const double Tolerance = std::pow(10.0, -Digits);
  const SolverOptions Options{Tolerance, static_cast<int>(MaxIterations), static_cast<int>(Teams),
                              Memoize != 0};
  const int Rows = Grid.rows();
  const size_t CoordinateCount = size_t{3} * Grid.nodes();
  const auto CoordinateStore = allocate<double>(CoordinateCount);
  const auto SolutionStore = allocate<double>(Rows);
  double *Coordinates = CoordinateStore.get();
  double *Solution = SolutionStore.get();
  std::printf("mesh: %ld^3 elements, %d unknowns\n", Side, Rows);

#pragma omp target data map(alloc : Coordinates[0 : CoordinateCount])
  {
    // This launch also loads the device image, before the timer starts.
    placeNodes(Grid, Coordinates);
    const Convergence Result = assembleAndSolve(Grid, Coordinates, Solution, Options);
    std::printf("iterations: %d\nsolver's residual: %.2e\n", Result.Iterations, Result.Residual);
#pragma omp target data map(to : Solution[0 : Rows])
    std::printf("true residual: %.2e\n", trueResidual(Grid, Coordinates, Solution));
  }
  approx_output("temperature", Solution, Rows);

  // Trilinear elements are accurate to second order. An approximate run gets 0.1% on top.
  const double Error = analyticError(Grid, Solution);
  const double Bound = 2.0 / (Side * Side) + 1e-3;
  const bool Passed = Error <= Bound;
  std::printf("analytic error: %.2e (at most %.2e): %s\n", Error, Bound, Passed ? "PASS" : "FAIL");
  return Passed ? 0 : 1;
}
