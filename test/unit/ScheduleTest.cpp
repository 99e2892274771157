#include "device/Schedule.h"
#include "device/Perforation.h"

#include <gtest/gtest.h>

using namespace approx;
using namespace approx::device;

namespace {

TEST(ScheduleTest, WarpsWalkContiguousRunsThatCoverTheChunk) {
  constexpr int64_t Lower = 7, Visits = 10;
  for (const int Width : {32, 64})
    for (const int Threads : {1, 31, 48, 128, 256})
      for (const int Size : {1, 31, 33, 640, 10007}) {
        std::vector<int> Runs(Size);
        int Endings = 0;
        lanes::simulate(Width, std::vector(Threads, true), [&] {
          const Walk Own = walk(Lower, Lower + Size - 1, lanes::thread(), Threads, Visits);
          int64_t Count = 0;
          for (int64_t K = Own.First; K <= Own.Last; K += Own.Step, ++Count) {
            ++Runs.at(K - Lower);
            Endings += Own.EndsChunk && K == Lower + Size - 1;
          }
          EXPECT_EQ(Own.Step, std::min(Width, Threads));
          // The chunk's last row may be ragged.
          if (Count && Size >= Visits * Own.Step)
            EXPECT_GE(Count, Visits - 1);
        });
        EXPECT_EQ(Runs, std::vector(Size, 1)) << Width << ' ' << Threads << ' ' << Size;
        EXPECT_EQ(Endings, 1);
      }
}

TEST(ScheduleTest, TaperedChunksCoverTheLoopOnceAndShrink) {
  constexpr int Threads = 64;
  for (const int64_t Visits : {2, 16, 65, 64})
    for (const int64_t Needed : {2048, 4096, 50001})
      for (const int64_t Extra : {0, 1, 63}) {
        const int64_t Trips = Needed * Visits * Threads + Extra;
        const int Teams = int(Needed + FewestTeamsToTaper / 2);
        int64_t Next = 0, Endings = 0;
        for (int Team = 0; Team < Teams; ++Team) {
          const Walk Own = taperedChunk(Trips, INT32_MAX, Visits, Team, Teams, Threads);
          ASSERT_EQ(Own.First, Next);
          ASSERT_EQ(Own.Step, Trips);
          if (Team == 0)
            EXPECT_EQ(Own.Last + 1, Visits * Threads);
          if (Team == Teams - 100)
            EXPECT_LE(Own.Last + 1 - Own.First, (Visits / 2 + 1) * Threads);
          Next = Own.Last + 1;
          Endings += Own.EndsChunk;
        }
        EXPECT_EQ(Next, Trips);
        EXPECT_EQ(Endings, 1);
      }
  EXPECT_EQ(taperedChunk(4096 * 64 * 64, INT32_MAX, 64, 0, 4096, Threads).Step, 0);
}

TEST(ScheduleTest, RandomPicksRiseAndStayInRangeInHugeLoops) {
  Site S = {};
  S.Perforation = PerfoKind::Rand;
  S.Grain = 1;
  for (const double Rate : {1e-9, 0.3, 0.999}) {
    S.Rate = Rate;
    const Plan P(S, (int64_t(1) << 45) + 3, true);
    for (const int64_t Position : {int64_t(0), P.kept() / 3, P.kept() - 2}) {
      EXPECT_LT(P.iteration(Position), P.iteration(Position + 1));
      EXPECT_LT(P.iteration(Position + 1), P.trips());
      EXPECT_NEAR(double(P.iteration(Position)), double(Position) / (1 - Rate), 1e4);
    }
  }
}

} // namespace
