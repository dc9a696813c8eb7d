// Linked into programs built with -gpu=managed or -gpu=pinned. Any library may free or resize
// memory that the program allocated, so these replace the C library's functions for the whole
// process.
#include "core/heap.h"

void __libc_free(void *address);
void *__libc_realloc(void *address, size_t bytes);
void *__wrap_realloc(void *address, size_t bytes);

const HeapKind __gw_heap_kind = GANGWAY_HEAP_KIND;

EXPORT void free(void *address) {
  if (!__gw_heap_free(address))
    __libc_free(address);
}

EXPORT void *realloc(void *address, size_t bytes) {
  return __gw_heap_size(address) ? __wrap_realloc(address, bytes) : __libc_realloc(address, bytes);
}
