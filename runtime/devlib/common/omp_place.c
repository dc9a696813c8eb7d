// Each thread's place among OpenMP's teams and threads, for the functions that were not inlined
// into a target region. Once files are joined, the parts that nothing asks for are optimised away.
#include "devlib.h"

#define INLINED __attribute__((always_inline))

GW_SHARED int32_t __gw_omp_team[GW_OMP_MAX_THREADS];
GW_SHARED uint16_t __gw_omp_thread[GW_OMP_MAX_THREADS], __gw_omp_threads[GW_OMP_MAX_THREADS];
GW_SHARED uint8_t __gw_omp_active_level[GW_OMP_MAX_THREADS], __gw_omp_level[GW_OMP_MAX_THREADS];
// All of a kernel's threads tell the same of these.
GW_SHARED int32_t __gw_omp_teams, __gw_omp_default_threads, __gw_omp_thread_limit, __gw_omp_device;

static int32_t own_index(void) {
  return __gw_row() * __gw_lanes() + __gw_lane();
}

INLINED void __gw_omp_tell(int32_t team, int32_t teams, int32_t thread, int32_t threads,
                           int32_t active_level, int32_t level, int32_t default_threads,
                           int32_t thread_limit, int32_t device) {
  int32_t own = own_index();
  __gw_omp_team[own] = team;
  __gw_omp_thread[own] = (uint16_t)thread;
  __gw_omp_threads[own] = (uint16_t)threads;
  __gw_omp_active_level[own] = (uint8_t)active_level;
  __gw_omp_level[own] = (uint8_t)level;
  __gw_omp_teams = teams;
  __gw_omp_default_threads = default_threads;
  __gw_omp_thread_limit = thread_limit;
  __gw_omp_device = device;
}

INLINED int32_t __gw_omp_ask(int32_t part) {
  switch (part) {
  case GW_OMP_TEAM:
    return __gw_omp_team[own_index()];
  case GW_OMP_TEAMS:
    return __gw_omp_teams;
  case GW_OMP_THREAD:
    return __gw_omp_thread[own_index()];
  case GW_OMP_THREADS:
    return __gw_omp_threads[own_index()];
  case GW_OMP_ACTIVE_LEVEL:
    return __gw_omp_active_level[own_index()];
  case GW_OMP_LEVEL:
    return __gw_omp_level[own_index()];
  case GW_OMP_DEFAULT_THREADS:
    return __gw_omp_default_threads;
  case GW_OMP_THREAD_LIMIT:
    return __gw_omp_thread_limit;
  default:
    return __gw_omp_device;
  }
}

// Other threads could not reach the caller's stack, where the variables that they share are.
INLINED void __gw_omp_fork(GwOmpThreadFunction *function, int32_t threads, void *arguments) {
  (void)threads;
  function(0, 1, arguments);
}

INLINED void __gw_omp_barrier(int32_t threads) {
  if (threads > 1)
    __gw_barrier_any(0);
}

// Neighbouring threads take neighbouring iterations.
INLINED int32_t __gw_omp_chunk(int32_t is_runtime) {
  (void)is_runtime;
  return 1;
}

enum { MESSAGE_BYTES = 128 };
GW_SHARED char __gw_omp_message[MESSAGE_BYTES];

void __gw_omp_broadcast(void *data, uint64_t bytes, int32_t is_source, int32_t threads) {
  for (uint64_t done = 0; threads > 1 && done < bytes; done += MESSAGE_BYTES) {
    uint64_t part = bytes - done < MESSAGE_BYTES ? bytes - done : MESSAGE_BYTES;
    if (is_source)
      __builtin_memcpy(__gw_omp_message, (char *)data + done, part);
    __gw_omp_barrier(threads);
    if (!is_source)
      __builtin_memcpy((char *)data + done, __gw_omp_message, part);
    __gw_omp_barrier(threads);
  }
}

INLINED void __gw_omp_taskwait(void) {}

INLINED void __gw_omp_taskgroup(int32_t begins) {
  (void)begins;
}
