// A whole team builds a table together, and lanes that wait must not hold up those that work.
#include "device/Table.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace approx::table {
namespace {

constexpr double Allowed = 1e-4;

double tabulated(double X, double Y) { return std::sin(X) * std::exp(Y) + (X > 2.5 ? 3 : 0); }

/// Two keys, which the runtime may overwrite, and one result.
class TableOnLanes : public testing::TestWithParam<int> {
protected:
  struct {
    Layout Head = {2, 1, 0, 0, Participants::Warp};
    Scalar Scalars[3] = {{0, 0, ScalarType::Real, 8, false, false},
                         {1, 0, ScalarType::Real, 8, false, false},
                         {2, 0, ScalarType::Real, 8, false, false}};
  } Shape;
  SurrogateInfo Info = {1, 1000, 0, 2};
  std::vector<uint64_t> Room = std::vector<uint64_t>(SurrogateBytes / 8);
  ControlBlock Block = {};
  double Error = 0, Size = 0;
  int Skipped = 0;

  /// As the passes lower it.
  template <bool InLockstep> void visit(double X, double Y) {
    double Values[] = {X, Y, 0};
    approx::Run Runs[3];
    for (int I = 0; I < 3; ++I)
      Runs[I] = {reinterpret_cast<char *>(Values + I), 1, 8};
    Site S = {};
    S.Block = &Block;
    S.Techniques = MemoTable;
    S.Accuracy = Allowed;
    S.Active = true;
    Bits Row[3], Spare[4], Kept[1];
    const Surrogated<InLockstep> V = {Shape.Head, Info, Runs, Row, Spare};
    Visit Own = {};
    for (Step Next; (Next = begin(S, V, Own, Kept)) != Skip; end(S, V, Own, Kept, Next)) {
      if (Next != Wait)
        Values[2] = tabulated(Values[0], Values[1]);
      if (Next == RunExact)
        break;
    }
    EXPECT_EQ(Values[0], X);
    EXPECT_NEAR(Values[2], tabulated(X, Y), 100 * Allowed);
    Error += std::fabs(Values[2] - tabulated(X, Y));
    Size += std::fabs(tabulated(X, Y));
    Skipped += S.Approximated;
  }

  template <bool InLockstep> void launch(int Threads, int Visits) {
    ++Block.In.Epoch;
    Block.In.Memory = reinterpret_cast<char *>(Room.data());
    Error = Size = Skipped = 0;
    lanes::simulate(GetParam(), std::vector<bool>(Threads, true), [&] {
      std::mt19937 Random(Block.In.Epoch << 16 | (InLockstep ? 0 : lanes::thread()));
      for (int I = 0; I < Visits; ++I) {
        const double X = 1 + double(Random()) * 0x1p-31;
        visit<InLockstep>(X, double(Random()) * 0x1p-32);
      }
    });
    EXPECT_LE(Error, 2 * Allowed * Size);
    EXPECT_GE(Skipped, Threads * Visits / 2);
    EXPECT_FALSE(workshopIn(Block.In.Memory).HasStalled);
  }
};

TEST_P(TableOnLanes, ServesTheLaunchThatBuildsItAndTheNext) {
  Block.In.Trips = 100000;
  launch<false>(1024, 1);
  const uint64_t Spent = Block.Out.Evaluations;
  EXPECT_GT(Spent, 0U);
  for (int Again = 0; Again < 3; ++Again)
    launch<false>(1024, 1);
  EXPECT_EQ(Block.Out.Evaluations, Spent);
}

TEST_P(TableOnLanes, IsBuiltByATeamInLockstep) { launch<true>(3, 2000); }

INSTANTIATE_TEST_SUITE_P(Widths, TableOnLanes, testing::Values(32, 64));

TEST(Logarithms, MatchTheLibrarys) {
  std::mt19937 Random(1);
  for (int I = 0; I < 10000; ++I) {
    const double Power = (double(Random()) * 0x1p-31 - 1) * (I % 2 ? 900 : 2), X = std::exp2(Power);
    EXPECT_NEAR(log2Of<double>(X), Power, 1e-15 * (1 + std::fabs(Power)));
    EXPECT_NEAR(exp2Of(Power) / X, 1, 1e-15);
    EXPECT_NEAR(log2Of<float>(X, int(Power)), Power - int(Power), 4e-7);
    EXPECT_NEAR(exp2Of(float(Power)) / std::exp2(double(float(Power))), 1, 4e-7);
  }
}

} // namespace
} // namespace approx::table
