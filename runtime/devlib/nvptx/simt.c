// The functions through which kernels use the GPU. src/dialect/simt/ops.def has their meaning.
#include "gangway/abi.h"

extern char __gw_shared_memory[] __attribute__((address_space(3), aligned(16)));

int32_t __gw_lane(void) {
  return __nvvm_read_ptx_sreg_tid_x();
}

int32_t __gw_lanes(void) {
  return __nvvm_read_ptx_sreg_ntid_x();
}

int32_t __gw_row(void) {
  return __nvvm_read_ptx_sreg_tid_y();
}

int32_t __gw_rows(void) {
  return __nvvm_read_ptx_sreg_ntid_y();
}

int32_t __gw_block(void) {
  return __nvvm_read_ptx_sreg_ctaid_x();
}

int32_t __gw_blocks(void) {
  return __nvvm_read_ptx_sreg_nctaid_x();
}

void __gw_barrier(void) {
  __nvvm_barrier_sync(0);
}

// Clang's builtin is the aligned form, which a warp's threads may not reach apart.
_Bool barrier_or(int32_t barrier, _Bool vote) __asm__("llvm.nvvm.barrier.cta.red.or.all");

// The result always has a use. Otherwise ptxas 13.0 keeps other values in its register, though the
// rest of the warp may arrive by a barrier that writes it.
int32_t __gw_barrier_any(int32_t vote) {
  _Bool any = barrier_or(0, vote != 0);
  if (any && !vote)
    __nvvm_nanosleep(0);
  return any;
}

void __gw_warp_barrier(uint64_t mask) {
  __nvvm_bar_warp_sync((uint32_t)mask);
}

int32_t __gw_shuffle(uint64_t mask, int32_t value, int32_t from) {
  enum { LAST_LANE = 31 };
  return __nvvm_shfl_sync_idx_i32((uint32_t)mask, value, from, LAST_LANE);
}

void *__gw_shared(void) {
  return (void *)__gw_shared_memory;
}

void __gw_fence(void) {
  __nvvm_membar_gl();
}
