// Local arrays that have no fixed place in a frame; see src/target/nvptx/spill.c.
#include "gangway/abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int printf(const char *format, ...);
void *malloc(size_t bytes);
void free(void *memory);
_Noreturn void abort(void);

// Precedes an array on the heap.
typedef struct Spill {
  struct Spill *older;
  uint64_t bytes;
} Spill;

// One for each call of a function. The mark counts its arrays on the heap in the upper half, and
// the bytes of its arena that are in use in the lower.
typedef struct {
  uint64_t mark;
  Spill *newest;
} Spills;
static const uint64_t ONE_SPILL = 1ull << 32;

enum { PAUSE_NANOSECONDS = 200000, PAUSES_PER_SECOND = 5000 };

// The runtime sets the first.
uint64_t __gw_heap_bytes, __gw_spilled_bytes, __gw_unspill_count;

static uint64_t peek(const uint64_t *counter) {
  return *(const volatile uint64_t *)counter;
}

static uint64_t count(uint64_t *counter, uint64_t step) {
  return __scoped_atomic_fetch_add(counter, step, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

typedef struct {
  uint64_t unspills;
  int pauses;
} Patience;

// Returns false once no thread has given anything back for that long.
static bool wait_for_others(Patience *patience, int seconds) {
  uint64_t unspills = peek(&__gw_unspill_count);
  if (unspills != patience->unspills)
    *patience = (Patience){unspills, 0};
  __asm__ volatile("nanosleep.u32 %0;" : : "n"(PAUSE_NANOSECONDS));
  return patience->pauses++ < seconds * PAUSES_PER_SECOND;
}

// If first arrays filled the heap, no thread could get its second and finish. So a thread that
// holds none leaves most of the heap to those that do, unless they seem to be waiting for it.
static void wait_for_turn(uint64_t bytes) {
  enum { SHARE = 16 };
  Patience patience = {0};
  uint64_t limit = peek(&__gw_heap_bytes) / SHARE;
  do {
    if (peek(&__gw_spilled_bytes) > limit)
      continue;
    if (count(&__gw_spilled_bytes, bytes) <= limit)
      return;
    count(&__gw_spilled_bytes, -bytes);
  } while (wait_for_others(&patience, 1));
  count(&__gw_spilled_bytes, bytes);
}

// The heap may be full only because other threads are using it, and they will finish.
__attribute__((noinline)) void *__gw_heap_wait(uint64_t bytes) {
  Patience patience = {0};
  do {
    void *memory = malloc(bytes);
    if (memory)
      return memory;
  } while (bytes < peek(&__gw_heap_bytes) && wait_for_others(&patience, 30));
  printf("the GPU's heap has no room for a local array of %lu bytes; raise GANGWAY_HEAP_KIB\n",
         bytes);
  abort();
}

static char *align(char *address, uint64_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

__attribute__((noinline)) static void *take_from_heap(Spills *spills, uint64_t bytes,
                                                      uint64_t alignment, bool is_outermost) {
  bytes += sizeof(Spill) + alignment;
  if (is_outermost && !spills->newest)
    wait_for_turn(bytes);
  else
    count(&__gw_spilled_bytes, bytes);
  Spill *spill = __gw_heap_wait(bytes);
  *spill = (Spill){spills->newest, bytes};
  spills->newest = spill;
  spills->mark += ONE_SPILL;
  return align((char *)(spill + 1), alignment);
}

__attribute__((noinline)) static void give_to_heap(Spills *spills, uint64_t mark) {
  for (; spills->mark / ONE_SPILL > mark / ONE_SPILL; spills->mark -= ONE_SPILL) {
    Spill spill = *spills->newest;
    free(spills->newest);
    spills->newest = spill.older;
    count(&__gw_spilled_bytes, -spill.bytes);
    count(&__gw_unspill_count, 1);
  }
}

__attribute__((always_inline)) void *__gw_spill(Spills *spills, char *arena, uint64_t arena_bytes,
                                                uint64_t bytes, uint64_t alignment,
                                                int32_t is_outermost) {
  uint64_t used = spills->mark % ONE_SPILL;
  char *array = align(arena + used, alignment);
  uint64_t end = (uint64_t)(array - arena) + bytes;
  if (bytes > arena_bytes || end > arena_bytes)
    return take_from_heap(spills, bytes, alignment, is_outermost);
  spills->mark += end - used;
  return array;
}

// Gives back what was taken since the record had that mark.
__attribute__((always_inline)) void __gw_unspill(Spills *spills, const void *mark) {
  if (spills->newest)
    give_to_heap(spills, (uintptr_t)mark);
  spills->mark = (uintptr_t)mark;
}
