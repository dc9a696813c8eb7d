// The present table: which host memory has a copy on a device, who keeps it there, and which
// pointers in it are attached. OpenACC and OpenMP share it.
#ifndef GANGWAY_CORE_PRESENT_H
#define GANGWAY_CORE_PRESENT_H

#include "core/pool.h"

struct Mapping {
  Range host;
  Range base;      // the pointer whose section it is, if that lies outside; else size 0
  intptr_t offset; // from a host address to the device's
  Block *block;    // NULL if the program supplied the memory
  int64_t structured, dynamic;
  int declared; // by `declare` or acc_map_data; no data clause ends that
  Ranges attachments;
  const char *name;
  uint32_t element; // one of GW_OF_*, or 0
  Site site;
  uint64_t creator, last_visitor; // serial numbers of directives
};

static inline char *device_address(const Mapping *mapping, const void *host) {
  return (char *)((uintptr_t)host + (uintptr_t)mapping->offset);
}
static inline bool mapping_covers(const Mapping *mapping, uintptr_t start, size_t bytes) {
  return start >= mapping->host.start && start + bytes <= range_end(&mapping->host);
}
static inline bool mapping_is_held(const Mapping *mapping) {
  return mapping->structured || mapping->dynamic || mapping->declared;
}

// The first mapping with a byte in that range, and the next after `mapping`; or NULL.
Mapping *present_overlap(const Device *device, uintptr_t start, size_t bytes);
Mapping *present_next(const Device *device, const Mapping *mapping, uintptr_t end);
// The mapping that holds all of the range, or NULL. An empty range counts as one byte.
Mapping *present_find(const Device *device, const void *host, size_t bytes);
// The mapping that a pointer is meant for: it may also point before a section, or just past it.
Mapping *present_find_pointer(const Device *device, const void *pointer);
// The host address that a device address mirrors, or NULL.
void *present_host_address(const Device *device, const void *address);
_Noreturn void fail_partly_present(const Mapping *mapping, const char *name, uintptr_t start,
                                   size_t bytes);

// Both leave all counts zero. The range must be absent. `queue` is as for pool_take().
Mapping *present_create(Device *device, const Queue *queue, const char *name, const void *base,
                        uintptr_t start, size_t bytes);
Mapping *present_borrow(Device *device, const void *host, void *address, size_t bytes);
void present_remove(Device *device, Mapping *mapping);
// Removes what only dynamic references keep in that range.
void present_drop_dynamic(Device *device, uintptr_t start, size_t bytes);

// Copies `rows` runs of mapped memory. Attached pointers keep their value on each side.
void mapping_copy(Queue *queue, const Mapping *mapping, Direction direction, const char *name,
                  uintptr_t start, size_t bytes, size_t rows, size_t pitch);

// If `pointer` is itself present, points its device copy into `target`, or into the mapping that it
// is meant for if that is NULL. `bytes` is more than a pointer's size for a descriptor.
bool attach(Queue *queue, void *const *pointer, size_t bytes, const Mapping *target);
void detach(Queue *queue, void *const *pointer, bool finalize);

#endif
