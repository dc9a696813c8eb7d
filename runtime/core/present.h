// The present table: which host memory has a copy on a device, who keeps it there, and which
// pointers in it are attached. OpenACC and OpenMP share it.
#ifndef GANGWAY_CORE_PRESENT_H
#define GANGWAY_CORE_PRESENT_H

#include "core/pool.h"
#include "core/shape.h"

// A pointer that leads to a mapping although it lies outside it.
typedef struct {
  Range key; // of size 0 if it is not in use
  Mapping *mapping;
} Lead;

// No byte is in two mappings, but one may lie in the gaps of another.
struct Mapping {
  Range host;         // from its first byte to its last
  LIST(Shape) shapes; // the bytes that it holds; empty if it has no gaps
  int layer;          // which of the device's sets it is in
  Lead base, origin;  // as in its clause
  intptr_t offset;    // from a host address to the device's
  Block *block;       // NULL if the program supplied the memory
  Mapping *sibling;   // in a ring of those that share the block, and so the offset
  int64_t structured, dynamic;
  int declared;    // by `declare` or acc_map_data; no data clause ends that
  bool is_exposed; // kernels may reach it through pointers that the runtime does not give them
  bool is_openmp;
  bool is_member; // of the struct at `origin`; it counts with those of the same creator
  Ranges attachments;
  const char *name;
  uint32_t element; // one of GW_OF_*, or 0
  Site site;
  uint64_t creator, last_visitor, last_spreader; // serial numbers of directives
};

static inline char *device_address(const Mapping *mapping, const void *host) {
  return (char *)((uintptr_t)host + (uintptr_t)mapping->offset);
}
static inline bool mapping_covers(const Mapping *mapping, uintptr_t start, size_t bytes) {
  return start >= mapping->host.start && start + bytes <= range_end(&mapping->host);
}
// The same, and it has no gaps.
static inline bool mapping_holds(const Mapping *mapping, uintptr_t start, size_t bytes) {
  return !mapping->shapes.count && mapping_covers(mapping, start, bytes);
}
static inline bool mapping_is_held(const Mapping *mapping) {
  return mapping->structured || mapping->dynamic || mapping->declared;
}

// The mapping's first run of bytes from `start` on, cut off at `end`; empty if there is none.
Span mapping_next_run(const Mapping *mapping, uintptr_t start, uintptr_t end);
#define FOR_EACH_RUN(run, mapping, from, to)                                                       \
  for (Span run = mapping_next_run(mapping, from, to); (run).start < (run).end;                    \
       (run) = mapping_next_run(mapping, (run).end, to))
bool mapping_touches(const Mapping *mapping, uintptr_t start, size_t bytes);
// Whether it has some, or all, of the bytes of the shape.
bool mapping_meets(const Mapping *mapping, const Shape *shape);
bool mapping_contains(const Mapping *mapping, const Shape *shape);

// The first mapping with a byte in that range, and the next after `mapping`; or NULL.
Mapping *present_overlap(const Device *device, uintptr_t start, size_t bytes);
Mapping *present_next_overlap(const Device *device, const Mapping *mapping, uintptr_t start,
                              size_t bytes);
#define FOR_EACH_MAPPING(mapping, device, start, bytes)                                            \
  for (Mapping *mapping = present_overlap(device, start, bytes); mapping;                          \
       (mapping) = present_next_overlap(device, mapping, start, bytes))
// Those to which the pointer leads from outside them. `previous` is NULL at first.
const Lead *present_next_lead(const Device *device, const void *pointer, const Lead *previous);
// The mapping that holds all of the range, or NULL. An empty range counts as one byte.
Mapping *present_find(const Device *device, const void *host, size_t bytes);
// The mapping that a pointer is meant for: it may also point before a section, or just past it.
Mapping *present_find_pointer(const Device *device, const void *pointer);
// The host address that a device address mirrors, or NULL.
void *present_host_address(const Device *device, const void *address);
_Noreturn void fail_partly_present(const Mapping *mapping, const char *name, uintptr_t start,
                                   size_t bytes);

// These leave all counts zero, and the bytes must be absent. The first takes over `model`'s name,
// range, shapes and leads, and puts it in a block whose request.host is the host's address for it.
Mapping *present_create(Device *device, const Mapping *model, Block *block);
Mapping *present_borrow(Device *device, const void *host, void *address, size_t bytes);
void present_remove(Device *device, Mapping *mapping);
// Removes what only dynamic references keep in that range.
void present_drop_dynamic(Device *device, uintptr_t start, size_t bytes);

// The unused bytes in front of a device copy of the memory from `start`, which is part of `base`.
size_t alignment_skip(const void *base, uintptr_t start);

// Copies `rows` runs of mapped memory. Attached pointers keep their value on each side.
void mapping_copy(Queue *queue, const Mapping *mapping, Direction direction, const char *name,
                  uintptr_t start, size_t bytes, size_t rows, size_t pitch);

// If `pointer` is itself present, points its device copy into `target`, or into the mapping that it
// is meant for if that is NULL. `bytes` is more than a pointer's size for a descriptor.
bool attach(Queue *queue, void *const *pointer, size_t bytes, Mapping *target);
void detach(Queue *queue, void *const *pointer, bool finalize);

#endif
