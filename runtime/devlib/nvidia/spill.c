// Local arrays that are too large for a thread's stack; see src/link/spill.c. Such an array lives
// on the heap, and a record on the stack, where the array would have been, says where.
#include <stddef.h>
#include <stdint.h>

typedef struct Spill {
  struct Spill *older;
  void *memory;
} Spill;

int printf(const char *format, ...);
void *malloc(size_t bytes);
void free(void *memory);
_Noreturn void abort(void);

// The heap may be full only because other threads are using it, and they will finish.
static void *wait_for_memory(size_t bytes) {
  enum { TRIES = 20000, PAUSE_NANOSECONDS = 500000 };
  for (int i = 0; i < TRIES; i++) {
    void *memory = malloc(bytes);
    if (memory)
      return memory;
    __asm__ volatile("nanosleep.u32 %0;" : : "n"(PAUSE_NANOSECONDS));
  }
  printf("the GPU's heap has no room for a local array of %lu bytes; raise GANGWAY_HEAP_KIB\n",
         bytes);
  abort();
}

// `space` is on the stack. It is the array itself if that has at most `limit` bytes.
void *__gw_spill(Spill **newest, void *space, size_t bytes, size_t limit) {
  if (bytes <= limit)
    return space;
  Spill *spill = space;
  *spill = (Spill){*newest, wait_for_memory(bytes)};
  *newest = spill;
  return spill->memory;
}

// The stack grows down, and is about to be cut back to `top`.
void __gw_unspill(Spill **newest, const void *top) {
  for (; *newest && (uintptr_t)*newest < (uintptr_t)top; *newest = (*newest)->older)
    free((*newest)->memory);
}
