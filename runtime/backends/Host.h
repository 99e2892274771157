// The lane interface on a CPU, where a warp is one thread and a team is OpenMP's.
#ifndef APPROX_RUNTIME_BACKENDS_HOST_H
#define APPROX_RUNTIME_BACKENDS_HOST_H

extern "C" int sched_yield() noexcept; // NOLINT(readability-identifier-naming)

namespace approx::lanes {

APPROX_INLINE int width() { return 1; }
APPROX_INLINE int id() { return 0; }
APPROX_INLINE Mask active() { return 1; }
APPROX_INLINE Mask ballot(Mask, bool Vote) { return Vote; }
APPROX_INLINE uint32_t shuffle(Mask, uint32_t Value, int) { return Value; }
APPROX_INLINE void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
APPROX_INLINE void handOver() { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

// These only share out a GPU's memory and iterations. A CPU thread has its own of both, and asking
// OpenMP would tie programs without OpenMP to its library.
APPROX_INLINE int thread() { return 0; }
APPROX_INLINE int threads() { return 1; }
APPROX_INLINE int team() { return 0; }
APPROX_INLINE int teams() { return 1; }
APPROX_INLINE void entryBarrier() {}
template <class T> APPROX_INLINE T &teamCopy(T &Own) { return Own; }

constexpr bool IsGpu = false;
APPROX_INLINE void pause(uint32_t) { sched_yield(); }
APPROX_INLINE void rejoin() {}
APPROX_INLINE float roughRsqrt(float X) { return 1 / __builtin_sqrtf(X); }

APPROX_INLINE const void *frame() { return __builtin_frame_address(0); }
APPROX_INLINE bool isScratch(const void *Address, const void *Frame) {
  return Address >= frame() && Address < Frame;
}

template <class T> APPROX_INLINE void add(T *Address, T Value) {
  __atomic_fetch_add(Address, Value, __ATOMIC_RELAXED);
}

APPROX_INLINE uint32_t teamSum(uint32_t Value) {
#ifdef _OPENMP
  uint32_t Own = 0;
  uint32_t *Total = nullptr;
#pragma omp single copyprivate(Total)
  Total = &Own;
  add(Total, Value);
#pragma omp barrier
  const uint32_t Sum = *Total;
#pragma omp barrier
  return Sum;
#else
  return Value;
#endif
}

APPROX_INLINE void barrier() {
#pragma omp barrier
}

APPROX_INLINE bool leadsTeam() {
  bool Leads = false;
#pragma omp master
  Leads = true;
  return Leads;
}

APPROX_INLINE void broadcast(uint64_t *Words, int Count) {
  const uint64_t *Own = nullptr, **Leaders = &Own;
#pragma omp single copyprivate(Leaders)
  Leaders = &Own;
#pragma omp master
  *Leaders = Words;
#pragma omp barrier
  for (int I = 0; *Leaders != Words && I < Count; ++I)
    Words[I] = (*Leaders)[I];
#pragma omp barrier
}

APPROX_INLINE void storeIf(bool Test, uint32_t *Address, uint32_t Word) {
  if (Test)
    *Address = Word;
}

} // namespace approx::lanes

#endif
