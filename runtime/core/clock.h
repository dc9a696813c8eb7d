#ifndef GANGWAY_CORE_CLOCK_H
#define GANGWAY_CORE_CLOCK_H

#include <stdint.h>
#include <time.h>

// The host's monotonic clock.
static inline uint64_t clock_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
