// Runs a kernel's blocks one after another, and the threads of a block as fibers. A fiber runs one
// thread after another until one of them has to wait, so a kernel that never synchronizes is a
// plain loop on one stack. A thread that has exited holds up no barrier, as on a GPU. One that
// keeps polling memory lets the others of its block run.
#include "device/sim/sim.h"

#include "core/clock.h"
#include "device/sim/fiber.h"
#include "gangway/abi/cuda.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// A GPU thread's stack holds at most 512 KiB, but the host's frames are larger.
enum { STACK_BYTES = 4 * MIB, GUARD_BYTES = 64 * KIB, MAX_SHARED_BYTES = 227 * KIB, POISON = 0xcd };
enum { NARROW_WARP = 32, WIDE_WARP = 64, MAX_WARPS = MAX_BLOCK_THREADS / NARROW_WARP };
enum { POLLS_IN_A_TURN = 32 };
enum { MAX_VARIABLES = 256, VARIABLE_BYTES = 64 * KIB, SHARED_ALIGNMENT = 16 };

typedef struct {
  void *context;
  Range stack;
  int lane, row;
  uint64_t mask;       // of the warp barrier that it waits at
  int32_t value, from; // of its shuffle
  int32_t result;
  uint64_t ballot; // the threads of that shuffle whose value was not zero
} Thread;

typedef struct {
  uint64_t waiting, exited;
} Warp;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
Running running;

static struct {
  Thread threads[MAX_BLOCK_THREADS];
  Warp warps[MAX_WARPS];
  int count, started, live;
  int ready[MAX_BLOCK_THREADS], ready_count; // a stack
  int at_barrier[MAX_BLOCK_THREADS], barrier_count;
  int polling[MAX_BLOCK_THREADS], first_polling, polling_count; // a ring
  int votes, verdict; // of the barrier that is filling, and of the last one
} block;

// The variables of fixed size lie below the memory that a launch asks for.
static struct {
  _Alignas(SHARED_ALIGNMENT) char variables[VARIABLE_BYTES];
  char dynamic[MAX_SHARED_BYTES];
} shared;

static struct {
  struct {
    const char *name;
    char *address;
  } items[MAX_VARIABLES];
  int count;
} variables;

static int polls; // in the running thread's turn
static Thread *self;
static void *host_context;
static char *stacks[MAX_BLOCK_THREADS];
static int stacks_used;

static Range next_stack(void) {
  int index = stacks_used++;
  if (!stacks[index]) {
    char *start = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (start == MAP_FAILED || mprotect(start + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE))
      fail(acc_error_system, "cannot make a stack for a simulated thread: %s", strerror(errno));
    stacks[index] = start + GUARD_BYTES;
  }
  // Staggered tops keep the stacks from competing for the same cache sets.
  return (Range){.start = (uintptr_t)stacks[index], .size = STACK_BYTES - (size_t)index % 64 * 576};
}

static void become(int thread) {
  running.thread = thread;
  polls = 0;
  self = &block.threads[thread];
}

static void run_threads(void);

static void *resume(int thread) {
  become(thread);
  running.stack = self->stack;
  return self->context;
}

// Leaves the running context in `save`, for the next thread that can go on.
static void switch_away(void **save) {
  void *next = host_context;
  if (block.ready_count) {
    next = resume(block.ready[--block.ready_count]);
  } else if (block.started < block.count) {
    running.stack = next_stack();
    next = fiber_create((char *)range_end(&running.stack), run_threads);
  } else if (block.polling_count) {
    next = resume(block.polling[block.first_polling]);
    block.first_polling = (block.first_polling + 1) % MAX_BLOCK_THREADS;
    block.polling_count--;
  } else if (block.live) {
    fail_in_kernel(NULL, "its threads wait for each other at different barriers");
  }
  fiber_switch(save, next);
}

static void suspend(void) {
  if (!running.launch->synchronizes)
    fail_in_kernel(NULL, "it reached a barrier, but was launched as one that has none");
  self->stack = running.stack;
  switch_away(&self->context);
}

static bool release_barrier(int arriving) {
  if (block.barrier_count + arriving < block.live)
    return false;
  // Reversing the order at each barrier lets both sides of a race come first.
  for (int i = 0; i < block.barrier_count; i++)
    block.ready[block.ready_count++] = block.at_barrier[i];
  block.barrier_count = 0;
  block.verdict = block.votes;
  block.votes = 0;
  if (is_checking)
    check_barrier();
  return true;
}

// Releases the threads in `mask` if all that are alive wait with that mask.
static bool release_warp(int index, uint64_t mask) {
  Warp *warp = &block.warps[index];
  Thread *threads = &block.threads[(size_t)index * running.warp_size];
  uint64_t members = mask & ~warp->exited & UINT64_MAX >> (WIDE_WARP - running.warp_size);
  if (members & ~warp->waiting)
    return false;
  for (uint64_t rest = members; rest; rest &= rest - 1)
    if (threads[__builtin_ctzll(rest)].mask != mask)
      return false;
  warp->waiting &= ~members;
  uint64_t ballot = 0;
  for (uint64_t rest = members; rest; rest &= rest - 1)
    ballot |= threads[__builtin_ctzll(rest)].value ? rest & -rest : 0;
  for (uint64_t rest = members; rest; rest &= rest - 1) {
    Thread *thread = &threads[__builtin_ctzll(rest)];
    // A GPU gives any value for a thread that takes no part.
    thread->result =
        members >> thread->from & 1 ? threads[thread->from].value : (int32_t)0xcdcdcdcd;
    thread->ballot = ballot;
    if (thread != self)
      block.ready[block.ready_count++] = (int)(thread - block.threads);
    if (is_checking)
      check_warp_barrier((int)(thread - block.threads));
  }
  return true;
}

static void exit_thread(void) {
  int index = running.thread / running.warp_size;
  Warp *warp = &block.warps[index];
  warp->exited |= 1ull << running.thread % running.warp_size;
  block.live--;
  for (int lane = 0; warp->waiting && lane < running.warp_size; lane++)
    if (warp->waiting >> lane & 1)
      release_warp(index, block.threads[index * running.warp_size + lane].mask);
  if (block.barrier_count)
    release_barrier(0);
}

// Never returns, so AddressSanitizer must not fence its frame.
__attribute__((no_sanitize("address", "thread"))) static void run_threads(void) {
  static void *abandoned;
  const Launch *launch = running.launch;
  do {
    become(block.started++);
    ((GwSimEntry *)launch->kernel->code[GW_CODE_SIM])(launch->params);
    exit_thread();
  } while (block.started < block.count && !block.ready_count);
  switch_away(&abandoned);
}

static void run_block(int index) {
  running.block = index;
  block.started = stacks_used = 0;
  block.live = block.count;
  memset(block.warps, 0, sizeof block.warps);
  if (block.count % running.warp_size)
    block.warps[block.count / running.warp_size].exited = ~0ull << block.count % running.warp_size;
  check_begin_block();
  memset((void *)running.shared.start, POISON, running.shared.size);
  switch_away(&host_context);
}

static int chosen_warp_size(void) {
  static const char name[] = "GANGWAY_SIM_WARP";
  static int size;
  if (!size)
    size = (int)setting_number(name, NARROW_WARP, NARROW_WARP, WIDE_WARP);
  if (size != NARROW_WARP && size != WIDE_WARP)
    fail(acc_error_invalid_argument, "%s must be %d or %d", name, NARROW_WARP, WIDE_WARP);
  return size;
}

static Region *shared_region(void) {
  static Region region;
  if (!region.shadow) {
    region.range = (Range){.start = (uintptr_t)&shared, .size = sizeof shared};
    check_create(&region);
  }
  return &region;
}

void simt_run(Device *device, const Launch *launch) {
  Site site = here;
  here = launch->site;
  if (launch->shared_bytes > sizeof shared.dynamic)
    fail(acc_error_out_of_memory, "kernel %s needs %zu bytes of shared memory, but a gang has %zu",
         launch->kernel->symbol, launch->shared_bytes, sizeof shared.dynamic);

  pthread_mutex_lock(&lock);
  running =
      (Running){.device = device,
                .launch = launch,
                .shared = {.start = (uintptr_t)shared.dynamic, .size = launch->shared_bytes},
                .warp_size = is_hand_written(launch) ? NARROW_WARP : chosen_warp_size(),
                .checked_shared = is_checking && is_hand_written(launch) ? shared_region() : NULL};
  variables.count = 0;
  for (int i = 0; i < launch->bindings.count; i++)
    *(void **)launch->bindings.items[i].global->code[GW_CODE_SIM] =
        launch->bindings.items[i].address;
  block.count = launch->lanes * launch->rows;
  for (int i = 0; i < block.count; i++)
    block.threads[i] = (Thread){.lane = i % launch->lanes, .row = i / launch->lanes};
  access_reset();
  check_begin_kernel();
  running_on = acc_device_sim;
  for (int index = 0; index < launch->blocks; index++)
    run_block(index);
  check_end_kernel();
  running_on = acc_device_none;
  pthread_mutex_unlock(&lock);
  here = site;
}

EXPORT int32_t __gw_lane(void) {
  return self->lane;
}

EXPORT int32_t __gw_lanes(void) {
  return running.launch->lanes;
}

EXPORT int32_t __gw_row(void) {
  return self->row;
}

EXPORT int32_t __gw_rows(void) {
  return running.launch->rows;
}

EXPORT int32_t __gw_block(void) {
  return running.block;
}

EXPORT int32_t __gw_blocks(void) {
  return running.launch->blocks;
}

EXPORT void __gw_barrier(void) {
  if (release_barrier(1))
    return;
  block.at_barrier[block.barrier_count++] = running.thread;
  suspend();
}

EXPORT int32_t __gw_barrier_count(int32_t vote) {
  block.votes += vote != 0;
  __gw_barrier();
  return block.verdict;
}

EXPORT int32_t __gw_barrier_any(int32_t vote) {
  return __gw_barrier_count(vote) != 0;
}

EXPORT int32_t __gw_warp_size(void) {
  return running.warp_size;
}

EXPORT int32_t __gw_shuffle(uint64_t mask, int32_t value, int32_t from) {
  int index = running.thread / running.warp_size;
  uint64_t bit = 1ull << running.thread % running.warp_size;
  if (!(mask & bit))
    fail_in_kernel(NULL, "a thread waits for a part of its warp that leaves it out");
  self->mask = mask;
  self->value = value;
  self->from = from & (running.warp_size - 1);
  block.warps[index].waiting |= bit;
  if (!release_warp(index, mask))
    suspend();
  return self->result;
}

EXPORT void __gw_warp_barrier(uint64_t mask) {
  __gw_shuffle(mask, 0, 0);
}

EXPORT void *__gw_shared(void) {
  return shared.dynamic;
}

EXPORT void *__gw_sim_block_variable(const char *name, uint64_t bytes) {
  for (int i = 0; i < variables.count; i++)
    if (variables.items[i].name == name || strcmp(variables.items[i].name, name) == 0)
      return variables.items[i].address;
  bytes = round_up(bytes, SHARED_ALIGNMENT);
  if (variables.count == MAX_VARIABLES || bytes > running.shared.start - (uintptr_t)&shared)
    fail_in_kernel(NULL, "its variables do not fit in shared memory");
  running.shared.start -= bytes;
  running.shared.size += bytes;
  variables.items[variables.count].name = name;
  return variables.items[variables.count++].address =
             memset((void *)running.shared.start, POISON, bytes);
}

// Recursive functions call this too.
EXPORT void __gw_sim_poll(void) {
  if ((uintptr_t)__builtin_frame_address(0) - running.stack.start < STACK_BYTES / 4)
    fail_in_kernel(NULL, "its recursion needs more stack than any GPU gives a thread; make it "
                         "less deep, or a loop");
  if (++polls < POLLS_IN_A_TURN)
    return;
  polls = 0;
  if (!block.ready_count && block.started == block.count && !block.polling_count)
    return;
  block.polling[(block.first_polling + block.polling_count++) % MAX_BLOCK_THREADS] = running.thread;
  self->stack = running.stack;
  switch_away(&self->context);
}

EXPORT void __gw_fence(void) {
  if (is_checking)
    check_fence();
}

int sim_running_number(void) {
  return running.device->number;
}

// ---- For hand-written kernels

static int32_t coordinate(int number, const unsigned extents[3], int32_t axis) {
  for (int k = 0; k < axis; k++)
    number /= (int)extents[k];
  return number % (int)extents[axis];
}

// A device procedure may also be called from a directive's kernel.
static Extents extents(void) {
  const Launch *launch = running.launch;
  if (!running_on || !launch)
    fail(acc_error_wrong_device_type, "only a kernel on a GPU or on sim has threads and blocks");
  return is_hand_written(launch) ? launch->extents
                                 : (Extents){{(unsigned)launch->blocks, 1, 1},
                                             {(unsigned)launch->lanes, (unsigned)launch->rows, 1}};
}

EXPORT int32_t __gw_thread_index(int32_t axis) {
  return coordinate(running.thread, extents().block, axis);
}

EXPORT int32_t __gw_block_index(int32_t axis) {
  return coordinate(running.block, extents().grid, axis);
}

EXPORT int32_t __gw_block_extent(int32_t axis) {
  return (int32_t)extents().block[axis];
}

EXPORT int32_t __gw_grid_extent(int32_t axis) {
  return (int32_t)extents().grid[axis];
}

EXPORT int32_t __gw_warp_lane(void) {
  return running.thread % NARROW_WARP;
}

EXPORT void __gw_cuda_syncthreads(void) {
  __gw_barrier();
}

EXPORT uint32_t __gw_ballot(uint32_t mask, int32_t vote) {
  __gw_shuffle(mask, vote, 0);
  return (uint32_t)self->ballot;
}

// All that the warp has. If they are not all on this path, a wait for them is reported.
EXPORT uint32_t __gw_cuda_activemask(void) {
  int rest = block.count - (running.thread - __gw_warp_lane());
  return rest < NARROW_WARP ? (1U << rest) - 1 : UINT32_MAX;
}

EXPORT void __gw_cuda_threadfence_block(void) {
  __gw_fence();
}

EXPORT void __gw_cuda_threadfence_system(void) {
  __gw_fence();
}

// The device claims a clock of 1 GHz.
EXPORT int64_t __gw_cuda_clock64(void) {
  return (int64_t)clock_nanoseconds();
}
