// OpenMP's `critical`, `ordered` and lock routines. Every lock holds among all the threads of the
// device.
#include "devlib.h"

#include <stdbool.h>

enum { NANOSECONDS_A_TURN = 256, MOST_TURNS = 2048, LOCK_TURNS = 2 };

int32_t __gw_device_type(void);

// sim's threads take turns at their atomic accesses, which needs no time.
static void wait_turns(uint32_t turns) {
  if (__gw_device_type() != GW_TYPE_SIM)
    __gw_omp_pause((turns < MOST_TURNS ? turns : MOST_TURNS) * NANOSECONDS_A_TURN);
}

// The high half of the lock counts the tickets taken, and the low half those that are done with.
#define ONE_TICKET ((GwOmpTicketLock)1 << 32)

// A whole GPU may be waiting, so only the threads near the head of the queue look often.
static void take_turn(GwOmpTicketLock *lock) {
  uint32_t ticket = __atomic_fetch_add(lock, ONE_TICKET, __ATOMIC_RELAXED) / ONE_TICKET, serving;
  while ((serving = (uint32_t)__atomic_load_n(lock, __ATOMIC_RELAXED)) != ticket)
    wait_turns(ticket - serving - 1);
  __gw_fence();
}

// A lock that nobody wants is zero again, as the host's copy is.
static void end_turn(GwOmpTicketLock *lock) {
  __gw_fence();
  GwOmpTicketLock state = __atomic_add_fetch(lock, 1, __ATOMIC_RELAXED);
  if (state / ONE_TICKET == (uint32_t)state)
    __atomic_compare_exchange_n(lock, &state, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

__attribute__((always_inline)) void __gw_omp_enter_critical(GwOmpTicketLock *own, void *libomps) {
  (void)libomps;
  take_turn(own);
}

__attribute__((always_inline)) void __gw_omp_leave_critical(GwOmpTicketLock *own, void *libomps) {
  (void)libomps;
  end_turn(own);
}

// A GPU never leaves a loop of plain loads and fences for the rest of its warp.
__attribute__((always_inline)) void __gw_omp_yield(void) {
  wait_turns(0);
}

// Clang calls this beside an atomic with a memory order.
void __kmpc_flush(void *location) {
  (void)location;
  __gw_fence();
  __gw_omp_yield();
}

// ---- ordered

// NOLINTNEXTLINE(readability-non-const-parameter): the other threads write it
void __gw_omp_await_turn(int64_t *next, int64_t iteration) {
  while (__atomic_load_n(next, __ATOMIC_RELAXED) < iteration)
    wait_turns(0);
  __gw_fence();
}

void __gw_omp_pass_turn(int64_t *next, int64_t iteration) {
  __gw_omp_await_turn(next, iteration);
  if (__atomic_load_n(next, __ATOMIC_RELAXED) == iteration)
    __atomic_store_n(next, iteration + 1, __ATOMIC_RELAXED);
}

// ---- Locks

// A lock has the size of a pointer. libomp uses only its first half, and may leave anything in the
// second, so a lock that the host initialised works here too, and again there afterwards.
typedef struct {
  uint32_t libomps, state;
} Lock;
enum { FREE = 0, HELD = 0x6c6f636b };

static int32_t try_lock(Lock *lock) {
  if (__atomic_exchange_n(&lock->state, HELD, __ATOMIC_RELAXED) == HELD)
    return false;
  __gw_fence();
  return true;
}

// The holder stands still while others of its warp pause, so they must not pause for long.
static void await_change(const uint32_t *word, uint32_t from) {
  do
    wait_turns(LOCK_TURNS);
  while (__atomic_load_n(word, __ATOMIC_RELAXED) == from);
}

static void set_lock(Lock *lock) {
  while (!try_lock(lock))
    await_change(&lock->state, HELD);
}

static void unset_lock(Lock *lock) {
  __gw_fence();
  __atomic_store_n(&lock->state, FREE, __ATOMIC_RELAXED);
}

static void init_lock(Lock *lock) {
  lock->state = FREE;
}

typedef struct {
  uint32_t depth, owner;
} NestLock;

static int32_t try_nest_lock(NestLock *lock) {
  uint32_t in_block = (uint32_t)(__gw_row() * __gw_lanes() + __gw_lane());
  uint32_t self = (uint32_t)__gw_block() * GW_OMP_MAX_THREADS + in_block + 1, found = FREE;
  if (__atomic_compare_exchange_n(&lock->owner, &found, self, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED))
    __gw_fence();
  else if (found != self)
    return 0;
  return (int32_t)++lock->depth;
}

static void set_nest_lock(NestLock *lock) {
  while (!try_nest_lock(lock))
    do
      wait_turns(LOCK_TURNS);
    while (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != FREE);
}

static void unset_nest_lock(NestLock *lock) {
  if (--lock->depth)
    return;
  __gw_fence();
  __atomic_store_n(&lock->owner, FREE, __ATOMIC_RELAXED);
}

static void init_nest_lock(NestLock *lock) {
  *lock = (NestLock){0, FREE};
}

// Fortran's names may end in an underscore.
#define PROCEDURE(name, function)                                                                  \
  void name(void *lock) {                                                                          \
    function(lock);                                                                                \
  }                                                                                                \
  void name##_(void *lock) {                                                                       \
    function(lock);                                                                                \
  }
#define TEST(name, function)                                                                       \
  int32_t name(void *lock) {                                                                       \
    return function(lock);                                                                         \
  }                                                                                                \
  int32_t name##_(void *lock) {                                                                    \
    return function(lock);                                                                         \
  }

#define WITH_HINT(name, function)                                                                  \
  void name(void *lock, int32_t hint) {                                                            \
    (void)hint;                                                                                    \
    function(lock);                                                                                \
  }

WITH_HINT(omp_init_lock_with_hint, init_lock)
WITH_HINT(omp_init_nest_lock_with_hint, init_nest_lock)
PROCEDURE(omp_init_lock, init_lock)
PROCEDURE(omp_destroy_lock, init_lock)
PROCEDURE(omp_set_lock, set_lock)
PROCEDURE(omp_unset_lock, unset_lock)
TEST(omp_test_lock, try_lock)
PROCEDURE(omp_init_nest_lock, init_nest_lock)
PROCEDURE(omp_destroy_nest_lock, init_nest_lock)
PROCEDURE(omp_set_nest_lock, set_nest_lock)
PROCEDURE(omp_unset_nest_lock, unset_nest_lock)
TEST(omp_test_nest_lock, try_nest_lock)
