// All that the device algorithms ask of a machine. Each backend defines these in `approx::lanes`:
//
//   width(), id()            the lanes in a warp, and this thread's
//   active()                 the lanes that are executing this call together
//   ballot(Lanes, Vote)      those of `Lanes` that vote true; all of `Lanes` must call
//   shuffle(Lanes, V, From)  lane `From`'s value; all of `Lanes` must call
//   thread(), threads()      this thread's number in its team, and the team's size
//   team(), teams()          the team's number in the launch, and their count
//   teamSum(Value)           the sum over the team; the whole team must call
//   barrier()                waits for the whole team
//   leadsTeam()              whether this is the team's first thread
//   broadcast(Words, Count)  gives all the first thread's words; the whole team must call
//   entryBarrier()           waits for the whole team, before OpenMP has started it
//   teamCopy(Own)            the team's own variable of that type, unset; `Own` on a CPU
//   IsGpu                    whether a launch's threads start at once, with caches that go stale
//   pause(Nanoseconds)       lets other threads run
//   rejoin()                 keeps a warp's waiting lanes in one loop with those that work
//   roughRsqrt(X)            1 / sqrt(X), to about a float's digits
//   fence()                  orders this thread's memory accesses for the whole device
//   handOver()               the same, but only between a flag and the data that it guards
//   add(Address, Value)      an atomic addition that orders nothing
//   storeIf(Test, To, Word)  a store without a branch, to a place that the launch reads no more
//   frame()                  what `isScratch` must know of the calling function
//   isScratch(Address, F)    whether it is that function's own or its team's; for a callee to ask
#ifndef APPROX_RUNTIME_BACKENDS_LANES_H
#define APPROX_RUNTIME_BACKENDS_LANES_H

#include <stdint.h>

#define APPROX_INLINE __attribute__((always_inline)) inline

namespace approx::lanes {
/// A bit for each lane. Wide enough for AMD's 64.
using Mask = uint64_t;
} // namespace approx::lanes

#if defined APPROX_BACKEND
#include APPROX_BACKEND
#elif defined __NVPTX__
#include "Cuda.h"
#elif defined __AMDGCN__
#include "Hip.h"
#else
#include "Host.h"
#endif

#endif
