// OpenMP's allocators. All of them take from the device's heap, whatever their memory space.
#include "devlib.h"

#include <stddef.h>

void *malloc(size_t bytes);
void free(void *memory);
_Noreturn void abort(void);

enum { HEAP_ALIGNMENT = 16, NULL_ALLOCATOR = 0, DEFAULT_ALLOCATOR = 1 };

// Just before the memory that the program gets.
typedef struct {
  void *block;
  size_t bytes;
} Header;

uintptr_t omp_init_allocator(uintptr_t space, int count, const GwOmpTrait *traits) {
  (void)space;
  return gw_omp_allocator(count, traits);
}

void omp_destroy_allocator(uintptr_t allocator) {
  (void)allocator;
}

uintptr_t omp_get_default_allocator(void) {
  return DEFAULT_ALLOCATOR;
}

// A pool limits each request, and not their sum.
void *omp_aligned_alloc(size_t alignment, size_t bytes, uintptr_t handle) {
  GwOmpAllocator allocator = {.handle = handle};
  if (!allocator.traits.is_own)
    allocator.handle = NULL_ALLOCATOR;
  size_t least = (size_t)1 << allocator.traits.alignment_log, total = 0;
  least = least > HEAP_ALIGNMENT ? least : HEAP_ALIGNMENT;
  alignment = alignment > least ? alignment : least;
  int is_refused = allocator.traits.pool_bytes && bytes > allocator.traits.pool_bytes &&
                   (allocator.traits.gives_null || allocator.traits.aborts);
  char *block = !bytes || is_refused || __builtin_add_overflow(bytes, alignment, &total)
                    ? NULL
                    : malloc(total);
  if (!block && bytes && allocator.traits.aborts)
    abort();
  if (!block)
    return NULL;
  char *memory = block + (alignment - ((uintptr_t)block & (alignment - 1)));
  ((Header *)memory)[-1] = (Header){block, bytes};
  return memory;
}

void *omp_alloc(size_t bytes, uintptr_t allocator) {
  return omp_aligned_alloc(1, bytes, allocator);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t allocator) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes))
    bytes = SIZE_MAX;
  void *memory = omp_aligned_alloc(alignment, bytes, allocator);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}

void *omp_calloc(size_t count, size_t size, uintptr_t allocator) {
  return omp_aligned_calloc(1, count, size, allocator);
}

void omp_free(void *memory, uintptr_t allocator) {
  (void)allocator;
  if (memory)
    free(((Header *)memory)[-1].block);
}

void *omp_realloc(void *memory, size_t bytes, uintptr_t allocator, uintptr_t old_allocator) {
  void *moved = omp_alloc(bytes, allocator == NULL_ALLOCATOR ? old_allocator : allocator);
  if (moved && memory) {
    size_t old_bytes = ((Header *)memory)[-1].bytes;
    __builtin_memcpy(moved, memory, old_bytes < bytes ? old_bytes : bytes);
  }
  if (moved || !bytes)
    omp_free(memory, old_allocator);
  return moved;
}
