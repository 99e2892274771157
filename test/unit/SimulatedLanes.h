// A backend that runs one team of any warp width on the CPU, each thread a coroutine. A vote or a
// shuffle that some of its lanes never reach fails the test, where a GPU would hang.
#ifndef APPROX_TEST_UNIT_SIMULATEDLANES_H
#define APPROX_TEST_UNIT_SIMULATEDLANES_H

#include <cstdint>
#include <functional>
#include <vector>

namespace approx::lanes {

using Mask = uint64_t;

int width();
int thread();
int threads();
inline int id() { return thread() % width(); }
inline int team() { return 0; }
inline int teams() { return 1; }
Mask active();
Mask ballot(Mask Lanes, bool Vote);
uint32_t shuffle(Mask Lanes, uint32_t Value, int From);
uint32_t teamSum(uint32_t Value);
/// Lets other threads run, as a real one takes long enough to.
void fence();
inline void handOver() { fence(); }
inline void barrier() { teamSum(0); }
inline void entryBarrier() { barrier(); }
template <class T> T &teamCopy(T &) {
  static T Shared;
  return Shared;
}
inline bool leadsTeam() { return thread() == 0; }
void broadcast(uint64_t *Words, int Count);
constexpr bool IsGpu = true;
inline void pause(uint32_t) {}
/// A lane goes on only when the others have had their turn.
inline void rejoin() { fence(); }
inline float roughRsqrt(float X) { return 1 / __builtin_sqrtf(X); }
inline const void *frame() { return nullptr; }
inline bool isScratch(const void *, const void *) { return false; }
template <class T> void add(T *Address, T Value) { *Address += Value; }

/// Runs `Work` on the threads that are `Present`, as after a branch that only they took.
void simulate(int Width, const std::vector<bool> &Present, const std::function<void()> &Work);

inline void storeIf(bool Test, uint32_t *Address, uint32_t Word) {
  if (Test)
    *Address = Word;
}

} // namespace approx::lanes

#endif
