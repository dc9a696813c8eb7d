// OpenMP's teams and threads on the host's processors.
#ifndef GANGWAY_DEVICE_HOST_OPENMP_H
#define GANGWAY_DEVICE_HOST_OPENMP_H

#include "gangway/abi.h"

#include <stdbool.h>

// What __gw_omp_tell() said.
typedef struct {
  bool is_told;
  int libomp_level; // at that time; in any deeper parallel region libomp knows better
  int32_t parts[GW_OMP_PLACE_PARTS];
} OmpPlace;

// A thread that runs a target region puts back what it found here.
extern _Thread_local OmpPlace omp_place;
// How many OpenMP device constructs the thread is in.
extern _Thread_local int omp_constructs;

// How many threads a parallel region gets by libomp's settings.
int omp_host_threads(void);
// Whether the program or its environment chose that number.
bool has_chosen_omp_threads(void);

#endif
