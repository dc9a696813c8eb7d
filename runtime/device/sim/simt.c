// Runs a kernel's blocks one after another, and the threads of a block as fibers. A fiber runs one
// thread after another until one of them has to wait, so a kernel that never synchronizes is a
// plain loop on one stack. A thread that has exited holds up no barrier, as on a GPU.
#include "device/sim/sim.h"

#include "device/sim/fiber.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// A GPU thread's stack holds at most 512 KiB.
enum { STACK_BYTES = MIB, GUARD_BYTES = 64 * KIB, MAX_SHARED_BYTES = 227 * KIB, POISON = 0xcd };
enum { MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

typedef struct {
  void *context;
  Range stack;
  int lane, row;
  uint32_t mask;       // of the warp barrier that it waits at
  int32_t value, from; // of its shuffle
  int32_t result;
} Thread;

typedef struct {
  uint32_t waiting, exited;
} Warp;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
Running running;

static struct {
  Thread threads[MAX_BLOCK_THREADS];
  Warp warps[MAX_WARPS];
  int count, started, live;
  int ready[MAX_BLOCK_THREADS], ready_count; // a stack
  int at_barrier[MAX_BLOCK_THREADS], barrier_count;
  bool votes, verdict; // of the barrier that is filling, and of the last one
} block;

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
  self = &block.threads[thread];
}

static void run_threads(void);

// Leaves the running context in `save`, for the next thread that can go on.
static void switch_away(void **save) {
  void *next = host_context;
  if (block.ready_count) {
    become(block.ready[--block.ready_count]);
    running.stack = self->stack;
    next = self->context;
  } else if (block.started < block.count) {
    running.stack = next_stack();
    next = fiber_create((char *)range_end(&running.stack), run_threads);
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
  block.votes = false;
  if (is_checking)
    check_barrier();
  return true;
}

// Releases the threads in `mask` if all that are alive wait with that mask.
static bool release_warp(int index, uint32_t mask) {
  Warp *warp = &block.warps[index];
  Thread *threads = &block.threads[(size_t)index * WARP_SIZE];
  uint32_t members = mask & ~warp->exited;
  if (members & ~warp->waiting)
    return false;
  for (uint32_t rest = members; rest; rest &= rest - 1)
    if (threads[__builtin_ctz(rest)].mask != mask)
      return false;
  warp->waiting &= ~members;
  for (uint32_t rest = members; rest; rest &= rest - 1) {
    Thread *thread = &threads[__builtin_ctz(rest)];
    // A GPU gives any value for a thread that takes no part.
    thread->result =
        members >> thread->from & 1 ? threads[thread->from].value : (int32_t)0xcdcdcdcd;
    if (thread != self)
      block.ready[block.ready_count++] = (int)(thread - block.threads);
    if (is_checking)
      check_warp_barrier((int)(thread - block.threads));
  }
  return true;
}

static void exit_thread(void) {
  int index = running.thread / WARP_SIZE;
  Warp *warp = &block.warps[index];
  warp->exited |= 1u << running.thread % WARP_SIZE;
  block.live--;
  for (int lane = 0; warp->waiting && lane < WARP_SIZE; lane++)
    if (warp->waiting >> lane & 1)
      release_warp(index, block.threads[index * WARP_SIZE + lane].mask);
  if (block.barrier_count)
    release_barrier(0);
}

// Never returns, so AddressSanitizer must not fence its frame.
__attribute__((no_sanitize("address", "thread"))) static void run_threads(void) {
  static void *abandoned;
  const Launch *launch = running.launch;
  do {
    become(block.started++);
    launch->kernel->sim_entry(launch->params);
    exit_thread();
  } while (block.started < block.count && !block.ready_count);
  switch_away(&abandoned);
}

static void run_block(int index) {
  running.block = index;
  block.started = stacks_used = 0;
  block.live = block.count;
  memset(block.warps, 0, sizeof block.warps);
  if (block.count % WARP_SIZE)
    block.warps[block.count / WARP_SIZE].exited = ~0u << block.count % WARP_SIZE;
  memset((void *)running.shared.start, POISON, running.shared.size);
  switch_away(&host_context);
}

void simt_run(Device *device, const Launch *launch) {
  static _Alignas(16) char shared[MAX_SHARED_BYTES];
  Site site = here;
  here = launch->site;
  if (launch->shared_bytes > sizeof shared)
    fail(acc_error_out_of_memory, "kernel %s needs %zu bytes of shared memory, but a gang has %zu",
         launch->kernel->symbol, launch->shared_bytes, sizeof shared);

  pthread_mutex_lock(&lock);
  running = (Running){.device = device,
                      .launch = launch,
                      .shared = {.start = (uintptr_t)shared, .size = launch->shared_bytes}};
  for (int i = 0; i < launch->bindings.count; i++)
    *launch->bindings.items[i].global->sim_slot = launch->bindings.items[i].address;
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

EXPORT int32_t __gw_barrier_any(int32_t vote) {
  block.votes |= vote != 0;
  __gw_barrier();
  return block.verdict;
}

EXPORT int32_t __gw_warp_size(void) {
  return WARP_SIZE;
}

EXPORT int32_t __gw_shuffle(uint64_t mask, int32_t value, int32_t from) {
  int index = running.thread / WARP_SIZE;
  uint32_t bit = 1u << running.thread % WARP_SIZE;
  if (!(mask & bit))
    fail_in_kernel(NULL, "a thread waits for a part of its warp that leaves it out");
  self->mask = mask;
  self->value = value;
  self->from = from & (WARP_SIZE - 1);
  block.warps[index].waiting |= bit;
  if (!release_warp(index, mask))
    suspend();
  return self->result;
}

EXPORT void __gw_warp_barrier(uint64_t mask) {
  __gw_shuffle(mask, 0, 0);
}

EXPORT void *__gw_shared(void) {
  return (void *)running.shared.start;
}

EXPORT void __gw_fence(void) {
  if (is_checking)
    check_fence();
}

int sim_running_number(void) {
  return running.device->number;
}
