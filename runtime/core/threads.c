// A program with host OpenMP lends us libomp's threads, so that two pools do not fight for the
// cores. Any other gets the pool below, and so needs no library. Its threads spin for a moment
// between jobs and then sleep.
#include "core/threads.h"

#include "core/base.h"
#include "core/processor.h"
#include "core/sanitizer.h"
#include "device/host/libomp.h"

#include <errno.h>
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, CACHE_LINE = 64, SPINS = 1 << 15, SPINS_PER_YIELD = 1 << 10 };

typedef struct {
  TeamFunction *function;
  TeamContext context;
  int members;
  uint64_t float_modes; // the caller's, which libomp too hands to its threads
} Job;

// A number that one thread changes and another waits on.
typedef struct {
  atomic_uint value;
  atomic_bool has_sleeper;
} Signal;

typedef struct {
  _Alignas(CACHE_LINE) Signal started;
  Job job;
  int member;
  _Alignas(CACHE_LINE) Signal finished;
  uint64_t raised; // the job's floating-point exceptions
} Worker;

static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static LIST(Worker *) workers;

// A container's share of the machine, in processors; 0 if it has no limit.
static long processor_quota(void) {
  char line[64] = "";
  FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
  if (!file)
    return 0;
  char *rest = fgets(line, sizeof line, file);
  fclose(file);
  long quota = rest ? strtol(line, &rest, 10) : 0, period = rest ? strtol(rest, NULL, 10) : 0;
  return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

int team_size(void) {
  static atomic_int size;
  if (size)
    return size;
  cpu_set_t allowed;
  long count = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                              : CPU_COUNT(&allowed);
  long quota = processor_quota();
  size =
      (int)setting_number("ACC_NUM_CORES", quota && quota < count ? quota : count, 1, MAX_THREADS);
  return size;
}

// ---- Our own pool

static void wake(Signal *signal) {
  if (signal->has_sleeper)
    syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void signal_await(Signal *signal, unsigned value) {
  for (int spin = 1; spin <= SPINS; spin++) {
    if (signal->value == value)
      return;
    if (spin % SPINS_PER_YIELD)
      processor_pause();
    else
      sched_yield();
  }
  signal->has_sleeper = true;
  while (signal->value != value)
    syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, value - 1, NULL, NULL, 0);
  signal->has_sleeper = false;
}

static void *work(void *argument) {
  Worker *worker = argument;
  for (unsigned job = 1;; job++) {
    signal_await(&worker->started, job);
    sanitizer_acquire(&worker->started);
    set_float_modes(worker->job.float_modes);
    worker->job.function(worker->member, worker->job.members, &worker->job.context);
    worker->raised = raised_exceptions();
    sanitizer_release(&worker->finished);
    worker->finished.value = job;
    wake(&worker->finished);
  }
  return NULL;
}

static void forget_workers(void) {
  workers.count = 0;
  atomic_flag_clear(&is_taken);
}

// Private arrays live on these stacks, which take memory only as far as they are used.
static size_t stack_bytes(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  return max_size(64 * MIB, min_size(limit.rlim_cur, 1024 * MIB));
}

static void add_worker(void) {
  if (!workers.capacity)
    pthread_atfork(NULL, NULL, forget_workers);
  Worker *worker = memalign(CACHE_LINE, sizeof *worker);
  int error = ENOMEM;
  if (worker) {
    *worker = (Worker){.member = workers.count + 1};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes());
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    error = pthread_create(&thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
  }
  if (error)
    fail(acc_error_system, "cannot start thread %d: %s; ACC_NUM_CORES sets how many there are",
         workers.count + 2, strerror(error));
  list_push(&workers, worker);
}

static void run_on_pool(Job job) {
  while (workers.count < job.members - 1)
    add_worker();
  // One fence for all lets the stores overlap.
  for (int i = 0; i < job.members - 1; i++) {
    Worker *worker = workers.items[i];
    worker->job = job;
    sanitizer_release(&worker->started);
    atomic_store_explicit(&worker->started.value, worker->started.value + 1, memory_order_release);
  }
  atomic_thread_fence(memory_order_seq_cst);
  for (int i = 0; i < job.members - 1; i++)
    wake(&workers.items[i]->started);
  job.function(0, job.members, &job.context);
  for (int i = 0; i < job.members - 1; i++) {
    signal_await(&workers.items[i]->finished, workers.items[i]->started.value);
    sanitizer_acquire(&workers.items[i]->finished);
    note_exceptions(workers.items[i]->raised);
  }
}

// ---- libomp's pool

OmpLocation omp_location = {.flags = 2, .source = ";gangway;gangway;0;0;;"};

static char omp_started, omp_finished; // for ThreadSanitizer

static void run_omp_member(const int32_t *thread, const int32_t *member, uintptr_t function,
                           uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
  (void)thread;
  sanitizer_acquire(&omp_started);
  ((TeamFunction *)function)(*member, __kmpc_bound_num_threads(&omp_location),
                             &(TeamContext){{a, b, c, d}});
  sanitizer_release(&omp_finished);
}

void team_run_on_libomp(TeamFunction *function, TeamContext context, int members) {
  __kmpc_push_num_threads(&omp_location, __kmpc_global_thread_num(&omp_location), members);
  sanitizer_release(&omp_started);
  __kmpc_fork_call(&omp_location, 1 + COUNT_OF(context.words), run_omp_member, (uintptr_t)function,
                   context.words[0], context.words[1], context.words[2], context.words[3]);
  sanitizer_acquire(&omp_finished);
}

// Inside a parallel region, libomp would give the team one thread.
static bool can_use_libomp(void) {
  return HAS_LIBOMP && __kmpc_global_thread_num(&omp_location) >= 0 &&
         !__kmpc_in_parallel(&omp_location);
}

void team_run(TeamFunction *function, TeamContext context, int members) {
  if (members > 1 && can_use_libomp()) {
    team_run_on_libomp(function, context, members);
  } else if (members > 1 && !atomic_flag_test_and_set(&is_taken)) {
    run_on_pool((Job){function, context, members, float_modes()});
    atomic_flag_clear(&is_taken);
  } else {
    function(0, 1, &context);
  }
}
