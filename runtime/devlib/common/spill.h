// Local arrays that have no fixed place in a frame; see src/target/spill.c. They are added after
// the common library, so one file of each target's includes this, and defines the first two.
#ifndef GANGWAY_DEVLIB_SPILL_H
#define GANGWAY_DEVLIB_SPILL_H

#include "gangway/abi.h"

#include <stdbool.h>
#include <stddef.h>

// `is_first` if the thread is known to hold no other.
static void *take_memory(uint64_t bytes, bool is_first);
static void give_memory(void *memory, uint64_t bytes);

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

static char *align(char *address, uint64_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

__attribute__((noinline)) static void *take_from_heap(Spills *spills, uint64_t bytes,
                                                      uint64_t alignment, bool is_outermost) {
  bytes += sizeof(Spill) + alignment;
  Spill *spill = take_memory(bytes, is_outermost && !spills->newest);
  *spill = (Spill){spills->newest, bytes};
  spills->newest = spill;
  spills->mark += ONE_SPILL;
  return align((char *)(spill + 1), alignment);
}

__attribute__((noinline)) static void give_to_heap(Spills *spills, uint64_t mark) {
  for (; spills->mark / ONE_SPILL > mark / ONE_SPILL; spills->mark -= ONE_SPILL) {
    Spill spill = *spills->newest;
    give_memory(spills->newest, spill.bytes);
    spills->newest = spill.older;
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

#endif
