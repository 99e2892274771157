// Tracking by motion gradient vector flow. In each frame, a window round the cell's last position
// gives an edge map f. Its edges are spread upstream by relaxing
//
//   dw/dt = mu div(H(v . grad w) grad w) - f (w - f)
//
// to a steady state, where v is the direction of flow and H a smooth step. A contour that the cell
// has left behind then climbs w until it sits on the rim again.
//
// A window fits in a team's shared memory, so one team takes one cell through all the frames in a
// single launch. Every thread of the team calls the functions that hold `omp for` loops.
#include "Cells.h"

#include <cmath>

namespace leukocyte {
namespace {

constexpr int Columns = 81, Rows = 41, Area = Columns * Rows;
/// The fewest whole warps that cover the window in four rounds.
constexpr int TeamSize = 832;

constexpr float Diffusion = 0.5f;
constexpr float TimeStep = 1 / (8 * Diffusion + 1);
constexpr float StepWidth = 1e-3f;
constexpr int MaxSweeps = 500;
constexpr int SweepsPerTest = 10;
/// The field is steady once a sweep changes it by less than this, on average.
constexpr float SteadyChange = 1e-5f;

constexpr int Spokes = 20;
constexpr int MaxMoves = 1000;
constexpr float CentreGain = 6, SpokeGain = 1;
/// How strongly a spoke is drawn back to the cell's radius.
constexpr float Stiffness = 0.2f;
/// The contour has settled once its centre moves less than this, in pixels.
constexpr float SettledMove = 1e-3f;

/// What the threads of a team share.
struct Workspace {
  float Edges[Area];
  /// A sweep reads one and writes the other.
  float Fields[2][Area];
  float ColumnTotals[Columns];
  Point Directions[Spokes];
  float Lengths[Spokes];
  Point Pulls[Spokes];
};

/// Folds the values, none negative, of all the window's pixels and gives every thread the result.
/// Unlike a `reduction` clause, it combines them in the same order on every device.
template <class ValueFn, class CombineFn>
float foldWindow(Workspace &Team, ValueFn Value, CombineFn Combine) {
#pragma omp for schedule(static, 1)
  for (int X = 0; X < Columns; ++X) {
    float Total = 0;
    for (int Y = 0; Y < Rows; ++Y)
      Total = Combine(Total, Value(Y * Columns + X));
    Team.ColumnTotals[X] = Total;
  }
  float Total = 0;
  for (const float Column : Team.ColumnTotals)
    Total = Combine(Total, Column);
  return Total;
}

/// Starts the field at the edge map: the gradient's length, scaled so that the greatest is 1.
void findEdges(Workspace &Team, const std::uint8_t *Frame, int Width, int Height, int Left,
               int Top) {
#pragma omp for schedule(static, 1)
  for (int P = 0; P < Area; ++P) {
    const Point Gradient = gradientAt(Frame, Width, Height, Left + P % Columns, Top + P / Columns);
    Team.Edges[P] = std::sqrt(Gradient.X * Gradient.X + Gradient.Y * Gradient.Y);
  }
  const float Greatest = foldWindow(
      Team, [&](int P) { return Team.Edges[P]; }, [](float A, float B) { return std::fmax(A, B); });
  const float Scale = Greatest > 0 ? 1 / Greatest : 0;
#pragma omp for schedule(static, 1)
  for (int P = 0; P < Area; ++P)
    Team.Fields[0][P] = Team.Edges[P] *= Scale;
}

/// What flows in from a neighbour that is higher by `Rise` and lies one column downstream (1) or
/// upstream (-1). Only slopes that rise downstream conduct.
float inflow(float Rise, int Side) {
  return Rise * (0.5f + std::atan(Rise * (Side / StepWidth)) * (1 / Pi));
}

/// One explicit step at pixel P. Nothing flows through the window's border.
float relaxPixel(const float *Field, float Edge, int P) {
  const int X = P % Columns;
  const int Up = P >= Columns ? -Columns : 0, Down = P < Area - Columns ? Columns : 0;
  const float Here = Field[P];
  // Across the flow, the step function stands at one half.
  float Inflow = 0.5f * ((Field[P + Up] - Here) + (Field[P + Down] - Here));
  for (int Side = -1; Side <= 1; Side += 2) {
    const float *Beside = Field + P + (X + Side >= 0 && X + Side < Columns ? Side : 0);
    Inflow += inflow(Beside[Up] - Here, Side) + inflow(Beside[0] - Here, Side) +
              inflow(Beside[Down] - Here, Side);
  }
  return Here + TimeStep * (Diffusion * Inflow - Edge * (Here - Edge));
}

/// Returns the number of sweeps, whose parity says which field holds the result.
int relaxField(Workspace &Team) {
  int Done = 0;
#pragma approx perfo(fini : 0.87) fill(none) label("flow")
  for (int Sweep = 0; Sweep < MaxSweeps; ++Sweep) {
    const float *Old = Team.Fields[Done % 2];
    float *New = Team.Fields[++Done % 2];
#pragma omp for schedule(static, 1)
    for (int P = 0; P < Area; ++P)
      New[P] = relaxPixel(Old, Team.Edges[P], P);

    if (Done % SweepsPerTest != 0)
      continue;
    const float Change = foldWindow(
        Team, [=](int P) { return std::fabs(New[P] - Old[P]); },
        [](float A, float B) { return A + B; });
    if (Change < SteadyChange * Area)
      break;
  }
  return Done;
}

/// The field's gradient between pixels: central differences, interpolated bilinearly.
Point slopeAt(const float *Field, Point At) {
  const float X = std::fmin(std::fmax(At.X, 1.0f), Columns - 3.0f);
  const float Y = std::fmin(std::fmax(At.Y, 1.0f), Rows - 3.0f);
  const float Right = X - int(X), Below = Y - int(Y);
  const auto Shifted = [=](int Offset) {
    const float *Corner = Field + int(Y) * Columns + int(X) + Offset;
    return (1 - Below) * ((1 - Right) * Corner[0] + Right * Corner[1]) +
           Below * ((1 - Right) * Corner[Columns] + Right * Corner[Columns + 1]);
  };
  return {(Shifted(1) - Shifted(-1)) / 2, (Shifted(Columns) - Shifted(-Columns)) / 2};
}

/// Lets a contour, a centre with spokes of varying length, climb the field. Returns its centre.
Point fitContour(Workspace &Team, const float *Field, Point Centre, float Radius) {
  for (int Move = 0; Move < MaxMoves; ++Move) {
#pragma omp for schedule(static, 1)
    for (int S = 0; S < Spokes; ++S) {
      const Point Along = Team.Directions[S];
      const float Length = Move == 0 ? Radius : Team.Lengths[S];
      const Point Pull = slopeAt(Field, {Centre.X + Length * Along.X, Centre.Y + Length * Along.Y});
      Team.Pulls[S] = Pull;
      Team.Lengths[S] = Length + SpokeGain * (Pull.X * Along.X + Pull.Y * Along.Y) -
                        Stiffness * (Length - Radius);
    }
    Point Shift{0, 0};
    for (const Point &Pull : Team.Pulls)
      Shift = {Shift.X + CentreGain / Spokes * Pull.X, Shift.Y + CentreGain / Spokes * Pull.Y};
    Centre = {Centre.X + Shift.X, Centre.Y + Shift.Y};
#pragma omp barrier
    if (std::fabs(Shift.X) + std::fabs(Shift.Y) < SettledMove)
      break;
  }
  return Centre;
}

} // namespace

Tracks trackCells(const Video &Input, const std::vector<Circle> &Cells, int Frames) {
  const int Width = Input.Width, Height = Input.Height, Count = int(Cells.size());
  const int Total = Count * Frames;
  Tracks Result{std::vector<Point>(Total), std::vector<int>(Total)};
  if (Cells.empty())
    return Result;
  const std::uint8_t *Pixels = Input.Pixels.data();
  const Circle *Starts = Cells.data();
  Point *Centres = Result.Centres.data();
  int *Sweeps = Result.Sweeps.data();

#pragma omp target teams distribute thread_limit(TeamSize) map(to : Starts[0 : Count])             \
    map(from : Centres[0 : Total], Sweeps[0 : Total])
  for (int Cell = 0; Cell < Count; ++Cell) {
    Workspace Team;
#pragma omp parallel
    {
#pragma omp for schedule(static, 1)
      for (int S = 0; S < Spokes; ++S)
        Team.Directions[S] = {std::cos(2 * Pi / Spokes * S), std::sin(2 * Pi / Spokes * S)};

      Point Centre = Starts[Cell].Centre;
      for (int T = 0; T < Frames; ++T) {
        const int Left = int(Centre.X) - Columns / 2, Top = int(Centre.Y) - Rows / 2;
        findEdges(Team, Pixels + std::size_t(T) * Width * Height, Width, Height, Left, Top);
        const int Done = relaxField(Team);
        const Point Fitted = fitContour(Team, Team.Fields[Done % 2],
                                        {Centre.X - Left, Centre.Y - Top}, Starts[Cell].Radius);
        Centre = {Left + Fitted.X, Top + Fitted.Y};
#pragma omp masked
        {
          Centres[Cell * Frames + T] = Centre;
          Sweeps[Cell * Frames + T] = Done;
        }
      }
    }
  }
  return Result;
}

} // namespace leukocyte
