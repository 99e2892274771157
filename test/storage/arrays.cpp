// RUN: %cc -fno-approx -c %S/Inputs/Plain.c -o %t.o
// RUN: %cxx -O2 %s %S/Inputs/Elsewhere.cpp %t.o -o %t && %on-and-off %t
// RUN: env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// RUN: %cxx -O0 -g %s %S/Inputs/Elsewhere.cpp %t.o -o %t && env APPROX_REPORT=- %t 2>&1 | FileCheck %s
#include "Check.h"

#include <approx.h>
#include <initializer_list>
#include <omp.h>

void setThirds(double *Values, int Count);
extern "C" void doubleAll(double *Values, int Count);
#pragma omp declare target
void negate(double *Value);
#pragma omp end declare target

constexpr int N = 64;
constexpr double Third = 1 / 3.0, InFloat = float(Third), InHalf = 0.333251953125,
                 InBFloat = 0.333984375;

static void formats() {
  double A[N], B[N], C[N], Wide[N];
  float Single[N];
#pragma approx storage(float : A) label("formats")
#pragma omp target data map(from : A, Wide)
#pragma approx storage(half : B, Single) label("formats")
#pragma omp target data map(from : B, Single)
#pragma approx storage(bfloat16 : C) label("formats")
#pragma omp target teams distribute parallel for map(from : C)
  for (int I = 0; I < N; ++I)
    Single[I] = float(A[I] = B[I] = C[I] = Wide[I] = Third);
  EITHER(A[5], InFloat, Third);
  EITHER(B[5], InHalf, Third);
  EITHER(C[5], InBFloat, Third);
  EITHER(Single[5], InHalf, InFloat);
  EQUAL(Wide[5], Third);
}

static void updatesAndAliases() {
  double Store[N] = {}, *Values = Store, *Middle = Values + 32, Seen = 0;
#pragma approx storage(float : Values) label("updates")
#pragma omp target enter data map(alloc : Values[0 : N])
  setThirds(Values, N);
#pragma omp target update from(Values[0 : 2])
  EITHER(Values[0], InFloat, Third);
  EQUAL(Values[2], 0);
  Values[33] = Third;
#pragma omp target update to(Values[33 : 1])
#pragma omp target map(from : Seen)
  Seen = Middle[1] + Values[2] + double(Middle - Values);
  EITHER(Seen, InFloat + 1 + 32, Third + 1 + 32);

  approx_set("updates", "off");
  setThirds(Values, N);
#pragma omp target update from(Values[0 : 1])
  EQUAL(Values[0], Third);
  approx_set("updates", nullptr);
  setThirds(Values, N);
#pragma omp target exit data map(from : Values[0 : N])
  EITHER(Values[0], InFloat, Third);
}

template <class Real> class Vector {
public:
  Real *Values = new Real[N]();
  int *Order = new int[N]();

  Vector() {
#pragma approx storage(float : Values) label("members")
#pragma omp target enter data map(to : this[0 : 1], Values[0 : N], Order[0 : N])
  }

  ~Vector() {
#pragma omp target exit data map(delete : Values[0 : N], Order[0 : N], this[0 : 1])
  }

  void fill(Real With) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I)
      Values[I + Order[I]] = With;
  }

  Real first() {
#pragma omp target update from(Values[0 : 1])
    return Values[0];
  }
};

template <class Body> static void forAll(Body Each) {
#pragma omp target teams distribute parallel for firstprivate(Each)
  for (int I = 0; I < N; ++I)
    Each(I);
}

static void membersAndLambdas() {
  Vector<double> One, Other;
  One.fill(Third);
  Other.fill(2 * Third);
  EITHER(One.first(), InFloat, Third);
  EITHER(Other.first(), 2 * InFloat, 2 * Third);
  double *Values = One.Values;
  forAll([=](int I) { Values[I] = 4 * Third; });
  EITHER(One.first(), 4 * InFloat, 4 * Third);
}

static void structs() {
  struct Point {
    double X, Y, Z;
  } Points[N] = {}, Copies[N];
  struct Particle {
    double Mass;
    int Id;
  } Particles[N] = {{1, 7}, {1, 8}};
#pragma approx storage(float : Points, Copies, Particles) label("structs")
#pragma omp target teams distribute parallel for map(Points, Particles) map(from : Copies)
  for (int I = 0; I < N; ++I) {
    Points[I].Y = Particles[I].Mass = Third;
    Copies[I] = Points[I];
  }
  EITHER(Copies[3].Y, InFloat, Third);
  EQUAL(Copies[3].Z, 0);
  EITHER(Particles[1].Mass, InFloat, Third);
  EQUAL(Particles[1].Id, 8);
}

static void alignedVectors() {
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  alignas(Pair) double Values[N] = {};
#pragma approx storage(float : Values) label("aligned")
#pragma omp target teams distribute parallel for map(Values)
  for (int I = 2; I < N; I += 4)
    *reinterpret_cast<Pair *>(Values + I) += Pair{Third, 2};
  EQUAL(Values[1], 0);
  EITHER(Values[2], InFloat, Third);
  EQUAL(Values[3], 2);
}

// The program holds the device's address of such an array, until it ends the association.
// CHECK-NOT: widenings
// CHECK: {{^}}associated
// CHECK-NEXT: 1 widenings by omp_target_associate_ptr
static void associatedMemory() {
  double Store[N] = {}, *Values = Store;
  const int Device = omp_get_default_device();
  void *Memory = omp_target_alloc(sizeof(Store), Device);
  omp_target_associate_ptr(Values, Memory, sizeof(Store), 0, Device);
  for (const double Expected : {Third, isOn() ? InFloat : Third}) {
#pragma approx storage(float : Values) label("associated")
#pragma omp target map(always, from : Values[0 : N])
    Values[0] = Third;
    EQUAL(Values[0], Expected);
    if (omp_target_is_present(Values, Device))
      omp_target_disassociate_ptr(Values, Device);
  }
  omp_target_free(Memory, Device);
}

static void tasksAndDevicePointers() {
  double Store[N], *Values = Store, Fetched = 0;
#pragma approx storage(float : Values) label("tasks")
#pragma omp target enter data map(alloc : Values[0 : N]) nowait depend(out : Store)
#pragma omp target nowait depend(inout : Store)
  Values[1] = Third;
#pragma omp taskwait
#pragma omp target data use_device_ptr(Values)
  {
#pragma omp target is_device_ptr(Values)
    Values[2] = Values[1] + Third;
    omp_target_memcpy(&Fetched, Values, sizeof Fetched, 0, 2 * sizeof Fetched,
                      omp_get_initial_device(), omp_get_default_device());
  }
  EITHER(Fetched, float(InFloat + Third), 2 * Third);
#pragma omp target exit data map(from : Values[0 : N]) nowait
#pragma omp taskwait
  EITHER(Values[1], InFloat, Third);
}

// CHECK-NOT: widenings
// CHECK: {{^}}widened
// CHECK-DAG: 1 widenings by a kernel that approx-clang did not compile
// CHECK-DAG: 1 widenings by use_device_ptr
// CHECK-DAG: 1 widenings by widenings():[[@LINE+11]]
// CHECK-DAG: 1 widenings by widenings():[[@LINE+12]]
static double *volatile Kept;
static void widenings() {
  double Store[N], *Values = Store;
  unsigned long Bits = 0;
#pragma approx storage(float : Values) label("widened")
#pragma omp target data map(from : Values[0 : N])
  {
    setThirds(Values, N);
    doubleAll(Values, N);
#pragma omp target
    negate(Values);
#pragma omp target map(from : Bits)
    Bits = reinterpret_cast<unsigned char *>(Values)[7];
#pragma omp target data use_device_ptr(Values)
    Kept = Values;
  }
  EITHER(Values[0], -2 * InFloat, -2 * Third);
  EQUAL(Bits, 0xBF);
}
// CHECK-NOT: widenings

int main() {
  formats();
  updatesAndAliases();
  membersAndLambdas();
  structs();
  alignedVectors();
  associatedMemory();
  tasksAndDevicePointers();
  widenings();
}
