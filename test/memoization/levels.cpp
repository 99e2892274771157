// Groups, barriers and the schedule, at sizes that leave warps and teams ragged.
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: %cxx -O0 %s -o %t && %t
#include "Check.h"

#include <omp.h>
#include <vector>

/// A replay comes from an earlier visit of the same thread, and so from near by.
void expectNearReplays(const std::vector<int> &Y, int Line) {
  const int N = int(Y.size());
  int Replays = 0;
  for (int I = 0; I < N; ++I) {
    const int Age = I + 1000000 - Y[I];
    requireNear(Age >= 0 && Age <= (isOn() ? 64 * 100 : 0), 1, 0, "a near replay", Line);
    Replays += Age > 0;
  }
  if (N > 100000)
    requireNear(Replays > N / 2, isOn(), 0, "mostly replays", Line);
}

#define TRY(Clauses, Construct)                                                                    \
  do {                                                                                             \
    std::vector<int> Results(N, -1);                                                               \
    int *Y = Results.data();                                                                       \
    PRAGMA(omp Construct map(tofrom : Y [0:N]))                                                    \
    for (int I = 0; I < N; ++I) {                                                                  \
      const int X = I + 1000000;                                                                   \
      Y[I] = X;                                                                                    \
      if (I % 7 != 3) {                                                                            \
        PRAGMA(approx Clauses)                                                                     \
        Y[I] = X;                                                                                  \
      }                                                                                            \
    }                                                                                              \
    expectNearReplays(Results, __LINE__);                                                          \
  } while (0)

void levels(int N) {
  TRY(memo(out : 2 : 14 : 0.01) level(thread), target teams distribute parallel for);
  TRY(memo(out : 2 : 14 : 0.01) level(warp), target teams distribute parallel for);
  TRY(memo(out : 2 : 14 : 0.01) level(team), target teams distribute parallel for num_threads(48));
  TRY(memo(out : 2 : 14 : 0.01) level(team), target teams distribute);
  TRY(memo(in : 2 : 0.001) level(thread), target teams loop);
  TRY(memo(in : 2 : 0.001 : 2) level(warp), target teams distribute parallel for);
  TRY(memo(in : 3 : 0.001 : 1) level(block), target teams distribute parallel for num_teams(5));
  TRY(memo(in : 3 : 0.001), target teams distribute parallel for schedule(static));
}

void eachIterationOnce(int N) {
  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I) {
#pragma approx memo(out : 1 : 3 : 0)
    Sum += 1;
    Sum += I;
  }
  EQUAL(2 * Sum, N * (N + 1L));
}

/// Thread 0 never settles. The others outvote it, unless it cannot replay past a barrier.
void wholeTeams() {
  constexpr int Visits = 6;
  int Outvoted[Visits], Held[Visits], Threads = 0;
#pragma omp target parallel num_threads(64) map(from : Outvoted, Held, Threads)
  {
    const bool IsFirst = omp_get_thread_num() == 0;
    for (int Visit = 0; Visit < Visits; ++Visit) {
      int A, B;
#pragma approx memo(out : 2 : 2 : 0) level(team)
      A = IsFirst ? Visit : 5;
#pragma approx memo(out : 2 : 2 : 0) if (!IsFirst || Visit != 2)
      {
        B = IsFirst ? Visit : 5;
#pragma omp barrier
      }
      if (IsFirst) {
        Outvoted[Visit] = A;
        Held[Visit] = B;
        Threads = omp_get_num_threads();
      }
    }
  }
  HOLDS(Threads >= 2);
  EITHER(Outvoted[2], 1, 2);
  EITHER(Outvoted[3], 1, 3);
  EQUAL(Outvoted[4], 4);
  EQUAL(Held[2], 2);
}

void teamForEachItem() {
  constexpr int N = 300;
  int Sums[N];
#pragma omp target teams distribute num_teams(1) map(from : Sums)
  for (int I = 0; I < N; ++I) {
#pragma approx memo(out : 1 : 2 : 0) level(team)
    {
      int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
      for (int J = 0; J < 100; ++J)
        Sum += I;
      Sums[I] = Sum;
    }
  }
  for (int I = 0; I < N; ++I)
    EITHER(Sums[I], 100 * (I - I % 3), 100 * I);
}

int main() {
  for (const int N : {0, 1, 31, 33, 100003}) {
    levels(N);
    eachIterationOnce(N);
  }
  // Long enough for a GPU launch to taper.
  const int Long = (1 << 22) + 5;
  std::vector<int> Results(Long, -1);
  int *Y = Results.data();
#pragma omp target teams distribute parallel for map(tofrom : Y[0 : Long])
  for (int I = 0; I < Long; ++I) {
#pragma approx memo(out : 1 : 3 : 0)
    Y[I] = I + 1000000;
  }
  expectNearReplays(Results, __LINE__);
  wholeTeams();
  teamForEachItem();
}
