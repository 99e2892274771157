// Every loop construct runs the same iterations.
// RUN: %cxx -Wno-sign-compare -O0 -g %s -o %t && %on-and-off %t
// RUN: %cxx -Wno-sign-compare -Wno-pass-failed -O2 %s -o %t && %on-and-off %t
#include "Check.h"

constexpr int N = 1003;
int Ran[N];

void expectEveryThird(int Line) {
  for (int K = 0; K < N; ++K) {
    requireNear(Ran[K], !isOn() || K % 3 == 0, 0, "Ran[K]", Line);
    Ran[K] = 0;
  }
}

#define LOOP                                                                                       \
  for (int I = 0; I < Count; ++I)                                                                  \
    ++Ran[I];
#define TRY(Construct)                                                                             \
  PRAGMA(approx perfo(large : Step))                                                               \
  PRAGMA(omp Construct)                                                                            \
  LOOP expectEveryThird(__LINE__)

void combined(int Count, int Step) {
  TRY(parallel for);
  TRY(parallel for simd);
  TRY(parallel for schedule(dynamic, 7));
  TRY(parallel for schedule(guided));
  TRY(parallel for default(none) shared(Ran, Count));
  TRY(parallel loop);
  TRY(parallel master taskloop);
  TRY(simd);
  TRY(taskloop simd);
  TRY(teams distribute);
  TRY(target simd map(tofrom : Ran));
  TRY(target parallel for map(tofrom : Ran));
  TRY(target parallel loop map(tofrom : Ran));
  TRY(target teams loop map(tofrom : Ran));
  TRY(target teams distribute map(tofrom : Ran));
  TRY(target teams distribute simd map(tofrom : Ran));
  TRY(target teams distribute parallel for map(tofrom : Ran));
  TRY(target teams distribute parallel for simd num_teams(3) dist_schedule(static, 50) map(tofrom : Ran));
}

void nested(int Count, int Step) {
#pragma omp parallel
  {
#pragma omp for nowait
#pragma approx perfo(large : Step)
      LOOP} expectEveryThird(__LINE__);

#pragma omp target map(tofrom : Ran)
#pragma omp teams
#pragma approx perfo(large : Step)
#pragma omp distribute parallel for
  LOOP expectEveryThird(__LINE__);

#pragma omp target teams map(tofrom : Ran)
  {
#pragma approx perfo(large : Step)
#pragma omp loop
      LOOP} expectEveryThird(__LINE__);

#pragma omp target map(tofrom : Ran)
  {
#pragma approx perfo(large : Step)
#pragma omp loop
      LOOP} expectEveryThird(__LINE__);

#pragma omp target parallel map(tofrom : Ran)
  {
#pragma approx perfo(large : Step)
#pragma omp loop
      LOOP} expectEveryThird(__LINE__);

#pragma approx perfo(large : Step)
#pragma omp target map(tofrom : Ran)
  LOOP expectEveryThird(__LINE__);
}

template <int Depth> void collapsed(unsigned Rows) {
#pragma approx perfo(large : 3)
#pragma omp target teams distribute parallel for collapse(Depth) map(tofrom : Ran)
  for (unsigned Row = 0; Row < Rows; ++Row) {
    for (long Column = 58; Column >= 0; --Column)
      if (Depth == 2 || Column % 3 == 1)
        ++Ran[Depth == 2 ? Row * 59 + 58 - Column : Row];
  }
}

int main(int Argc, char **) {
  combined(N - 1 + Argc, 2 + Argc);
  nested(N - 1 + Argc, 2 + Argc);

  collapsed<2>(17);
  expectEveryThird(__LINE__);
  collapsed<1>(17);
  for (int Row = 0; Row < 17; ++Row)
    EQUAL(Ran[Row], !isOn() || Row % 3 == 0 ? 20 : 0);
  memset(Ran, 0, sizeof Ran);

#pragma approx perfo(large : 3)
#pragma omp parallel for collapse(2)
  for (int Row = 0; Row < 17; ++Row) {
    const int First = Row * 59;
    for (int Column = 0; Column < 59; ++Column)
      ++Ran[First + Column];
  }
  expectEveryThird(__LINE__);

#pragma approx perfo(large : 3)
#pragma omp parallel for
  for (int &Counter : Ran)
    ++Counter;
  expectEveryThird(__LINE__);
}
