// The program's heap under -gpu=managed and -gpu=pinned. These functions need no device's lock.
#ifndef GANGWAY_CORE_HEAP_H
#define GANGWAY_CORE_HEAP_H

#include "core/device.h"

// Defined by heap/interpose.c, which only such programs are linked with.
extern const HeapKind __gw_heap_kind __attribute__((weak, visibility("default")));

// Memory of either kind, whatever the program was linked with; or NULL.
void *heap_allocate(Device *device, HeapKind kind, size_t bytes);
// 0 if the address is not from this heap.
EXPORT size_t __gw_heap_size(const void *address);
// False, and nothing is done, if the address is not from this heap.
EXPORT bool __gw_heap_free(void *address);

// Whether the host and the devices share the memory. The second also gives its extent.
bool is_managed(const void *address);
bool find_managed(uintptr_t address, Range *extent);

// Some image requires that devices reach all of the host's memory.
extern atomic_bool wants_unified_memory;
// Grants that, or fails, once a device with its own memory is open.
void heap_unify(Device *device);

#endif
