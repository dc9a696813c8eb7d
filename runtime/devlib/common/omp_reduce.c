// A team's threads combine their parts of a reduction warp by warp, so that few of them contend
// for the variable.
#include "devlib.h"

__attribute__((always_inline)) int64_t __gw_omp_warp_peer(int64_t value, int64_t none,
                                                          int32_t threads, int32_t distance) {
  int32_t width = __gw_warp_size(), lane = __gw_lane() & (width - 1);
  int32_t left = threads - (__gw_lane() - lane), members = left < width ? left : width;
  if (distance >= width)
    return none;
  uint64_t mask = UINT64_MAX >> (64 - members);
  int32_t from = lane + distance < members ? lane + distance : lane;
  uint64_t low = (uint32_t)__gw_shuffle(mask, (int32_t)value, from);
  uint64_t high = (uint32_t)__gw_shuffle(mask, (int32_t)(value >> 32), from);
  return from == lane ? none : (int64_t)(high << 32 | low);
}

__attribute__((always_inline)) int32_t __gw_omp_leads_warp(void) {
  return (__gw_lane() & (__gw_warp_size() - 1)) == 0;
}
