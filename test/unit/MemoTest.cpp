// The real memo algorithms on simulated lanes, against a model that follows the manual's words.
#include "device/Memo.h"

#include <cmath>
#include <deque>
#include <gtest/gtest.h>
#include <numeric>
#include <random>

using namespace approx;
using namespace approx::device;

namespace {

struct Scenario {
  uint32_t Kind;
  int Width, Threads;
  VoteLevel Level;
  Participants Arrival;
  int Size, Prediction, Tables;
  double Threshold;
};

/// One step of all threads. The region computes `Input + Step / 1000`, so a replay shows its
/// source.
struct Step {
  std::vector<bool> Present, Wanted;
  std::vector<double> Inputs, Exact;
};

class Model {
public:
  explicit Model(const Scenario &S) : S(S), States(S.Threads) {}

  std::vector<double> visit(const Step &Now) {
    std::vector<double> Results = Now.Exact;
    std::vector<bool> Replays(S.Threads);
    const int Group = S.Level == VoteLevel::Thread                                    ? 1
                      : S.Arrival == Participants::Warp || S.Level == VoteLevel::Warp ? S.Width
                                                                                      : S.Threads;
    for (int First = 0; First < S.Threads; First += Group)
      decide(Now, First, std::min(First + Group, S.Threads), Replays);
    if (S.Arrival == Participants::Lockstep && std::count(Replays.begin(), Replays.end(), false))
      Replays.assign(S.Threads, false);

    for (int T = 0; T < S.Threads; ++T)
      if (Replays[T])
        Results[T] = replay(T, Now.Inputs[T]);
    for (int T = 0; T < S.Threads; ++T)
      if (takesPart(Now, T) && !Replays[T])
        store(Now, T);
    return Results;
  }

private:
  struct State {
    std::deque<double> Window;
    std::deque<std::pair<double, double>> Table;
    std::optional<double> Latest;
    int Left = 0;
  };
  Scenario S;
  std::vector<State> States;

  static bool takesPart(const Step &Now, int T) { return Now.Present[T] && Now.Wanted[T]; }

  bool isStable(const std::deque<double> &Window) const {
    const double Mean = std::accumulate(Window.begin(), Window.end(), 0.0) / S.Size;
    double Squares = 0;
    for (const double Value : Window)
      Squares += (Value - Mean) * (Value - Mean);
    return int(Window.size()) == S.Size && std::sqrt(Squares / S.Size) / Mean <= S.Threshold;
  }

  /// The distance and the result.
  std::pair<double, double> nearest(int T, double Input) const {
    std::pair Best(HUGE_VAL, 0.0);
    for (const auto &[Key, Result] : States[T].Table)
      if (std::fabs(Input - Key) / Key <= Best.first)
        Best = {std::fabs(Input - Key) / Key, Result};
    return Best;
  }

  void decide(const Step &Now, int First, int End, std::vector<bool> &Replays) const {
    int Voters = 0, Ayes = 0;
    for (int T = First; T < End; ++T) {
      if (!takesPart(Now, T) || States[T].Left)
        continue;
      ++Voters;
      Ayes += S.Kind == MemoOut ? isStable(States[T].Window)
                                : nearest(T, Now.Inputs[T]).first <= S.Threshold;
    }
    for (int T = First; T < End; ++T)
      Replays[T] = takesPart(Now, T) && (States[T].Latest || !States[T].Table.empty()) &&
                   (States[T].Left || (Ayes && 2 * Ayes >= Voters));
  }

  double replay(int T, double Input) {
    if (S.Kind == MemoIn)
      return nearest(T, Input).second;
    State &Own = States[T];
    Own.Left = (Own.Left ? Own.Left : S.Prediction) - 1;
    Own.Window.clear();
    return Own.Latest.value_or(0);
  }

  void store(const Step &Now, int From) {
    const auto Push = [&](auto &Queue, auto Value) {
      Queue.push_back(Value);
      if (int(Queue.size()) > S.Size)
        Queue.pop_front();
    };
    if (S.Kind == MemoOut) {
      Push(States[From].Window, Now.Exact[From]);
      States[From].Latest = Now.Exact[From];
      States[From].Left = 0;
      return;
    }
    const auto TableOf = [&](int T) {
      return std::pair(T / S.Width, T % S.Width * S.Tables / S.Width);
    };
    for (int T = 0; T < S.Threads; ++T)
      if (takesPart(Now, T) && TableOf(T) == TableOf(From))
        Push(States[T].Table, std::pair(Now.Inputs[From], Now.Exact[From]));
  }
};

class Device {
public:
  explicit Device(const Scenario &S)
      : S(S), States(S.Threads), Stored(S.Threads, std::vector<Bits>(2 * size_t(S.Size))) {
    const Scalar Input = {0, 0, ScalarType::Real, 8, false, false};
    const Scalar Output = {1, 0, ScalarType::Real, 8, false, false};
    const int Keys = S.Kind == MemoIn;
    Shape = {{Keys, 1, S.Size, S.Size, S.Arrival}, {Keys ? Input : Output, Output}};
  }

  std::vector<double> visit(Step Now) {
    std::vector<double> Results = Now.Exact;
    lanes::simulate(S.Width, Now.Present, [&] {
      const int T = lanes::thread();
      Site Own = {};
      Own.Techniques = S.Kind;
      Own.Active = Now.Wanted[T];
      Own.Level = S.Level;
      Own.History = Own.TableSize = S.Size;
      Own.Prediction = S.Prediction;
      Own.Tables = S.Tables;
      Own.Threshold = S.Threshold;
      const Run Runs[] = {{reinterpret_cast<char *>(&Now.Inputs[T]), 1, 8},
                          {reinterpret_cast<char *>(&Results[T]), 1, 8}};
      Bits Row[2], Spare[2];
      MemoVisit Visit;
      const Memoized Region = {S.Kind,           Shape.Head, Runs,  States[T],
                               Stored[T].data(), Row,        Spare, Visit};
      Results[T] = -1;
      if (!beginMemo(Own, Region))
        Results[T] = Now.Exact[T];
      endMemo(Own, Region);
    });
    return Results;
  }

private:
  Scenario S;
  struct {
    Layout Head;
    Scalar Scalars[2];
  } Shape;
  std::vector<Memory> States;
  std::vector<std::vector<Bits>> Stored;
};

class MemoTest : public testing::TestWithParam<std::tuple<uint32_t, int>> {};

TEST_P(MemoTest, FollowsTheModel) {
  const auto [Kind, Width] = GetParam();
  std::mt19937 Random(Kind * 100 + Width);
  std::uniform_real_distribution<double> Uniform;
  const auto Pick = [&](auto... Choices) {
    return std::vector{Choices...}[Random() % sizeof...(Choices)];
  };
  int Replays = 0, Visits = 0;
  for (int Trial = 0; Trial < 80; ++Trial) {
    const Participants Arrival =
        Pick(Participants::Warp, Participants::Warp, Participants::Team, Participants::Lockstep);
    const VoteLevel Level = Arrival == Participants::Lockstep
                                ? VoteLevel::Team
                                : Pick(VoteLevel::Thread, VoteLevel::Warp, VoteLevel::Team);
    const Scenario S = {Kind,
                        Width,
                        Pick(1, Width - 1, Width + 1, 2 * Width),
                        Level,
                        Arrival,
                        Pick(1, 2, 5),
                        Pick(1, 3),
                        Pick(1, 3, 8, 64),
                        Pick(0.01, 0.1, 0.2)};
    const double Absent = Arrival == Participants::Warp ? Pick(0.0, 0.4) : 0,
                 Unwanted = Pick(0.0, 0.0, 0.05);
    Model Expected(S);
    Device Actual(S);
    for (int Number = 0; Number < 16; ++Number) {
      Step Now;
      for (int T = 0; T < S.Threads; ++T) {
        Now.Present.push_back(Uniform(Random) >= Absent);
        Now.Wanted.push_back(Uniform(Random) >= Unwanted);
        Now.Inputs.push_back(1 + Uniform(Random) * (T % 3 ? 0.2 : 2));
        Now.Exact.push_back(Now.Inputs.back() + Number / 1000.0);
      }
      const std::vector<double> Results = Actual.visit(Now);
      ASSERT_EQ(Results, Expected.visit(Now)) << "trial " << Trial << ", step " << Number;
      for (int T = 0; T < S.Threads; ++T, ++Visits)
        Replays += Results[T] != Now.Exact[T];
    }
  }
  EXPECT_GT(Replays, Visits / 10);
  EXPECT_LT(Replays, Visits * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(Lanes, MemoTest,
                         testing::Combine(testing::Values(uint32_t(MemoOut), uint32_t(MemoIn)),
                                          testing::Values(32, 64)));

} // namespace
