// What kernels on `sim` take from the runtime and the C library. Calling anything else that has no
// body is an error, as on a GPU.
#include "gangway/abi.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef void Function(void);
#define F(name) ((Function *)(name))

Function *const __gw_supplied[] = {F(__gw_lane),
                                   F(__gw_lanes),
                                   F(__gw_row),
                                   F(__gw_rows),
                                   F(__gw_block),
                                   F(__gw_blocks),
                                   F(__gw_barrier),
                                   F(__gw_warp_barrier),
                                   F(__gw_shuffle),
                                   F(__gw_shared),
                                   F(__gw_fence),
                                   F(printf),
                                   F(malloc),
                                   F(free),
                                   F(abort),
                                   F(__assert_fail),
                                   F(__gw_warp_size),
                                   F(__gw_barrier_any),
                                   F(__gw_omp_nanoseconds)};
