// A program with no directive, output or timer. Its first argument picks what its kernel does.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr int Count = 4096;

struct Body {
  double Place, Speed;
  int Kind;
};

/// Each step moves the state by about `Rate`.
void relax(double *State, int Steps, double Rate) {
#pragma omp target data map(to : State[0 : Count])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      State[I] += Rate * std::sin(0.01 * State[I]);
  }
}

void logistic(double *State, int Steps) {
#pragma omp target data map(State[0 : Count])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      State[I] = 3.9 * State[I] * (1 - State[I]);
  }
}

/// Halves the state until it is below double's epsilon beside 1.
void converge(double *State) {
#pragma omp target data map(State[0 : Count])
  for (int Moves = 1; Moves;) {
    Moves = 0;
#pragma omp target teams distribute parallel for reduction(+ : Moves)
    for (int I = 0; I < Count; ++I) {
      const double Next = 0.5 * (State[I] + 1);
      Moves += Next != State[I];
      State[I] = Next;
    }
  }
}

void move(Body *Bodies, const double *Push) {
#pragma omp target teams distribute parallel for map(Bodies[0 : Count], Push[0 : Count])
  for (int I = 0; I < Count; ++I) {
    Bodies[I].Place += 1e-3 * Push[I];
    Bodies[I].Speed = (Push[I] + 1e4) - 1e4;
  }
}

void spike(double *State) {
#pragma omp target teams distribute parallel for map(State[0 : Count])
  for (int I = 0; I < Count; ++I)
    State[I] = I ? (State[I] + 1e5) - 1e5 : 1e12;
}

} // namespace

int main(int, char **Words) {
  const std::string Kind = Words[1];
  const int Steps = Words[2] ? std::atoi(Words[2]) : 0;
  std::vector<double> State(Count);
  std::vector<Body> Bodies(Count, {1.5, 0.5, 7});
  for (int I = 0; I < Count; ++I)
    State[I] = 0.1 + 0.8 * (I + 0.3) / Count;
  if (Kind == "still" || Kind == "drift")
    relax(State.data(), Steps, Kind == "still" ? 1e-6 : 1);
  else if (Kind == "chaos")
    logistic(State.data(), Steps);
  else if (Kind == "converge")
    converge(State.data());
  else if (Kind == "bodies" || Kind == "checked")
    move(Bodies.data(), State.data());
  else if (Kind == "spike")
    spike(State.data());
  const bool IsRight = std::fabs(Bodies[1].Speed - State[1]) < 1e-9;
  std::puts(IsRight ? "PASS" : "FAIL");
  std::fflush(stdout);
  if (Kind == "checked" && !IsRight)
    std::abort();
}
