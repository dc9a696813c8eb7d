// The calls that compiled code makes for OpenMP alone.
#ifndef GANGWAY_ABI_OPENMP_H
#define GANGWAY_ABI_OPENMP_H

#include <stdint.h>

// ---- On the host

// Around an OpenMP device construct. The first makes that device current and returns a token for
// the second. The token has GW_OMP_OFFLOADS unless the construct falls back to the host.
enum { GW_OMP_DEFAULT_DEVICE = INT32_MIN, GW_OMP_OFFLOADS = 1 };
int32_t __gw_omp_select(int32_t number, const char *file, int32_t line);
void __gw_omp_restore(int32_t token);
// Whether a construct for that device would leave the host.
int32_t __gw_omp_offloads(int32_t number);
// On the default device; the host's own address if that has no copy.
void *__gw_omp_device_address(const void *host);

// Adds a dependence for the thread's next call of one of the two functions that follow. The kinds
// are libomp's, but for the last, whose address is that of an omp_depend_t.
enum {
  GW_OMP_DEPEND_IN = 1,
  GW_OMP_DEPEND_INOUT = 3,
  GW_OMP_DEPEND_MUTEXINOUTSET = 4,
  GW_OMP_DEPEND_INOUTSET = 8,
  GW_OMP_DEPEND_OBJECT = 256,
};
void __gw_omp_depend(const void *address, int32_t kind);
void __gw_omp_await_dependences(void);
// Fortran's `depobj`. The first takes the dependences that have been added.
void __gw_omp_make_depend_object(void **object);
void __gw_omp_update_depend_object(void *const *object, int32_t kind);
void __gw_omp_free_depend_object(void *const *object);
// Makes a task for that device, which calls the function with a copy of the record.
typedef void GwOmpTaskFunction(void *record);
void __gw_omp_defer(GwOmpTaskFunction *function, void *record, uint64_t bytes, int32_t number);
// The queue for the tasks that the calling thread runs, and the wait for it that ends each.
int64_t __gw_omp_task_queue(void);
void __gw_omp_end_task(int32_t number);

// `runtime` is the omp_interop_fr_t that the program prefers. The host has no object: it gets NULL.
enum { GW_OMP_CUDA = 1, GW_OMP_CUDA_DRIVER = 2 };
void *__gw_omp_interop_init(int32_t number, int32_t wants_stream, int32_t runtime);
void __gw_omp_interop_use(void *handle);
void __gw_omp_interop_destroy(void *handle);

// An allocator of `uses_allocators`, in the form that the device which runs the region needs.
uintptr_t __gw_omp_begin_allocator(int32_t offloads, uintptr_t space, int32_t count,
                                   const void *traits);
void __gw_omp_end_allocator(uintptr_t allocator);

// The device routines that the runtime defines as __gw_NAME. libomp has the usual names, and knows
// no devices.
#define GW_OMP_DEVICE_ROUTINES                                                                     \
  "omp_get_num_devices", "omp_get_initial_device", "omp_get_default_device",                       \
      "omp_set_default_device", "omp_get_device_num", "omp_target_alloc", "omp_target_free",       \
      "omp_target_is_present", "omp_target_is_accessible", "omp_get_mapped_ptr",                   \
      "omp_target_memcpy", "omp_target_memcpy_rect", "omp_target_associate_ptr",                   \
      "omp_target_disassociate_ptr", "omp_target_memcpy_async", "omp_target_memcpy_rect_async",    \
      "omp_get_num_interop_properties", "omp_get_interop_int", "omp_get_interop_ptr",              \
      "omp_get_interop_str", "omp_get_interop_name", "omp_get_interop_type_desc",                  \
      "omp_get_interop_rc_desc"

// What the selected device gives a construct that does not say.
typedef enum {
  GW_OMP_SELECTED_DEVICE,    // its number
  GW_OMP_ASKED_TEAMS,        // by omp_set_num_teams() or OMP_NUM_TEAMS; else 0
  GW_OMP_GPU_TEAMS,          // as many as keep a GPU busy
  GW_OMP_TEAMS_THREAD_LIMIT, // on the threads of each team
  GW_OMP_HOST_THREADS,
  GW_OMP_HOST_THREAD_LIMIT,
  GW_OMP_IS_OFFLOADED,             // 0 if the construct fell back to the host
  GW_OMP_HOST_IS_UNCONSTRAINED,    // 1 if it did not, and the program set no number of threads
  GW_OMP_DEVICES,                  // how many there are
  GW_OMP_ASKED_TEAMS_THREAD_LIMIT, // by the routine or the variable; else 0
} GwOmpSetting;
int32_t __gw_omp_setting(int32_t setting);

// ---- In any code. The runtime defines these for the host, and the device library for a GPU.

enum { GW_OMP_GPU_THREADS = 128, GW_OMP_MAX_THREADS = 1024 };

// A thread's place among the teams and threads, and the routine that asks for each part of it.
#define GW_OMP_PLACE(X)                                                                            \
  X(TEAM, omp_get_team_num)                                                                        \
  X(TEAMS, omp_get_num_teams)                                                                      \
  X(THREAD, omp_get_thread_num)                                                                    \
  X(THREADS, omp_get_num_threads)                                                                  \
  X(ACTIVE_LEVEL, omp_get_active_level)                                                            \
  X(LEVEL, omp_get_level)                                                                          \
  X(DEFAULT_THREADS, omp_get_max_threads)                                                          \
  X(THREAD_LIMIT, omp_get_thread_limit)                                                            \
  X(DEVICE, __gw_omp_get_device_num)

typedef enum {
#define GW_OMP_PART(id, routine) GW_OMP_##id,
  GW_OMP_PLACE(GW_OMP_PART)
#undef GW_OMP_PART
      GW_OMP_PLACE_PARTS
} GwOmpPart;

// A thread tells its place, in the order above, before it calls a function that may ask for it.
// Outside target regions libomp answers.
void __gw_omp_tell(int32_t team, int32_t teams, int32_t thread, int32_t threads,
                   int32_t active_level, int32_t level, int32_t default_threads,
                   int32_t thread_limit, int32_t device);
int32_t __gw_omp_ask(int32_t part);

// Runs a parallel region on up to `threads` threads. On a GPU the caller alone runs it.
typedef void GwOmpThreadFunction(int32_t thread, int32_t threads, void *arguments);
void __gw_omp_fork(GwOmpThreadFunction *function, int32_t threads, void *arguments);
// Waits for the rest of a team of `threads`.
void __gw_omp_barrier(int32_t threads);
// The chunk of a loop with schedule(runtime), or else with no schedule; 0 for one block a thread.
int32_t __gw_omp_chunk(int32_t is_runtime);

// The two locks of a `critical` name: a GPU's, and libomp's for the host. Both start as zeros.
typedef uint64_t GwOmpTicketLock;
void __gw_omp_enter_critical(GwOmpTicketLock *own, void *libomps);
void __gw_omp_leave_critical(GwOmpTicketLock *own, void *libomps);

// Follows a `flush`, which may be all that a loop does while it waits for another thread.
void __gw_omp_yield(void);

// Gives all of a team of `threads` the bytes that one of them has at `data`.
void __gw_omp_broadcast(void *data, uint64_t bytes, int32_t is_source, int32_t threads);

// `next` is the first iteration of an `ordered` loop that has yet to pass its turn on. The second
// call does nothing if this iteration has done so.
void __gw_omp_await_turn(int64_t *next, int64_t iteration);
void __gw_omp_pass_turn(int64_t *next, int64_t iteration);

// Device code defers no task. These wait for the host's, where it calls a device's function.
void __gw_omp_taskwait(void);
void __gw_omp_taskgroup(int32_t begins);

// ---- Allocators

// omp_alloctrait_t, and those of its keys and values that make a difference on a device.
typedef struct {
  int32_t key;
  uintptr_t value;
} GwOmpTrait;
enum { GW_OMP_ALIGNMENT = 2, GW_OMP_POOL_SIZE = 4, GW_OMP_FALLBACK = 5 };
enum { GW_OMP_NULL_FALLBACK = 12, GW_OMP_ABORT_FALLBACK = 13 };

// A device's allocator is nothing but its traits. The top bit tells it from libomp's addresses, and
// from the small numbers of the predefined ones.
typedef union {
  struct {
    uint64_t pool_bytes : 55, alignment_log : 6, gives_null : 1, aborts : 1, is_own : 1;
  } traits;
  uintptr_t handle;
} GwOmpAllocator;

static inline uintptr_t gw_omp_allocator(int32_t count, const GwOmpTrait *traits) {
  GwOmpAllocator made = {.traits = {.is_own = 1}};
  for (const GwOmpTrait *trait = traits; trait < traits + count; trait++) {
    if (trait->value == UINTPTR_MAX || !trait->value)
      continue;
    if (trait->key == GW_OMP_ALIGNMENT)
      made.traits.alignment_log = (unsigned)__builtin_ctzl(trait->value);
    if (trait->key == GW_OMP_POOL_SIZE)
      made.traits.pool_bytes = trait->value;
    if (trait->key == GW_OMP_FALLBACK) {
      made.traits.gives_null = trait->value == GW_OMP_NULL_FALLBACK;
      made.traits.aborts = trait->value == GW_OMP_ABORT_FALLBACK;
    }
  }
  return made.handle;
}

// ---- In the device library alone

// A clock that all of a device's threads share.
uint64_t __gw_omp_nanoseconds(void);

// The steps of a reduction within a warp, all of whose threads in a team of `threads` take them.
// The first gives the `value` of the thread `distance` further on, or `none` past the last.
int64_t __gw_omp_warp_peer(int64_t value, int64_t none, int32_t threads, int32_t distance);
int32_t __gw_omp_leads_warp(void);

// Lets other threads run for about that long.
void __gw_omp_pause(uint32_t nanoseconds);

#endif
