// What the runtime uses of libomp. A program without OpenMP lacks it, and then these are NULL.
#ifndef GANGWAY_DEVICE_HOST_LIBOMP_H
#define GANGWAY_DEVICE_HOST_LIBOMP_H

#include <stddef.h>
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
FROM_LIBOMP void __kmpc_copyprivate(OmpLocation *location, int32_t thread, size_t bytes, void *data,
                                    void (*copy)(void *to, void *from), int32_t is_source);

// kmp_depend_info. A depend object points to a list of them, after one whose address is the count.
typedef struct {
  intptr_t address;
  size_t bytes;
  uint8_t flags;
} OmpDependence;

// kmp_task_t, with the room that its allocation asked for at `shared`.
typedef struct OmpExplicitTask {
  void *shared;
  int32_t (*entry)(int32_t thread, struct OmpExplicitTask *task);
  void *reserved[3];
} OmpExplicitTask;
typedef int32_t OmpTaskEntry(int32_t thread, OmpExplicitTask *task);

FROM_LIBOMP OmpExplicitTask *__kmpc_omp_task_alloc(OmpLocation *location, int32_t thread,
                                                   int32_t flags, size_t task_bytes,
                                                   size_t shared_bytes, OmpTaskEntry *entry);
// Such a task runs on one of libomp's helper threads, even outside any parallel region.
FROM_LIBOMP OmpExplicitTask *__kmpc_omp_target_task_alloc(OmpLocation *location, int32_t thread,
                                                          int32_t flags, size_t task_bytes,
                                                          size_t shared_bytes, OmpTaskEntry *entry,
                                                          int64_t device);
FROM_LIBOMP int32_t __kmpc_omp_task(OmpLocation *location, int32_t thread, OmpExplicitTask *task);
FROM_LIBOMP int32_t __kmpc_omp_task_with_deps(OmpLocation *location, int32_t thread,
                                              OmpExplicitTask *task, int32_t count,
                                              OmpDependence *list, int32_t no_count,
                                              OmpDependence *no_list);
FROM_LIBOMP void __kmpc_omp_wait_deps(OmpLocation *location, int32_t thread, int32_t count,
                                      OmpDependence *list, int32_t no_count,
                                      OmpDependence *no_list);
FROM_LIBOMP int32_t __kmpc_omp_taskwait(OmpLocation *location, int32_t thread);
FROM_LIBOMP int32_t __kmpc_omp_taskyield(OmpLocation *location, int32_t thread, int end_part);
FROM_LIBOMP void __kmpc_taskgroup(OmpLocation *location, int32_t thread);
FROM_LIBOMP void __kmpc_end_taskgroup(OmpLocation *location, int32_t thread);

FROM_LIBOMP uintptr_t omp_init_allocator(uintptr_t space, int count, const void *traits);
FROM_LIBOMP void omp_destroy_allocator(uintptr_t allocator);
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
FROM_LIBOMP int omp_get_dynamic(void);
FROM_LIBOMP int omp_get_max_active_levels(void);
FROM_LIBOMP void omp_set_schedule(unsigned kind, int chunk);
FROM_LIBOMP void omp_set_dynamic(int is_dynamic);
FROM_LIBOMP void omp_set_max_active_levels(int levels);
FROM_LIBOMP void omp_set_num_threads(int threads);
// By their Fortran names, since a program's link gives the C names to our own routines.
FROM_LIBOMP int omp_get_default_device_(void);
FROM_LIBOMP void omp_set_default_device_(const int *device);

// Its settings are then in force. GCC's library has only the omp_* routines.
#define HAS_LIBOMP (__kmpc_fork_call != NULL)

#endif
