// What hand-written kernels ask of the GPU; see gangway/abi/cuda.h.
#include "gangway/abi/cuda.h"

#define PLACE(name, special)                                                                       \
  int32_t name(int32_t axis) {                                                                     \
    return axis == 0   ? __nvvm_read_ptx_sreg_##special##_x()                                      \
           : axis == 1 ? __nvvm_read_ptx_sreg_##special##_y()                                      \
                       : __nvvm_read_ptx_sreg_##special##_z();                                     \
  }
PLACE(__gw_thread_index, tid)
PLACE(__gw_block_extent, ntid)
PLACE(__gw_block_index, ctaid)
PLACE(__gw_grid_extent, nctaid)

int32_t __gw_warp_lane(void) {
  return __nvvm_read_ptx_sreg_laneid();
}

void __gw_cuda_syncthreads(void) {
  __nvvm_bar_sync(0);
}

int32_t __gw_barrier_count(int32_t vote) {
  return __nvvm_bar0_popc(vote);
}

uint32_t __gw_ballot(uint32_t mask, int32_t vote) {
  return __nvvm_vote_ballot_sync(mask, vote != 0);
}

uint32_t __gw_cuda_activemask(void) {
  return __nvvm_activemask();
}

void __gw_cuda_threadfence_block(void) {
  __nvvm_membar_cta();
}

void __gw_cuda_threadfence_system(void) {
  __nvvm_membar_sys();
}

int64_t __gw_cuda_clock64(void) {
  return __nvvm_read_ptx_sreg_clock64();
}
