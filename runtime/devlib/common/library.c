// The device's side of the headers that Gangway gives C++. A group is 32 threads of a warp.
#include "library.h"

INLINED int __gw_lib_lane(void) {
  return __gw_lane();
}

INLINED int __gw_lib_row(void) {
  return __gw_row();
}

INLINED int __gw_lib_block(void) {
  return __gw_block();
}

INLINED void __gw_lib_barrier(void) {
  __gw_barrier();
}

INLINED void __gw_lib_group_barrier(void) {
  __gw_warp_barrier(group_mask());
}

INLINED unsigned __gw_lib_shuffle(unsigned value, int from) {
  return (unsigned)__gw_shuffle(group_mask(), (int32_t)value,
                                group_start() + (from & (GROUP_THREADS - 1)));
}
