// Random stencils, sources and host updates against a sequential model. All that changes does so
// through mapped arrays, so `idle` must give the same bits.
// RUN: %cxx -O2 -ffp-contract=off %s -o %t && env APPROX_REPORT=%t.json %t %sequences && %t %sequences 1000
// RUN: python3 %S/Inputs/skipped.py %t.json step=0.2 flux=0.1 gather=0.1 add=0.1
// RUN: %cxx -O0 -ffp-contract=off %s -o %t && %t 4 2000
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr int Reach = 3, MostPoints = 5;

struct Stencil {
  int Count, Offsets[MostPoints];
  double Weights[MostPoints];
};

struct Sums {
  long Moving = 0;
  double Highest = -1;
};

/// The kernels run on the device for one of these, and on the host for the model.
struct Field {
  bool OnDevice;
  int Width, Height, Period;
  std::vector<double> Buffers[3], Flux, Force;
  std::vector<int> Partner;

  int size() const { return Width * Height; }

  /// The buffers take turns.
  Sums step(const Stencil Shape, const double *Now, double *Next) {
    const int Columns = Width, Rows = Height;
    long Moving = 0;
    double Highest = -1;
#pragma approx idle(Period) label("step")
#pragma omp target teams distribute parallel for collapse(2) if (target : OnDevice)                \
    firstprivate(Shape) reduction(+ : Moving) reduction(max : Highest)
    for (int Y = Reach; Y < Rows - Reach; ++Y)
      for (int X = Reach; X < Columns - Reach; ++X) {
        const int I = Y * Columns + X;
        double Change = 0;
        for (int K = 0; K < Shape.Count; ++K)
          Change += Shape.Weights[K] * (Now[I + Shape.Offsets[K]] - Now[I]);
        Next[I] = Now[I] + (Change * Change > 1e-7 ? Change : 0);
        Moving += 1 + (Next[I] != Now[I]);
        Highest = std::max(Highest, Next[I]);
      }
    return {Moving, Highest};
  }

  /// Through a scratch array and an index, and then a force that a kernel without `idle` may clear.
  void exchange(double *Now, bool Clears, double Bias) {
    const int Size = size();
    double *Scratch = Flux.data(), *Push = Force.data();
    const int *Other = Partner.data();
#pragma approx idle(Period) label("flux")
#pragma omp target teams distribute parallel for if (target : OnDevice)
    for (int I = 0; I < Size; ++I) {
      const double Gap = Now[Other[I]] - Now[I];
      Scratch[I] = Gap * Gap > 1e-4 ? Gap / 8 : 0;
    }
    if (Clears) {
#pragma omp target teams distribute parallel for if (target : OnDevice)
      for (int I = 0; I < Size / 4; ++I)
        Push[I] = 0;
#pragma approx idle(Period) label("add")
#pragma omp target teams distribute parallel for if (target : OnDevice)
      for (int I = 0; I < Size / 4; ++I)
        Push[I] += I < Size / 16 ? Bias : 0;
    }
#pragma approx idle(Period) label("gather")
#pragma omp target teams distribute parallel for if (target : OnDevice)
    for (int I = 0; I < Size; ++I) {
      const double Change = Scratch[I] + Push[I] - (Clears && I < Size / 16 ? Bias : 0);
      if (Change == 0)
        continue;
      Now[I] += Change;
    }
  }

  void inject(double *Now, int Place, double Value, bool ByKernel) const {
    if (ByKernel) {
#pragma omp target if (OnDevice)
      Now[Place] = Value;
    } else {
      Now[Place] = Value;
#pragma omp target update to(Now[Place : 1]) if (OnDevice)
    }
  }

  void repoint(int Place, int To) {
    int *Other = Partner.data();
    Other[Place] = To;
#pragma omp target update to(Other[Place : 1]) if (OnDevice)
  }
};

template <class T> void enter([[maybe_unused]] std::vector<T> &Array) {
  [[maybe_unused]] T *Data = Array.data();
#pragma omp target enter data map(to : Data[0 : Array.size()])
}

template <class T> void leave([[maybe_unused]] std::vector<T> &Array) {
  [[maybe_unused]] T *Data = Array.data();
#pragma omp target exit data map(from : Data[0 : Array.size()])
}

bool agrees(unsigned Seed) {
  std::mt19937 Random(Seed);
  const auto Below = [&](int End) { return int(Random() % End); };
  // A kernel keeps track of only so many trip counts.
  Field Model = {false, 45 + 166 * Below(3), 150 + 61 * Below(3), 2 + Below(40), {}, {}, {}, {}};
  const int Size = Model.size(), Turns = 2 + Below(2), Steps = 40 + Below(50);
  for (std::vector<double> &Buffer : Model.Buffers)
    Buffer.assign(Size, 0.25 * (Seed % 3));
  Model.Flux.resize(Size);
  Model.Force.resize(Size);
  for (int I = 0; I < Size; ++I)
    Model.Partner.push_back(std::clamp(I + Below(9) - 4, 0, Size - 1));
  Stencil Shape = {1 + Below(MostPoints), {}, {}};
  for (int K = 0; K < Shape.Count; ++K) {
    Shape.Offsets[K] = (Below(2 * Reach + 1) - Reach) * Model.Width + Below(2 * Reach + 1) - Reach;
    Shape.Weights[K] = (1 + Below(3)) / 16.0;
  }
  const bool Exchanges = Below(3), Clears = Below(2);

  Field Own = Model;
  Own.OnDevice = true;
  std::for_each(std::begin(Own.Buffers), std::end(Own.Buffers), enter<double>);
  enter(Own.Flux), enter(Own.Force), enter(Own.Partner);
  bool Agrees = true;
  for (int Step = 0; Step < Steps; ++Step) {
    const int Event = Below(50), Place = Below(Size), Far = Below(Size), Now = Step % Turns;
    Sums Found[2];
    for (Field *F : {&Model, &Own}) {
      double *Current = F->Buffers[Now].data();
      if (Event < 2)
        F->inject(Current, Place, 1 + Far % 3, Event);
      if (Event == 2)
        F->repoint(Place, Far);
      if (Event == 3 && F->OnDevice)
        leave(F->Flux), enter(F->Flux);
      if (Exchanges)
        F->exchange(Current, Clears, 1.0 / 64);
      Found[F->OnDevice] = F->step(Shape, Current, F->Buffers[(Now + 1) % Turns].data());
    }
    Agrees &= Found[0].Moving == Found[1].Moving && Found[0].Highest == Found[1].Highest;
  }
  std::for_each(std::begin(Own.Buffers), std::end(Own.Buffers), leave<double>);
  leave(Own.Flux), leave(Own.Force), leave(Own.Partner);
  return Agrees && std::equal(std::begin(Own.Buffers), std::end(Own.Buffers), Model.Buffers) &&
         Own.Flux == Model.Flux && Own.Force == Model.Force;
}

} // namespace

int main(int Argc, char **Argv) {
  const int Count = std::atoi(Argv[1]), First = Argc > 2 ? std::atoi(Argv[2]) : 0;
  int Failures = 0;
  for (int Seed = First; Seed < First + Count; ++Seed)
    if (!agrees(Seed))
      Failures += std::printf("seed %d differs from the model\n", Seed) > 0;
  return Failures != 0;
}
