// What the runtime uses of libomp. A program without OpenMP lacks it, and then these are NULL.
#ifndef GANGWAY_DEVICE_HOST_LIBOMP_H
#define GANGWAY_DEVICE_HOST_LIBOMP_H

#include <stdint.h>

typedef struct {
  int32_t reserved, flags, reserved_2, reserved_3;
  const char *source;
} OmpLocation;

extern OmpLocation omp_location;

typedef void OmpTask(const int32_t *thread, const int32_t *member, uintptr_t a, uintptr_t b,
                     uintptr_t c, uintptr_t d, uintptr_t e);

#define FROM_LIBOMP __attribute__((weak, visibility("default")))
FROM_LIBOMP int32_t __kmpc_global_thread_num(OmpLocation *location);
FROM_LIBOMP int32_t __kmpc_in_parallel(OmpLocation *location);
FROM_LIBOMP int32_t __kmpc_bound_num_threads(OmpLocation *location);
FROM_LIBOMP void __kmpc_push_num_threads(OmpLocation *location, int32_t thread, int32_t count);
FROM_LIBOMP void __kmpc_fork_call(OmpLocation *location, int32_t count, OmpTask *task, ...);
FROM_LIBOMP void __kmpc_barrier(OmpLocation *location, int32_t thread);
FROM_LIBOMP void __kmpc_critical(OmpLocation *location, int32_t thread, void *lock);
FROM_LIBOMP void __kmpc_end_critical(OmpLocation *location, int32_t thread, void *lock);

FROM_LIBOMP int omp_get_team_num(void);
FROM_LIBOMP int omp_get_num_teams(void);
FROM_LIBOMP int omp_get_thread_num(void);
FROM_LIBOMP int omp_get_num_threads(void);
FROM_LIBOMP int omp_get_active_level(void);
FROM_LIBOMP int omp_get_level(void);
FROM_LIBOMP int omp_get_max_threads(void);
FROM_LIBOMP int omp_get_thread_limit(void);
FROM_LIBOMP int omp_get_num_procs(void);
FROM_LIBOMP int omp_get_max_teams(void);
FROM_LIBOMP int omp_get_teams_thread_limit(void);
FROM_LIBOMP void omp_get_schedule(unsigned *kind, int *chunk);
// By their Fortran names, since a program's link gives the C names to our own routines.
FROM_LIBOMP int omp_get_default_device_(void);
FROM_LIBOMP void omp_set_default_device_(const int *device);

// Its settings are then in force. GCC's library has only the omp_* routines.
#define HAS_LIBOMP (__kmpc_fork_call != NULL)

#endif
