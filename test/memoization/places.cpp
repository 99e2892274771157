// `every` saves and restores just the bytes named, in the memory where its statement wrote them.
// RUN: %cxx -O1 %s %S/Inputs/Source.cpp -o %t && %on-and-off %t
#include "Check.h"
#include "Inputs/Source.h"

#include <malloc.h>
#include <omp.h>
#include <thread>

constexpr int N = 12;

/// The middle of the array is on the device, and both its ends on the host.
static void partlyMapped() {
  double Store[N] = {}, *P = Store;
#pragma omp target data map(P[4 : 4])
  for (int Step = 1; Step <= 2; ++Step) {
#pragma omp target map(P[4 : 4])
    P[5] = -1;
    P[0] = P[N - 1] = -1;
#pragma approx every(2) out(P[0 : N])
    {
      P[0] = P[N - 1] = Step;
#pragma omp target map(P[4 : 4])
      P[5] = Step;
    }
  }
  EITHER(Store[0] + Store[5] + Store[N - 1], 3, 6);
}

static void hostWritesMappedArray() {
  double Value[1] = {};
#pragma omp target data map(to : Value)
  for (int Step = 1; Step <= 2; ++Step) {
    Value[0] = -1;
#pragma approx every(2)
    Value[0] = Step;
  }
  EITHER(Value[0], 1, 2);
}

static void copiedBack() {
  double Value[1] = {};
#pragma omp target data map(to : Value)
  for (int Step = 1; Step <= 2; ++Step) {
    Value[0] = -1;
#pragma approx every(2) out(Value)
    {
#pragma omp target
      Value[0] = Step;
#pragma omp target update from(Value)
    }
  }
  EITHER(Value[0], 1, 2);
}

static void lastDevice() {
  const int Last = omp_get_num_devices() - 1;
  double Value[1] = {7};
#pragma omp target data map(Value) device(0)
#pragma omp target data map(to : Value) device(Last)
  for (int Step = 1; Step <= 2; ++Step) {
#pragma omp target device(0)
    Value[0] = 10 * Step;
#pragma approx every(2)
#pragma omp target device(Last)
    Value[0] = Step;
  }
  EITHER(Value[0], Last ? 20 : 1, Last ? 20 : 2);
}

static void constructsElsewhere() {
  double Strength = 0;
  for (int Step = 1; Step <= 2; ++Step)
#pragma approx every(2) out(Strength)
    Strength = Source(Step).Strength;
  EITHER(Strength, 1, 2);
}

static void threadsFreeTheirValues() {
  constexpr size_t Count = 1 << 20;
  static double Large[Count];
  const auto InUse = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t Before = InUse();
  for (int Thread = 0; Thread < 8; ++Thread)
    std::thread([] {
#pragma approx every(2) out(Large[0 : Count])
      Large[0] = 1;
    }).join();
  HOLDS(InUse() < Before + sizeof Large);
}

int main() {
  partlyMapped();
  hostWritesMappedArray();
  copiedBack();
  lastDevice();
  constructsElsewhere();
  threadsFreeTheirValues();
}
