// What a GPU team does as one, through shared memory and OpenMP's own barrier, which knows the
// kernel's execution mode. Included by a backend after it has defined `thread`, `add` and
// `gatherWarp`.
#ifndef APPROX_RUNTIME_BACKENDS_GPUTEAM_H
#define APPROX_RUNTIME_BACKENDS_GPUTEAM_H

extern "C" void __kmpc_barrier(void *Location, int32_t Thread);

namespace approx::lanes {

APPROX_INLINE void barrier() {
  gatherWarp();
  __kmpc_barrier(nullptr, 0);
}

APPROX_INLINE uint32_t teamSum(uint32_t Value) {
  [[clang::loader_uninitialized]] static uint32_t Shared __attribute__((address_space(3)));
  uint32_t *Total = (uint32_t *)&Shared;
  if (thread() == 0)
    *Total = 0;
  barrier();
  if (Value)
    add(Total, Value);
  barrier();
  const uint32_t Sum = *Total;
  barrier();
  return Sum;
}

template <class T> APPROX_INLINE T &teamCopy(T &) {
  [[clang::loader_uninitialized]] static T Shared __attribute__((address_space(3)));
  return *(T *)&Shared;
}

APPROX_INLINE bool leadsTeam() { return thread() == 0; }

APPROX_INLINE void broadcast(uint64_t *Words, int Count) {
  constexpr int Room = 16;
  [[clang::loader_uninitialized]] static uint64_t Shared[Room] __attribute__((address_space(3)));
  for (int First = 0; First < Count; First += Room) {
    for (int I = First; leadsTeam() && I < Count && I < First + Room; ++I)
      Shared[I - First] = Words[I];
    barrier();
    for (int I = First; I < Count && I < First + Room; ++I)
      Words[I] = Shared[I - First];
    barrier();
  }
}

} // namespace approx::lanes

#endif
