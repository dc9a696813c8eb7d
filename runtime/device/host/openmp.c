// The host's side of gangway/abi/openmp.h. Parallel regions run on libomp's threads.
#include "device/host/openmp.h"

#include "core/clock.h"
#include "core/device.h"
#include "core/sanitizer.h"
#include "core/threads.h"
#include "device/host/libomp.h"
#include "gangway_omp.h"

#include <sched.h>
#include <string.h>

_Thread_local OmpPlace omp_place;
_Thread_local int omp_constructs;

bool has_chosen_omp_threads(void) {
  return HAS_LIBOMP &&
         (omp_get_max_threads() != omp_get_num_procs() || setting_text("OMP_NUM_THREADS"));
}

// libomp's default knows nothing of ACC_NUM_CORES, nor of a container's quota.
int omp_host_threads(void) {
  if (!HAS_LIBOMP)
    return team_size();
  int threads = omp_get_max_threads(), limit = omp_get_thread_limit();
  if (threads > team_size() && !has_chosen_omp_threads())
    threads = team_size();
  return threads < limit ? threads : limit;
}

// ---- Places

static int libomp_level(void) {
  return HAS_LIBOMP ? omp_get_level() : 0;
}

static bool is_told(void) {
  return omp_place.is_told && omp_place.libomp_level == libomp_level();
}

EXPORT void __gw_omp_tell(int32_t team, int32_t teams, int32_t thread, int32_t threads,
                          int32_t active_level, int32_t level, int32_t default_threads,
                          int32_t thread_limit, int32_t device) {
  if (running_on)
    omp_place = (OmpPlace){
        true,
        libomp_level(),
        {team, teams, thread, threads, active_level, level, default_threads, thread_limit, device}};
}

EXPORT int32_t __gw_omp_ask(int32_t part) {
#define ROUTINE(id, routine) routine,
  static int (*const routines[])(void) = {GW_OMP_PLACE(ROUTINE)};
#undef ROUTINE
  if (is_told())
    return omp_place.parts[part];
  if (!routines[part])
    fail(acc_error_system, "a function uses OpenMP, but the program was linked without -mp");
  return routines[part]();
}

// ---- Threads

typedef union {
  struct {
    GwOmpThreadFunction *function;
    void *arguments;
    acc_device_t type;
  };
  TeamContext context;
} Fork;

static void run_thread(int thread, int threads, const TeamContext *context) {
  const Fork *fork = &(Fork){.context = *context};
  acc_device_t outer = running_on;
  OmpPlace outer_place = omp_place;
  running_on = fork->type;
  fork->function(thread, threads, fork->arguments);
  omp_place = outer_place;
  running_on = outer;
}

// As on a GPU, only one level of a target region's parallel regions has several threads.
EXPORT void __gw_omp_fork(GwOmpThreadFunction *function, int32_t threads, void *arguments) {
  Fork fork = {{function, arguments, running_on}};
  if (is_told() && omp_place.parts[GW_OMP_ACTIVE_LEVEL])
    threads = 1;
  if (HAS_LIBOMP)
    team_run_on_libomp(run_thread, fork.context, threads);
  else
    run_thread(0, 1, &fork.context);
}

EXPORT void __gw_omp_barrier(int32_t threads) {
  if (threads <= 1)
    return;
  sanitizer_release(&omp_location);
  __kmpc_barrier(&omp_location, __kmpc_global_thread_num(&omp_location));
  sanitizer_acquire(&omp_location);
}

EXPORT int32_t __gw_omp_chunk(int32_t is_runtime) {
  unsigned kind = 0;
  int chunk = 0;
  if (is_runtime && HAS_LIBOMP)
    omp_get_schedule(&kind, &chunk);
  return chunk;
}

EXPORT void __gw_omp_enter_critical(GwOmpTicketLock *own, void *libomps) {
  (void)own;
  if (!HAS_LIBOMP)
    fail(acc_error_system, "'critical' needs libomp, but the program was linked without -mp");
  __kmpc_critical(&omp_location, __kmpc_global_thread_num(&omp_location), libomps);
  sanitizer_acquire(libomps);
}

EXPORT void __gw_omp_leave_critical(GwOmpTicketLock *own, void *libomps) {
  (void)own;
  sanitizer_release(libomps);
  __kmpc_end_critical(&omp_location, __kmpc_global_thread_num(&omp_location), libomps);
}

// The system shares the processors among the host's threads by itself.
EXPORT void __gw_omp_yield(void) {}

typedef struct {
  void *data;
  size_t bytes;
} Message;

static void copy_message(void *to, void *from) {
  const Message *source = from;
  memcpy(((Message *)to)->data, source->data, source->bytes);
}

EXPORT void __gw_omp_broadcast(void *data, uint64_t bytes, int32_t is_source, int32_t threads) {
  Message own = {data, bytes};
  if (threads > 1)
    __kmpc_copyprivate(&omp_location, __kmpc_global_thread_num(&omp_location), sizeof own, &own,
                       copy_message, is_source);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the other threads write it
EXPORT void __gw_omp_await_turn(int64_t *next, int64_t iteration) {
  while (__atomic_load_n(next, __ATOMIC_ACQUIRE) < iteration)
    sched_yield();
}

EXPORT void __gw_omp_pass_turn(int64_t *next, int64_t iteration) {
  __gw_omp_await_turn(next, iteration);
  if (__atomic_load_n(next, __ATOMIC_RELAXED) == iteration)
    __atomic_store_n(next, iteration + 1, __ATOMIC_RELEASE);
}

// ---- For devices

EXPORT uintptr_t __gw_omp_begin_allocator(int32_t offloads, uintptr_t space, int32_t count,
                                          const void *traits) {
  // libomp's versions number the default space differently. On the host it is this one too.
  enum { LOW_LATENCY_SPACE = 4, NEWER_DEFAULT_SPACE = 99 };
  space = !space || space == NEWER_DEFAULT_SPACE ? LOW_LATENCY_SPACE : space;
  return offloads ? gw_omp_allocator(count, traits) : omp_init_allocator(space, count, traits);
}

EXPORT void __gw_omp_end_allocator(uintptr_t allocator) {
  if (!(GwOmpAllocator){.handle = allocator}.traits.is_own)
    omp_destroy_allocator(allocator);
}

// sim's clock.
EXPORT uint64_t __gw_omp_nanoseconds(void) {
  return clock_nanoseconds();
}
