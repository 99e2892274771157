// The lane interface on NVIDIA GPUs.
#ifndef APPROX_RUNTIME_BACKENDS_CUDA_H
#define APPROX_RUNTIME_BACKENDS_CUDA_H

namespace approx::lanes {

APPROX_INLINE int width() { return 32; }
APPROX_INLINE int thread() { return __nvvm_read_ptx_sreg_tid_x(); }
APPROX_INLINE int threads() { return __nvvm_read_ptx_sreg_ntid_x(); }
APPROX_INLINE int team() { return __nvvm_read_ptx_sreg_ctaid_x(); }
APPROX_INLINE int teams() { return __nvvm_read_ptx_sreg_nctaid_x(); }
APPROX_INLINE int id() { return thread() % width(); }
APPROX_INLINE Mask active() { return __nvvm_activemask(); }
APPROX_INLINE Mask ballot(Mask Lanes, bool Vote) { return __nvvm_vote_ballot_sync(Lanes, Vote); }
APPROX_INLINE void fence() { __nvvm_membar_gl(); }
APPROX_INLINE void handOver() { asm volatile("fence.acq_rel.gpu;" : : : "memory"); }
APPROX_INLINE void entryBarrier() { asm volatile("bar.sync 0;" : : : "memory"); }

APPROX_INLINE uint32_t shuffle(Mask Lanes, uint32_t Value, int From) {
  return __nvvm_shfl_sync_idx_i32(Lanes, Value, From, width() - 1);
}

constexpr bool IsGpu = true;
/// Assembly also keeps OpenMP's optimizer from having a whole team repeat its main thread's reads
/// of memory that other teams change.
APPROX_INLINE void pause(uint32_t Nanoseconds) {
  asm volatile("nanosleep.u32 %0;" : : "r"(Nanoseconds));
}
APPROX_INLINE void rejoin() { __nvvm_bar_warp_sync(__nvvm_activemask()); }
/// In unoptimized code, a lane that has worked alone for long is still apart at the next barrier.
APPROX_INLINE void gatherWarp() { __nvvm_bar_warp_sync(~0U); }
APPROX_INLINE float roughRsqrt(float X) { return __nvvm_rsqrt_approx_ftz_f(X); }

APPROX_INLINE const void *frame() { return nullptr; }
APPROX_INLINE bool isScratch(const void *Address, const void *) {
  return __nvvm_isspacep_local(Address) || __nvvm_isspacep_shared(Address);
}

template <class T> APPROX_INLINE void add(T *Address, T Value) {
  __atomic_fetch_add(Address, Value, __ATOMIC_RELAXED);
}

/// LLVM would branch, and then move work down past the branch, with all the registers that it
/// needs.
// NOLINTNEXTLINE(readability-non-const-parameter)
APPROX_INLINE void storeIf(bool Test, uint32_t *Address, uint32_t Word) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.u32 [%1], %2; }"
               :
               : "r"(uint32_t(Test)), "l"(Address), "r"(Word));
}

} // namespace approx::lanes

#include "GpuTeam.h"

#endif
