// The lane interface on AMD GPUs. A wave runs in lockstep, so the hardware needs no lane masks.
#ifndef APPROX_RUNTIME_BACKENDS_HIP_H
#define APPROX_RUNTIME_BACKENDS_HIP_H

namespace approx::lanes {

APPROX_INLINE int width() { return __builtin_amdgcn_wavefrontsize(); }
APPROX_INLINE int thread() { return __builtin_amdgcn_workitem_id_x(); }
/// The dispatch packet has it in every version of the code objects. The implicit arguments, which
/// Clang's builtin may read, have it only from version 5 on.
APPROX_INLINE int threads() {
  constexpr int WorkgroupSizeX = 2;
  return ((const __attribute__((address_space(4)))
           uint16_t *)__builtin_amdgcn_dispatch_ptr())[WorkgroupSizeX];
}
APPROX_INLINE int team() { return __builtin_amdgcn_workgroup_id_x(); }
APPROX_INLINE int teams() { return __builtin_amdgcn_grid_size_x() / threads(); }
APPROX_INLINE int id() { return thread() % width(); }
APPROX_INLINE Mask active() { return __builtin_amdgcn_read_exec(); }
APPROX_INLINE void fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
APPROX_INLINE void handOver() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }

APPROX_INLINE void entryBarrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

APPROX_INLINE Mask ballot(Mask Lanes, bool Vote) {
  constexpr int NotEqual = 33;
  return Lanes & __builtin_amdgcn_uicmp(Vote, 0, NotEqual);
}

APPROX_INLINE uint32_t shuffle(Mask, uint32_t Value, int From) {
  return __builtin_amdgcn_ds_bpermute(From * 4, Value);
}

constexpr bool IsGpu = true;
/// Assembly, for the same reason as NVIDIA's. It sleeps for about 2000 cycles.
APPROX_INLINE void pause(uint32_t) { asm volatile("s_sleep 32"); }
APPROX_INLINE void rejoin() { __builtin_amdgcn_wave_barrier(); }
APPROX_INLINE void gatherWarp() {}
APPROX_INLINE float roughRsqrt(float X) { return __builtin_amdgcn_rsqf(X); }

APPROX_INLINE const void *frame() { return nullptr; }
APPROX_INLINE bool isScratch(const void *Address, const void *) {
  const auto *Flat = (const __attribute__((address_space(0))) void *)Address;
  return __builtin_amdgcn_is_private(Flat) || __builtin_amdgcn_is_shared(Flat);
}

template <class T> APPROX_INLINE void add(T *Address, T Value) {
  __scoped_atomic_fetch_add(Address, Value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

APPROX_INLINE void storeIf(bool Test, uint32_t *Address, uint32_t Word) {
  if (Test)
    *Address = Word;
}

} // namespace approx::lanes

#include "GpuTeam.h"

#endif
