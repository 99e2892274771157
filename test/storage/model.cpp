// Random maps, updates, kernels and host writes, on an array with `storage` and on one without.
// RUN: %cxx -O2 %s -o %t && env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// CHECK: {{^}}model
// CHECK: widenings by
#include "Check.h"

#include <omp.h>
#include <random>
#include <vector>

namespace {

constexpr int Length = 40, Sequences = 60, Steps = 50;

struct Step {
  int Kind, First, Count, Other;
  double Value;
};

/// Its kernels reach the array by an attached pointer.
struct Holder {
  double *Values;
};

class Subject {
public:
  std::vector<double> OnHost = std::vector<double>(Length, 0.1);

  explicit Subject(int Format) : Format(Format) {}

  void run(const Step &S) {
    double *A = OnHost.data();
    if (!References || S.Kind == 0)
      return enter(A);
    if (S.Kind < 8)
      transfer(A, S);
    else
      launch(A, S);
  }

  void finish() {
    while (References)
      run({1, 0, 0, 0, 0});
  }

private:
  int Format, References = 0;

  void enter(double *A) {
    ++References;
#pragma approx storage(float : A) if (Format == 1) label("model")
#pragma omp target enter data map(to : A[0 : Length])
#pragma approx storage(half : A) if (Format == 2) label("model")
#pragma omp target data map(to : A[0 : Length])
    {
    }
  }

  void transfer(double *A, const Step &S) {
    const int First = S.First, Count = S.Count;
    switch (S.Kind) {
    case 1: {
      --References;
#pragma omp target exit data map(from : A[0 : Length])
    } break;
    case 2: { // NOLINT(bugprone-branch-clone): the directive differs
#pragma omp target update to(A[First : Count])
    } break;
    case 3: {
#pragma omp target update from(A[First : Count])
    } break;
    case 4: {
#pragma omp target update from(A[1 : Length / 2 - 1 : 2])
    } break;
    case 5: {
#pragma omp target data map(always, tofrom : A[First : Count])
      A[S.Other] = S.Value;
    } break;
    case 6: {
#pragma omp target data use_device_ptr(A)
      omp_target_memcpy(A + First, &S.Value, sizeof S.Value, 0, 0, omp_get_default_device(),
                        omp_get_initial_device());
    } break;
    default:
      A[First] = S.Value;
    }
  }

  static void launch(double *A, const Step &S) {
    const int First = S.First, Count = S.Count, Other = S.Other;
    const double Value = S.Value;
    double *Part = A + First;
    Holder Indirect = {A};
    switch (S.Kind) {
    case 8:
#pragma omp target teams distribute parallel for num_teams(1)
      for (int I = 0; I < Count; ++I)
        Part[I] = 0.5 * Part[I] + Value;
      break;
    case 9:
#pragma omp target map(always, from : A[First : Count])
      A[Other] = 0.25 * (A[Other] + Part[0]);
      break;
    case 10:
#pragma omp target
#pragma omp atomic
      A[Other] += Value / 8;
      break;
    case 11:
#pragma omp target map(Indirect, Indirect.Values[0 : Length])
      Indirect.Values[Other] = Value;
      break;
    default:
#pragma omp target nowait
      __builtin_memmove(A + (Other + Count <= Length ? Other : 0), Part, Count * sizeof *A);
#pragma omp taskwait
    }
  }
};

} // namespace

int main() {
  std::mt19937 Random(2015);
  int Rounded = 0;
  for (int Sequence = 0; Sequence < Sequences; ++Sequence) {
    const int Format = 1 + Sequence % 2;
    Subject Wide(0), Narrow(Format);
    for (int Done = 0; Done <= Steps; ++Done) {
      const int First = int(Random() % Length);
      const Step Next = {int(Random() % 13), First, 1 + int(Random() % (Length - First)),
                         int(Random() % Length), double(Random() % 1000) / 997};
      for (Subject *Each : {&Wide, &Narrow})
        Done < Steps ? Each->run(Next) : Each->finish();
      for (int I = 0; I < Length; ++I) {
        NEAR(Narrow.OnHost[I], Wide.OnHost[I], Format == 1 ? 5e-7 : 4e-3);
        Rounded += Narrow.OnHost[I] != Wide.OnHost[I];
      }
    }
  }
  HOLDS(Rounded > Sequences * Steps);
}
