// OpenMP's settings that are the same for every thread of a device, and its timers. Fortran's names
// may end in an underscore.
#include "devlib.h"

#define INLINED __attribute__((always_inline))

#define CONSTANT(routine, value)                                                                   \
  INLINED int routine(void) {                                                                      \
    return value;                                                                                  \
  }                                                                                                \
  INLINED int routine##_(void) {                                                                   \
    return value;                                                                                  \
  }

CONSTANT(omp_get_num_procs, GW_OMP_MAX_THREADS)
CONSTANT(omp_get_dynamic, 0)
CONSTANT(omp_get_nested, 0)
CONSTANT(omp_get_max_active_levels, 1)
CONSTANT(omp_get_supported_active_levels, 1)
CONSTANT(omp_get_cancellation, 0)
CONSTANT(omp_get_max_task_priority, 0)
CONSTANT(omp_get_proc_bind, 0)
CONSTANT(omp_get_num_places, 0)
CONSTANT(omp_get_place_num, -1)
CONSTANT(omp_get_partition_num_places, 0)

// The standard lets these do nothing where there is no such feature, or no place.
#define IGNORED(routine, type)                                                                     \
  INLINED void routine(type argument) {                                                            \
    (void)argument;                                                                                \
  }

IGNORED(omp_set_dynamic, int)
IGNORED(omp_set_nested, int)
IGNORED(omp_get_partition_place_nums, const int *)

INLINED int omp_get_place_num_procs(int place) {
  (void)place;
  return 0;
}

INLINED void omp_get_place_proc_ids(int place, const int *ids) {
  (void)place, (void)ids;
}

// From within a region, the effect is the implementation's to define.
IGNORED(omp_set_max_active_levels, int)

double omp_get_wtime(void) {
  return (double)__gw_omp_nanoseconds() * 1e-9;
}

// The coarsest step of a GPU's clock.
double omp_get_wtick(void) {
  return 1e-6;
}
