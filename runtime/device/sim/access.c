// Device code on `sim` shares the host's address space, so it would follow a host pointer happily.
// These checks give the fault that a GPU would. Each place in the code remembers the range that it
// last touched, which makes the usual check two comparisons.
#include "device/sim/sim.h"

#include "core/heap.h"
#include "core/image.h"
#include "core/present.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_COUNT = 256, NEARBY_BYTES = 64 * KIB, NULL_PAGE = 4 * KIB };

typedef struct {
  uintptr_t start, size;
} Extent;

// By the address of the call. Loads have their own, since they may read constants.
static Extent recent[2][RECENT_COUNT];

void access_reset(void) {
  memset(recent, 0, sizeof recent);
}

void fail_in_kernel(const char *where, const char *message) {
  Site kernel = running.launch->site;
  const char *colon = where ? strrchr(where, ':') : NULL;
  Phrase file = phrase("%.*s", colon ? (int)(colon - where) : 0, colon ? where : "");
  if (colon) {
    here.file = file.text;
    here.line = (int)strtol(colon + 1, NULL, 10);
  }
  running_on = acc_device_none;
  fail(acc_error_execution, "kernel %s (%s): %s", running.launch->kernel->symbol,
       site_phrase(kernel).text, message);
}

static bool holds(uintptr_t start, size_t size, uintptr_t address, size_t bytes) {
  return address - start < size && bytes <= start + size - address;
}

// The region that a wild address was most likely meant for, or NULL.
static const Region *nearest_region(uintptr_t address) {
  const Ranges *regions = &((const SimMemory *)running.device->state)->regions;
  const Range *before = ranges_floor(regions, address), *after = ranges_ceiling(regions, address);
  size_t past = !before ? SIZE_MAX : address - min_size(address, range_end(before));
  size_t ahead = after ? after->start - address : SIZE_MAX;
  return min_size(past, ahead) > NEARBY_BYTES ? NULL
                                              : (const Region *)(past <= ahead ? before : after);
}

static Phrase describe_address(uintptr_t address) {
  const Launch *launch = running.launch;
  const Mapping *mapping = present_find(running.device, (void *)address, 1);
  const Region *region = nearest_region(address);
  if (address < NULL_PAGE)
    return phrase("through a null pointer");
  if (mapping)
    return phrase("in the host's copy of %s; the pointer to it is not attached or translated",
                  variable_phrase(mapping->name).text);
  if (address - running.shared.start < NEARBY_BYTES)
    return phrase("past the end of the gang's shared memory");
  bool is_adjacent = region && address + 256 - region->range.start < region->range.size + 512;
  if (is_adjacent || (region && !launch->stray_count))
    return phrase("at offset %td of %s, which is outside it",
                  (ptrdiff_t)(address - region->range.start), region_phrase(region).text);
  return phrase("of host memory at %p%s", (void *)address,
                strays_phrase(launch->strays, launch->stray_count, (void *)address).text);
}

// A GPU faults on a misaligned access. One that would be misaligned on the host too may be of a
// packed member, which the GPU's code reads in pieces.
static void check_alignment(const Region *region, uintptr_t address, size_t bytes,
                            const char *where) {
  enum { WIDEST_ACCESS = 16 };
  uintptr_t host = (uintptr_t)region->request.host + (address - region->range.start);
  if (region->request.host && bytes && WIDEST_ACCESS % bytes == 0 && address % bytes &&
      host % bytes == 0)
    fail_in_kernel(where, phrase("it accesses %zu bytes of %s that are aligned only on the host",
                                 bytes, region_phrase(region).text)
                              .text);
}

static void check_slowly(uintptr_t address, size_t bytes, AccessKind kind, const char *where,
                         Extent *found) {
  Region *region = region_find(running.device, address, bytes);
  Range range = region ? region->range : running.shared;
  if (region)
    check_alignment(region, address, bytes, where);
  else if (holds(range.start, range.size, address, bytes))
    region = running.checked_shared;
  if (region && region->shadow) {
    check_access(region, (const char *)address, bytes, kind, where);
    return;
  }
  if (!bytes || holds((uintptr_t)running.device->slots, running.device->slots ? ALL_SLOTS_BYTES : 0,
                      address, bytes))
    return;
  if (!holds(range.start, range.size, address, bytes) && !find_managed(address, &range) &&
      !(kind == LOAD && is_read_only(address, &range)))
    fail_in_kernel(where, phrase("it %s %zu bytes %s", kind == LOAD ? "reads" : "writes", bytes,
                                 describe_address(address).text)
                              .text);
  *found = (Extent){range.start, range.size};
}

static inline void check(const void *pointer, size_t bytes, AccessKind kind, const char *where,
                         const void *caller) {
  uintptr_t address = (uintptr_t)pointer;
  Extent *found = &recent[kind != LOAD][(uintptr_t)caller / 8 % RECENT_COUNT];
  if (!holds(found->start, found->size, address, bytes) &&
      address - running.stack.start >= running.stack.size)
    check_slowly(address, bytes, kind, where, found);
}

EXPORT void __gw_sim_load(const void *address, uint64_t bytes, const char *where) {
  check(address, bytes, LOAD, where, __builtin_return_address(0));
}

EXPORT void __gw_sim_store(const void *address, uint64_t bytes, const char *where) {
  check(address, bytes, STORE, where, __builtin_return_address(0));
}

EXPORT void __gw_sim_atomic(const void *address, uint64_t bytes, const char *where) {
  check(address, bytes, ATOMIC, where, __builtin_return_address(0));
}

EXPORT void *__gw_sim_malloc(uint64_t bytes) {
  return region_create(running.device,
                       (Request){.name = "the kernel's heap", .bytes = bytes, .is_scratch = true},
                       here);
}

EXPORT void __gw_sim_free(void *address) {
  if (!address)
    return;
  const Range *range =
      ranges_floor(&((SimMemory *)running.device->state)->regions, (uintptr_t)address);
  if (!range || range->start != (uintptr_t)address || pool_find(running.device, address))
    fail_in_kernel(NULL, "it frees memory that no kernel allocated");
  region_destroy(running.device, address);
  access_reset();
}
