// The GPU's heap, shared out among the local arrays of very many threads.
#include "../common/spill.h"

int printf(const char *format, ...);
void *malloc(size_t bytes);
void free(void *memory);
_Noreturn void abort(void);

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

static void *take_memory(uint64_t bytes, bool is_first) {
  if (is_first)
    wait_for_turn(bytes);
  else
    count(&__gw_spilled_bytes, bytes);
  return __gw_heap_wait(bytes);
}

static void give_memory(void *memory, uint64_t bytes) {
  free(memory);
  count(&__gw_spilled_bytes, -bytes);
  count(&__gw_unspill_count, 1);
}
