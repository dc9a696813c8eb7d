// Target tasks, which are libomp's. One that a GPU runs goes to a helper thread, which puts the
// work on a queue of its own and waits for it there.
#include "api/omp_devices.h"

#include "core/queue.h"
#include "device/host/libomp.h"

#include <sched.h>
#include <stdlib.h>

static int32_t own_thread(void) {
  return __kmpc_global_thread_num(&omp_location);
}

// ---- Dependences

// Those of the construct that the thread is about to start.
static _Thread_local LIST(OmpDependence) dependences;

EXPORT void __gw_omp_depend(const void *address, int32_t kind) {
  if (kind != GW_OMP_DEPEND_OBJECT) {
    list_push(&dependences, (OmpDependence){(intptr_t)address, 1, (uint8_t)kind});
    return;
  }
  const OmpDependence *list = *(const OmpDependence *const *)address;
  for (intptr_t i = 0; i < list[-1].address; i++)
    list_push(&dependences, list[i]);
}

// libomp may run other tasks before it returns, and those have lists of their own.
static OmpDependence *take_dependences(int32_t *count) {
  OmpDependence *list = dependences.items;
  *count = dependences.count;
  dependences.items = NULL;
  dependences.count = dependences.capacity = 0;
  return list;
}

EXPORT void __gw_omp_await_dependences(void) {
  int32_t count;
  OmpDependence *list = take_dependences(&count);
  // It can wait for nothing weaker than `inout` but `in`.
  for (int i = 0; i < count; i++)
    if (list[i].flags == GW_OMP_DEPEND_MUTEXINOUTSET || list[i].flags == GW_OMP_DEPEND_INOUTSET)
      list[i].flags = GW_OMP_DEPEND_INOUT;
  if (count && HAS_LIBOMP)
    __kmpc_omp_wait_deps(&omp_location, own_thread(), count, list, 0, NULL);
  free(list);
}

// ---- Tasks

typedef struct {
  GwOmpTaskFunction *function;
  void *record;
  Device *device;        // which stands for its kind
  atomic_int *unordered; // the count that includes it, or NULL
} Deferred;

static _Thread_local bool is_in_task;

// How many of the thread's tasks without dependences have yet to end. Threads may share a count.
static atomic_int *unordered_tasks(void) {
  enum { COUNTS = 256 };
  static atomic_int counts[COUNTS], threads;
  static _Thread_local atomic_int *own;
  if (!own)
    own = &counts[(unsigned)threads++ % COUNTS];
  return own;
}

void follow_unordered_tasks(void) {
  while (*unordered_tasks() && !is_in_task && !device_selected()->lets_sync_overtake) {
    __kmpc_omp_taskyield(&omp_location, own_thread(), 0);
    sched_yield();
  }
}

static int32_t run_deferred(int32_t thread, OmpExplicitTask *task) {
  (void)thread;
  const Deferred *deferred = task->shared;
  Device *previous = device_override(deferred->device);
  bool was_in_task = is_in_task;
  is_in_task = true;
  deferred->function(deferred->record);
  is_in_task = was_in_task;
  device_override(previous);
  if (deferred->unordered)
    --*deferred->unordered;
  free(deferred->record);
  return 0;
}

EXPORT void __gw_omp_taskwait(void) {
  if (HAS_LIBOMP && !running_on)
    __kmpc_omp_taskwait(&omp_location, own_thread());
}

EXPORT void __gw_omp_taskgroup(int32_t begins) {
  if (HAS_LIBOMP && !running_on)
    (begins ? __kmpc_taskgroup : __kmpc_end_taskgroup)(&omp_location, own_thread());
}

static void finish_tasks(void) {
  if (!has_failed())
    __gw_omp_taskwait();
}

static void wait_at_exit(void) {
  atexit(finish_tasks);
}

static OmpExplicitTask *allocate_task(int32_t thread, int32_t number) {
  enum { TIED = 1 };
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!__gw_omp_offloads(number))
    return __kmpc_omp_task_alloc(&omp_location, thread, TIED, sizeof(OmpExplicitTask),
                                 sizeof(Deferred), run_deferred);
  // The device is open first, so that it is closed only after that wait.
  device_numbered(number);
  pthread_once(&once, wait_at_exit);
  return __kmpc_omp_target_task_alloc(&omp_location, thread, TIED, sizeof(OmpExplicitTask),
                                      sizeof(Deferred), run_deferred, number);
}

EXPORT void __gw_omp_defer(GwOmpTaskFunction *function, void *record, uint64_t bytes,
                           int32_t number) {
  if (!HAS_LIBOMP) {
    __gw_omp_await_dependences();
    function(record);
    return;
  }
  int32_t count, thread = own_thread();
  OmpDependence *list = take_dependences(&count);
  OmpExplicitTask *task = allocate_task(thread, number);
  atomic_int *unordered = count || !__gw_omp_offloads(number) ? NULL : unordered_tasks();
  *(Deferred *)task->shared =
      (Deferred){function, bytes ? duplicate(record, bytes) : NULL, device_selected(), unordered};
  if (unordered)
    ++*unordered;
  if (count)
    __kmpc_omp_task_with_deps(&omp_location, thread, task, count, list, 0, NULL);
  else
    __kmpc_omp_task(&omp_location, thread, task);
  free(list);
}

EXPORT int64_t __gw_omp_task_queue(void) {
  static atomic_int threads;
  static _Thread_local int64_t queue;
  if (!queue)
    queue = FIRST_TASK_QUEUE + threads++;
  return queue;
}

EXPORT void __gw_omp_end_task(int32_t number) {
  if (__gw_omp_offloads(number))
    queues_wait(device_numbered(number), __gw_omp_task_queue(), NULL, acc_async_sync);
}

// ---- Depend objects, laid out as Clang's: the list follows an entry that holds its length

EXPORT void __gw_omp_make_depend_object(void **object) {
  int32_t count;
  OmpDependence *list = take_dependences(&count),
                *made = allocate((1 + (size_t)count) * sizeof *made);
  made->address = count;
  for (int i = 0; i < count; i++)
    made[1 + i] = list[i];
  free(list);
  *object = made + 1;
}

EXPORT void __gw_omp_update_depend_object(void *const *object, int32_t kind) {
  OmpDependence *list = *object;
  for (intptr_t i = 0; i < list[-1].address; i++)
    list[i].flags = (uint8_t)kind;
}

EXPORT void __gw_omp_free_depend_object(void *const *object) {
  free((OmpDependence *)*object - 1);
}
