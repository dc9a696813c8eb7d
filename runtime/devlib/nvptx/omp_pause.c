// Time, for OpenMP's locks and timers.
#include "gangway/abi.h"

void __gw_omp_pause(uint32_t nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}

uint64_t __gw_omp_nanoseconds(void) {
  uint64_t now;
  __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
