// What hand-written kernels on `sim` take from the runtime.
#include "gangway/abi/cuda.h"

typedef void Function(void);
#define F(name) ((Function *)(name))

Function *const __gw_supplied_for_cuda[] = {F(__gw_thread_index),
                                            F(__gw_block_index),
                                            F(__gw_block_extent),
                                            F(__gw_grid_extent),
                                            F(__gw_warp_lane),
                                            F(__gw_cuda_syncthreads),
                                            F(__gw_barrier_count),
                                            F(__gw_ballot),
                                            F(__gw_cuda_activemask),
                                            F(__gw_cuda_clock64),
                                            F(__gw_cuda_threadfence_block),
                                            F(__gw_cuda_threadfence_system)};
