// Seeded random kinds, grains, fills and loop shapes, against a plain sequential model.
// RUN: %cxx -O2 %s -o %t && %t
#include "Check.h"

#include <approx.h>

#include <random>
#include <string>
#include <vector>

struct Point {
  double Real;
  int Whole;
  int Runs;
};

#define BODY(K)                                                                                    \
  {                                                                                                \
    P[K].Real = 1 + double(K) * (K);                                                               \
    P[K].Whole = 50 - (K) * (K) % 101;                                                             \
    ++P[K].Runs;                                                                                   \
  }
#define PERFORATED(K)                                                                              \
  PRAGMA(approx perfo(large : 2) fill(linear) out(P[K].Real, P[K].Whole) label("loop"))

void runShape(int Shape, Point *P, int Rows, int Columns) {
  const int N = Rows * Columns;
  if (Shape == 0) {
    PERFORATED(I)
#pragma omp target teams distribute parallel for map(tofrom : P[0 : N])
    for (int I = 0; I < N; ++I)
      BODY(I)
  } else if (Shape == 1) {
    PERFORATED(R * Columns + C)
#pragma omp target teams distribute parallel for collapse(2) map(tofrom : P[0 : N])
    for (int R = 0; R < Rows; ++R)
      for (int C = 0; C < Columns; ++C)
        BODY(R * Columns + C)
  } else if (Shape == 2) {
    PERFORATED(N - I)
#pragma omp target teams distribute map(tofrom : P[0 : N])
    for (int I = N; I > 0; --I)
      BODY(N - I)
  } else if (Shape == 3) {
    PERFORATED(I)
#pragma omp parallel for schedule(dynamic)
    for (int I = 0; I < N; ++I)
      BODY(I)
  } else {
    PERFORATED(I - 5)
    for (int I = 5; I <= N + 4; ++I)
      BODY(I - 5)
  }
}

struct Case {
  std::string Kind, Fill;
  int Step, Grain, N;
  double Rate;

  std::string clauses() const {
    const bool Steps = Kind == "small" || Kind == "large";
    return "perfo(" + Kind + ":" + (Steps ? std::to_string(Step) : std::to_string(Rate)) +
           ") grain(" + std::to_string(Grain) + ") fill(" + Fill + ")";
  }
  int units() const { return (N + Grain - 1) / Grain; }
  int dropped() const { return int(units() * Rate); }

  bool skips(int K) const {
    const int Unit = K / Grain;
    return Kind == "small"   ? Unit > 0 && Unit % Step == 0
           : Kind == "large" ? Unit % Step != 0
           : Kind == "init"  ? Unit < dropped()
                             : Unit >= units() - dropped();
  }
};

/// What `Value` would be for an iteration that was skipped.
template <class Get> double rebuilt(const Case &C, const std::vector<Point> &P, int K, Get Value) {
  int Left = K, Right = K;
  while (Left >= 0 && !P[Left].Runs)
    --Left;
  while (Right < C.N && !P[Right].Runs)
    ++Right;
  if (C.Fill == "zero")
    return 0;
  if (C.Fill == "none" || (Left < 0 && Right == C.N))
    return -7;
  if (C.Fill == "linear" && Left >= 0 && Right < C.N)
    return Value(Left) + (Value(Right) - Value(Left)) * (K - Left) / (Right - Left);
  return Value(Right == C.N || (Left >= 0 && K - Left <= Right - K) ? Left : Right);
}

void compare(const Case &C, const std::vector<Point> &P) {
  const auto Real = [](int K) { return 1 + double(K) * K; };
  const auto Whole = [](int K) { return double(50 - K * K % 101); };
  int KeptUnits = 0;
  for (int K = 0; K < C.N; ++K) {
    EQUAL(P[K].Runs, C.Kind == "rand" ? P[K - K % C.Grain].Runs != 0 : !C.skips(K));
    KeptUnits += K % C.Grain == 0 && P[K].Runs;
    NEAR(P[K].Real, P[K].Runs ? Real(K) : rebuilt(C, P, K, Real), 1e-6);
    EQUAL(P[K].Whole, P[K].Runs ? Whole(K) : round(rebuilt(C, P, K, Whole)));
  }
  if (C.Kind == "rand")
    EQUAL(KeptUnits, C.units() - C.dropped());
}

int main() {
  std::mt19937 Random(2023);
  const auto Pick = [&](auto... Choices) {
    return std::vector{Choices...}[Random() % sizeof...(Choices)];
  };
  for (int Trial = 0; Trial < 1500; ++Trial) {
    const int Rows = Pick(1, 1, 2, 7, 33), Columns = Pick(1, 2, 31, 64, 97);
    const Case C = {Pick("small", "large", "init", "fini", "rand"),
                    Pick("none", "zero", "nearest", "linear"),
                    Pick(1, 2, 3, 8, 1000),
                    Pick(1, 1, 2, 5, 32),
                    Rows * Columns,
                    double(Random() % 9) / 8};
    fprintf(stderr, "shape %d, %d by %d: %s\n", Trial % 5, Rows, Columns, C.clauses().c_str());
    approx_set("loop", C.clauses().c_str());
    std::vector<Point> P(C.N, {-7, -7, 0});
    runShape(Trial % 5, P.data(), Rows, Columns);
    compare(C, P);
  }
}
