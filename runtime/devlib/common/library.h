// What the targets' parts of the C++ headers' support share.
#ifndef GANGWAY_DEVLIB_LIBRARY_H
#define GANGWAY_DEVLIB_LIBRARY_H

#include "gangway/abi.h"

#define INLINED __attribute__((always_inline))

enum { GROUP_THREADS = 32 };

// Within its warp.
static inline int32_t group_start(void) {
  return __gw_lane() & (__gw_warp_size() - 1) & -GROUP_THREADS;
}

static inline uint64_t group_mask(void) {
  return (uint64_t)UINT32_MAX << group_start();
}

#endif
