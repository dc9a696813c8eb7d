// How a thread waits for one of OpenMP's locks.
#include "gangway/abi.h"

void __gw_omp_pause(uint32_t nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}
