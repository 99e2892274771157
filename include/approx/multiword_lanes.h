// What wide integers ask of a machine: a warp's lanes, and additions that hand on a carry.
// Part of <approx/multiword_integer.h>.
#ifndef APPROX_MULTIWORD_LANES_H
#define APPROX_MULTIWORD_LANES_H

#include <stdint.h>

// On a GPU, limbs stay in registers only if every call is inlined and every index is a constant.
#if defined __NVPTX__ || defined __AMDGCN__
#define APPROX_LIMBS __attribute__((always_inline)) inline
#define APPROX_EACH_LIMB _Pragma("unroll")
#else
#define APPROX_LIMBS inline
#define APPROX_EACH_LIMB
#endif
#ifdef __clang__
#define APPROX_ROLLED _Pragma("nounroll")
#else
#define APPROX_ROLLED
#endif

namespace approx::limbs {

/// The threads that run in step. All of them must reach each `shuffle` and `ballot`.
struct Warp {
#if defined __NVPTX__
  static constexpr int MostLanes = 32;
  APPROX_LIMBS static int lane() { return __nvvm_read_ptx_sreg_laneid(); }
  APPROX_LIMBS static uint32_t shuffle(uint32_t Value, int From) {
    return __nvvm_shfl_sync_idx_i32(~0U, Value, From, 31);
  }
  APPROX_LIMBS static uint64_t ballot(bool Vote) { return __nvvm_vote_ballot_sync(~0U, Vote); }
#elif defined __AMDGCN__
  static constexpr int MostLanes = 32;
  APPROX_LIMBS static int lane() {
    return __builtin_amdgcn_workitem_id_x() % __builtin_amdgcn_wavefrontsize();
  }
  APPROX_LIMBS static uint32_t shuffle(uint32_t Value, int From) {
    return __builtin_amdgcn_ds_bpermute(From * 4, Value);
  }
  APPROX_LIMBS static uint64_t ballot(bool Vote) {
    constexpr int NotEqual = 33;
    return __builtin_amdgcn_uicmp(Vote, 0, NotEqual);
  }
#else
  static constexpr int MostLanes = 1;
  static int lane() { return 0; }
  static uint32_t shuffle(uint32_t Value, int) { return Value; }
  static uint64_t ballot(bool Vote) { return Vote; }
#endif
};

/// The `Lanes` neighbours that share a number, counted from the one with its lowest limbs.
template <int Lanes, class Machine> struct Group {
  APPROX_LIMBS static int lane() { return Lanes == 1 ? 0 : Machine::lane() & (Lanes - 1); }
  APPROX_LIMBS static int first() { return Machine::lane() & -Lanes; }

  /// `From` wraps around.
  APPROX_LIMBS static uint32_t shuffle(uint32_t Value, int From) {
    return Lanes == 1 ? Value : Machine::shuffle(Value, first() | (From & (Lanes - 1)));
  }
  APPROX_LIMBS static uint64_t ballot(bool Vote) {
    return Lanes == 1 ? Vote : Machine::ballot(Vote) >> first() & ((uint64_t(1) << Lanes) - 1);
  }
  /// For a loop that the groups of a warp must leave together.
  APPROX_LIMBS static bool anyInWarp(bool Vote) {
    return Lanes == 1 ? Vote : Machine::ballot(Vote) != 0;
  }
};

/// Adds a branch that is never taken. AMD's link runs OpenMP's optimizer on unrolled code, in time
/// that grows with the square of a basic block's length.
APPROX_LIMBS void endBasicBlock() {
#ifdef __AMDGCN__
  int Never = 0;
  asm volatile("" : "+s"(Never));
  if (Never)
    asm volatile("");
#endif
}

/// Sums from low limbs to high ones. NVIDIA keeps the carry in a flag, so one chain must end before
/// the next begins.
class CarryChain {
public:
#ifdef __NVPTX__
  APPROX_LIMBS void add(uint32_t &Sum, uint32_t Term) {
    if (Begun)
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(Sum) : "r"(Term));
    else
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(Sum) : "r"(Term));
    Begun = true;
  }

  /// The assembler makes one wide instruction of each pair. It must not share `Low`'s register with
  /// a factor of the same value, hence the `&`.
  APPROX_LIMBS void addProduct(uint32_t &Low, uint32_t &High, uint32_t A, uint32_t B) {
    if (Begun)
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(Low), "+r"(High)
                   : "r"(A), "r"(B));
    else
      asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(Low), "+r"(High)
                   : "r"(A), "r"(B));
    Begun = true;
  }

  /// Adds the last carry to a limb that has room for it.
  APPROX_LIMBS void end(uint32_t &Top) const {
    if (Begun)
      asm volatile("addc.u32 %0, %0, 0;" : "+r"(Top));
  }

private:
  bool Begun = false;
#else
  APPROX_LIMBS void add(uint32_t &Sum, uint32_t Term) {
    const uint64_t Wide = uint64_t(Sum) + Term + Carry;
    Sum = uint32_t(Wide);
    Carry = uint32_t(Wide >> 32);
  }

  APPROX_LIMBS void addProduct(uint32_t &Low, uint32_t &High, uint32_t A, uint32_t B) {
    const uint64_t Wide = uint64_t(A) * B + Low + Carry;
    Low = uint32_t(Wide);
    Carry = 0;
    add(High, uint32_t(Wide >> 32));
  }

  APPROX_LIMBS void end(uint32_t &Top) const { Top += Carry; }

private:
  uint32_t Carry = 0;
#endif
};

} // namespace approx::limbs

#endif
