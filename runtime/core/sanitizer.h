// ThreadSanitizer sees neither this library's atomics nor libomp's, so it is told of their effect:
// what a thread did before it released an address precedes what one does after it acquires that.
#ifndef GANGWAY_CORE_SANITIZER_H
#define GANGWAY_CORE_SANITIZER_H

#include <stddef.h>

__attribute__((weak, visibility("default"))) void __tsan_acquire(const void *address);
__attribute__((weak, visibility("default"))) void __tsan_release(const void *address);

static inline void sanitizer_acquire(const void *address) {
  if (__tsan_acquire != NULL)
    __tsan_acquire(address);
}

static inline void sanitizer_release(const void *address) {
  if (__tsan_release != NULL)
    __tsan_release(address);
}

#endif
