// Reuse across time steps: of a kernel, a host statement, and a statement inside a kernel.
// RUN: %cxx -O0 %s -o %t && %on-and-off %t
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
#include "Check.h"

constexpr int N = 60;

void forces(double *F, int Count, int Step) {
#pragma approx every(3)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
    F[2 * I] = Step * 100 + I;
    F[2 * I + 1] = -Step;
  }
}

void residentKernel() {
  double F[4 * N];
#pragma omp target data map(alloc : F)
  for (int Step = 0; Step < 9; ++Step) {
#pragma omp target teams distribute parallel for
    for (double &Value : F)
      Value = 0;
    // The count changes at step 5, and the address at step 7.
    double *Part = Step < 7 ? F : F + 2 * N;
    forces(Part, Step < 5 ? N : N - 1, Step);
#pragma omp target update from(F)
    const int Source[] = {0, 0, 0, 3, 3, 5, 5, 7, 7};
    EITHER(Part[2 * 7], Source[Step] * 100 + 7, Step * 100 + 7);
    EITHER(Part[2 * 7 + 1], -Source[Step], -Step);
  }
}

void interiorAndSums(int Side) {
  double Grid[N] = {}, Sum = 0;
#pragma omp target data map(tofrom : Grid)
  for (int Step = 0; Step < 4; ++Step) {
#pragma omp target
    Grid[0] = Grid[Side + Side - 1] = Step;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : Sum)
#pragma approx every(2) inout(Grid[Row * Side + Column], Sum)
    for (int Row = 1; Row < Side - 1; ++Row)
      for (int Column = 1; Column < Side - 1; ++Column) {
        Grid[Row * Side + Column] += Step + 1;
        Sum += 1 + Step;
      }
  }
  EITHER(Grid[Side + 1], 8, 10);
  EQUAL(Grid[Side + Side - 1], 3);
  EITHER(Sum, 9 * 8, 9 * 10);
}

void onHostAndInKernel() {
  int Runs = 0, Y[6];
  for (int Step = 0; Step < 6; ++Step) {
    int Value;
#pragma approx every(4) if (Step != 1)
    Value = Step;
    Runs += Value;
  }
  EITHER(Runs, 0 + 1 + 0 + 0 + 0 + 5, 15);

#pragma omp target map(from : Y)
  for (int Step = 0; Step < 6; ++Step) {
    int Value;
#pragma approx every(4)
    Value = Step;
    Y[Step] = Value;
  }
  for (int Step = 0; Step < 6; ++Step)
    EITHER(Y[Step], Step - Step % 4, Step);
}

struct Body {
  double *Forces;
  double &force(int I) const { return Forces[I]; }
};

void addDamping(const Body &Mesh, int *Steps, int Step) {
  *Steps = Step;
  for (int I = 0; I < 8; ++I)
    Mesh.force(I) += 1 + Step;
}

void listedUnderAnotherName(const Body &Mesh, int *Steps) {
  for (int Step = 0; Step < 2; ++Step) {
    Mesh.force(3) = 10 * Step;
    double *First = &Mesh.force(0), *Forces = First;
#pragma approx every(2) inout(Forces[0 : 8]) out(Steps[0])
    addDamping(Mesh, Steps, Step);
  }
  EITHER(Mesh.force(3), 11, 12);
}

int main(int Argc, char **) {
  double Forces[8] = {};
  int Steps = 0;
  listedUnderAnotherName({Forces}, &Steps);
  residentKernel();
  interiorAndSums(4 + Argc);
  onHostAndInKernel();
}
