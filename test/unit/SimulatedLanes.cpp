#include "SimulatedLanes.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <numeric>
#include <ucontext.h>

namespace approx::lanes {
namespace {

struct Thread {
  ucontext_t Context;
  std::vector<char> Stack = std::vector<char>(1 << 16);
  bool Done = true;
  /// While it waits: the threads that it waits for, and what it brings.
  std::vector<int> Group;
  uint32_t Offered = 0;
  std::vector<uint32_t> Received;
};

struct Machine {
  int Width = 1, Current = 0;
  std::vector<bool> Present;
  std::vector<Thread> Threads;
  const std::function<void()> *Work = nullptr;
  ucontext_t Scheduler;
} Team;

void yield() { swapcontext(&Team.Threads[Team.Current].Context, &Team.Scheduler); }

/// Waits for the whole group, and returns what each of its threads offered, by thread number.
const std::vector<uint32_t> &meet(const std::vector<int> &Group, uint32_t Value) {
  Thread &Own = Team.Threads[Team.Current];
  EXPECT_TRUE(std::count(Group.begin(), Group.end(), Team.Current))
      << "a lane outside its own mask";
  Own.Group = Group;
  Own.Offered = Value;
  if (std::all_of(Group.begin(), Group.end(),
                  [&](int T) { return Team.Threads[T].Group == Group; })) {
    std::vector<uint32_t> All(threads());
    for (const int T : Group)
      All[T] = Team.Threads[T].Offered;
    for (const int T : Group) {
      Team.Threads[T].Received = All;
      Team.Threads[T].Group.clear();
    }
  }
  while (!Own.Group.empty())
    yield();
  return Own.Received;
}

int firstOfWarp() { return thread() - id(); }

std::vector<int> threadsIn(Mask Lanes) {
  std::vector<int> Group;
  for (int Lane = 0; Lane < width(); ++Lane)
    if (Lanes >> Lane & 1)
      Group.push_back(firstOfWarp() + Lane);
  return Group;
}

void runThread() {
  (*Team.Work)();
  Team.Threads[Team.Current].Done = true;
}

} // namespace

int width() { return Team.Width; }
int thread() { return Team.Current; }
int threads() { return int(Team.Present.size()); }
void fence() { yield(); }

Mask active() {
  Mask Lanes = 0;
  for (int T = firstOfWarp(); T < std::min(firstOfWarp() + width(), threads()); ++T)
    Lanes |= Mask(Team.Present[T]) << T % width();
  return Lanes;
}

Mask ballot(Mask Lanes, bool Vote) {
  const std::vector<int> Group = threadsIn(Lanes);
  const std::vector<uint32_t> &Votes = meet(Group, Vote);
  Mask Ayes = 0;
  for (const int T : Group)
    Ayes |= Mask(Votes[T]) << T % width();
  return Ayes;
}

uint32_t shuffle(Mask Lanes, uint32_t Value, int From) {
  EXPECT_TRUE(Lanes >> From & 1) << "a shuffle from a lane outside the mask";
  return meet(threadsIn(Lanes), Value)[firstOfWarp() + From];
}

uint32_t teamSum(uint32_t Value) {
  std::vector<int> Everyone(threads());
  std::iota(Everyone.begin(), Everyone.end(), 0);
  const std::vector<uint32_t> &All = meet(Everyone, Value);
  return std::accumulate(All.begin(), All.end(), 0U);
}

void broadcast(uint64_t *Words, int Count) {
  static const uint64_t *Leaders;
  if (leadsTeam())
    Leaders = Words;
  barrier();
  if (!leadsTeam())
    std::copy_n(Leaders, Count, Words);
  barrier();
}

void simulate(int Width, const std::vector<bool> &Present, const std::function<void()> &Work) {
  Team.Width = Width;
  Team.Present = Present;
  Team.Work = &Work;
  Team.Threads.resize(std::max(Team.Threads.size(), Present.size()));
  for (int T = 0; T < threads(); ++T) {
    Thread &Next = Team.Threads[T];
    Next.Done = !Present[T];
    Next.Group.clear();
    getcontext(&Next.Context);
    Next.Context.uc_stack = {Next.Stack.data(), 0, Next.Stack.size()};
    Next.Context.uc_link = &Team.Scheduler;
    makecontext(&Next.Context, runThread, 0);
  }
  for (bool Ran = true; Ran;) {
    Ran = false;
    for (Team.Current = 0; Team.Current < threads(); ++Team.Current) {
      Thread &Next = Team.Threads[Team.Current];
      if (Next.Done || !Next.Group.empty())
        continue;
      swapcontext(&Team.Scheduler, &Next.Context);
      Ran = true;
    }
  }
  for (int T = 0; T < threads(); ++T)
    ASSERT_TRUE(Team.Threads[T].Done) << "thread " << T << " hangs";
}

} // namespace approx::lanes
