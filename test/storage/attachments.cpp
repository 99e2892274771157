// A pointer in a mapped struct is attached to a narrow array just where OpenMP would attach it to a
// wide one, although the runtime maps a narrow array ahead of its construct.
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 %t always
#include "Check.h"

constexpr int N = 64;
constexpr double Fine = 0x1p-40;

struct View {
  double *Values;
};

static void addOne(View &Own) {
#pragma omp target teams distribute parallel for map(alloc : Own)
  for (int I = 0; I < N; ++I)
    Own.Values[I] += 1;
}

static void fill(double *Values) {
  for (int I = 0; I < N; ++I)
    Values[I] = I + 1 + Fine;
}

int main(int Argc, char **) {
  double *First = new double[N], *Second = new double[N];
  View Own = {First};
#pragma omp target enter data map(to : Own)

  // The struct is mapped already, and the array is new: in a data construct, and in a launch.
  fill(First);
#pragma approx storage(float : Own.Values)
#pragma omp target data map(Own.Values[0 : N])
  addOne(Own);
  EITHER(First[3], 5, 5 + Fine);

  fill(Own.Values = Second);
#pragma approx storage(float : Own.Values)
#pragma omp target teams distribute parallel for map(Own.Values[0 : N])
  for (int I = 0; I < N; ++I)
    Own.Values[I] += 1;
  EITHER(Second[3], 5, 5 + Fine);

  // Neither is new. LLVM 22 then leaves the device's pointer as it was.
  const bool Moves = __clang_major__ == 19 || Argc > 1;
  fill(Own.Values = First);
  fill(Second);
#pragma approx storage(float : Own.Values, Second)
#pragma omp target data map(Own.Values[0 : N], Second[0 : N])
  {
    Own.Values = Second;
#pragma omp target data map(alloc : Own.Values[0 : N])
    addOne(Own);
  }
  EITHER(Moves ? Second[3] : First[3], 5, 5 + Fine);
  NEAR(Moves ? First[3] : Second[3], 4, 2 * Fine);
  delete[] First;
  delete[] Second;
}
