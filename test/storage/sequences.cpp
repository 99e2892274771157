// Random sequences of OpenMP's data operations round kernels with `storage` and `every`, on two
// devices where there are two, against a model. All values are exact in every format, so an array
// must hold the same whichever copy a step meets. `--param sequences=1000` runs more.
// RUN: %cxx -O1 -Wno-approx-missing-output %s -o %t && %t %sequences && env APPROX=off %t 5
#include "Check.h"

#include <algorithm>
#include <array>
#include <omp.h>
#include <random>

namespace {

constexpr int N = 48, Arrays = 3, Steps = 60;
using Values = std::array<double, N>;

struct Mapping {
  Values Copy;
  int References = 0, First = 0, End = 0;
};

struct Array {
  Values Real, OnHost;
  Mapping OnDevice[2];
};

Array All[Arrays];
std::mt19937 Random;
int Replays = 0, Roundings = 0;

int below(int Bound) { return int(Random() % Bound); }

/// One step, on a part of an array that is mapped to the device.
struct Step {
  Array &A;
  Mapping &M;
  int Device, First, Count;
  double Value;
  double *P = A.Real.data();

  template <class Change> void model(Change Apply, int Stride = 1) const {
    for (int I = First; I < First + Count; I += Stride)
      Apply(M.Copy[I], A.OnHost[I]);
  }
};

void enter(Array &A, int Device) {
  Mapping &M = A.OnDevice[Device];
  if (!M.References++) {
    M.First = below(2) ? 0 : below(N / 2);
    M.End = below(2) ? N : N - below(N / 4);
    M.Copy = A.OnHost;
  }
  double *P = A.Real.data();
  const int First = M.First, Count = M.End - First, Kind = below(4);
  if (Kind == 0) {
#pragma omp target enter data map(to : P[First : Count]) device(Device)
  } else if (Kind == 1) {
#pragma approx storage(half : P)
#pragma omp target enter data map(to : P[First : Count]) device(Device) nowait
#pragma omp taskwait
  } else if (Kind == 2) {
#pragma approx storage(float : P)
#pragma omp target enter data map(to : P[First : Count]) device(Device)
  } else {
#pragma approx storage(float : P)
#pragma omp target enter data map(always, to : P[First : Count]) device(Device)
    M.Copy = A.OnHost;
  }
}

void leave(Array &A, int Device) {
  Mapping &M = A.OnDevice[Device];
  double *P = A.Real.data();
  const int First = M.First, Count = M.End - First, Kind = below(4);
  if (Kind == 0) {
#pragma omp target exit data map(delete : P[First : Count]) device(Device)
    M.References = 1;
  } else if (Kind == 1) {
#pragma omp target exit data map(always, from : P[First : Count]) device(Device)
  } else if (Kind == 2) {
#pragma omp target exit data map(from : P[First : Count]) device(Device)
  } else {
#pragma omp target exit data map(from : P[First : Count]) device(Device) nowait
#pragma omp taskwait
  }
  if ((--M.References == 0 && Kind != 0) || Kind == 1)
    std::copy_n(&M.Copy[First], Count, &A.OnHost[First]);
}

void update(const Step &S) {
  double *P = S.P;
  if (below(2)) {
#pragma omp target update to(P[S.First : S.Count]) device(S.Device)
    S.model([](double &OnDevice, double OnHost) { OnDevice = OnHost; });
  } else {
#pragma omp target update from(P[S.First : S.Count]) device(S.Device) nowait
#pragma omp taskwait
    S.model([](double OnDevice, double &OnHost) { OnHost = OnDevice; });
  }
}

void launch(const Step &S) {
  double *P = S.P;
  const int First = S.First, Count = S.Count;
  if (below(2)) {
#pragma omp target teams distribute parallel for map(P[First : Count]) device(S.Device)
    for (int I = First; I < First + Count; ++I)
      P[I] += 1;
  } else {
#pragma omp target map(P[First : Count]) device(S.Device) nowait
    for (int I = First; I < First + Count; ++I)
      P[I] += 1;
#pragma omp taskwait
  }
  S.model([](double &OnDevice, double) { OnDevice += 1; });
}

/// Shows that some arrays are narrow indeed.
void probe(const Step &S) {
  double *P = S.P, Stored = 0;
  const int At = S.First;
#pragma omp target map(P[At : 1]) device(S.Device)
  P[At] = 1 / 3.0;
#pragma omp target map(P[At : 1]) map(from : Stored) device(S.Device)
  Stored = P[At], P[At] = 0;
  Roundings += Stored != 1 / 3.0;
  S.M.Copy[At] = 0;
}

void useRoutine(const Step &S) {
  const int Host = omp_get_initial_device(), Kind = below(8);
  const size_t Size = S.Count * sizeof(double);
  double *P = S.P + S.First;
  Values Buffer;
  Buffer.fill(S.Value);
  // Every other element, as the first column of a matrix with two.
  const size_t Volume[] = {size_t(S.Count + 1) / 2, 1}, Origin[] = {0, 0}, Shape[] = {N, 2};
  if (Kind == 0)
    omp_target_memcpy(omp_get_mapped_ptr(P, S.Device), Buffer.data(), Size, 0, 0, S.Device, Host);
#pragma omp target data use_device_ptr(P) device(S.Device)
  {
    if (Kind == 1)
      omp_target_memcpy(P, Buffer.data(), Size, 0, 0, S.Device, Host);
    else if (Kind == 2)
      omp_target_memcpy_async(P, Buffer.data(), Size, 0, 0, S.Device, Host, 0, nullptr);
    else if (Kind == 3)
      omp_target_memset(P, 0, Size, S.Device);
    else if (Kind == 4)
      omp_target_memset_async(P, 0, Size, S.Device, 0, nullptr);
    else if (Kind == 5)
      omp_target_memcpy_rect(P, Buffer.data(), sizeof(double), 2, Volume, Origin, Origin, Shape,
                             Shape, S.Device, Host);
    else if (Kind == 6)
      omp_target_memcpy_rect_async(P, Buffer.data(), sizeof(double), 2, Volume, Origin, Origin,
                                   Shape, Shape, S.Device, Host, 0, nullptr);
#pragma omp taskwait
    if (Kind < 7)
      S.model([&](double &OnDevice, double) { OnDevice = Kind == 3 || Kind == 4 ? 0 : S.Value; },
              Kind < 5 ? 1 : 2);
    omp_target_memcpy(Buffer.data(), P, Size, 0, 0, Host, S.Device);
  }
  HOLDS(std::equal(Buffer.begin(), Buffer.begin() + S.Count, &S.M.Copy[S.First]));
}

void store(double *P, int First, int Count, int Stride, double Value, int Device) {
#pragma omp target map(P[First : Count]) device(Device) nowait
  for (int I = First; I < First + Count; I += Stride)
    P[I] = Value;
}

/// Runs the statement three times, with a kernel between them that changes the gaps too.
template <int Device, int Stride> void reuse(const Step &S) {
  static double Saved;
  double *P = S.P;
  const int First = S.First, Count = S.Count;
  for (int Round = 0; Round < 3; ++Round) {
    bool Ran = false;
#pragma approx every(2) out(P[First : (Count - 1) / Stride + 1 : Stride])
    {
      store(P, First, Count, Stride, S.Value + Round, Device);
      Ran = true;
    }
#pragma omp taskwait
    Saved = Ran ? S.Value + Round : Saved;
    Replays += !Ran;
    S.model([](double &OnDevice, double) { OnDevice = Saved; }, Stride);
    launch(S);
  }
}

/// The replay of an increment is the same increment, so the model need not know which it was.
template <int Device> void accumulate(const Step &S) {
  double *P = S.P;
  const int First = S.First, Count = S.Count;
  for (int Round = 0; Round < 2; ++Round) {
#pragma approx every(2)
#pragma omp target teams distribute parallel for map(P[First : Count]) device(Device)
    for (int I = First; I < First + Count; ++I)
      P[I] += 2;
    S.model([](double &OnDevice, double) { OnDevice += 2; });
  }
}

void takeStep(int Devices) {
  Array &A = All[below(Arrays)];
  const int Device = below(Devices), Kind = below(12);
  Mapping &M = A.OnDevice[Device];
  if (Kind == 0 || !M.References)
    return enter(A, Device);
  const int First = M.First + below(M.End - M.First);
  const Step S = {A, M, Device, First, 1 + below(M.End - First), double(below(100))};
  switch (Kind) {
  case 1:
  case 2:
    return leave(A, Device);
  case 3:
    A.Real[First] = A.OnHost[First] = S.Value;
    return;
  case 4:
  case 5:
    return update(S);
  case 6:
    return launch(S);
  case 7:
    return probe(S);
  case 8:
    return useRoutine(S);
  case 9:
    return Device ? reuse<1, 1>(S) : reuse<0, 1>(S);
  case 10:
    return Device ? reuse<1, 3>(S) : reuse<0, 3>(S);
  default:
    return Device ? accumulate<1>(S) : accumulate<0>(S);
  }
}

void requireHostAgrees(int Seed) {
  for (const Array &A : All)
    if (A.Real != A.OnHost) {
      fprintf(stderr, "sequence %d: the host's copy differs from the model's\n", Seed);
      exit(1);
    }
}

} // namespace

int main(int, char **Argv) {
  const int Devices = std::min(omp_get_num_devices(), 2), Sequences = atoi(Argv[1]);
  for (int Seed = 0; Seed < Sequences; ++Seed) {
    Random.seed(Seed);
    for (Array &A : All) {
      std::generate(A.Real.begin(), A.Real.end(), [] { return below(100); });
      A.OnHost = A.Real;
    }
    for (int Number = 0; Number < Steps; ++Number) {
      takeStep(Devices);
      requireHostAgrees(Seed);
    }
    for (Array &A : All)
      for (int Device = 0; Device < Devices; ++Device)
        while (A.OnDevice[Device].References) {
          leave(A, Device);
          requireHostAgrees(Seed);
        }
  }
  EITHER(Replays > 0 && Roundings > 0, true, false);
  printf("%d sequences on %d devices, with %d replays\n", Sequences, Devices, Replays);
}
