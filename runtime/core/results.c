// A reduction into a host variable would cost two copies of a few bytes, each as dear as a launch.
// The kernel touches it just once, so it can do that in pinned memory, across the bus.
#include "core/directive.h"

#include "core/compare.h"
#include "core/events.h"
#include "core/heap.h"
#include "core/queue.h"

#include <string.h>

static bool overlaps_another(const GwDirective *directive, const Clause *clause) {
  for (int i = 0; i < directive->clauses.count; i++) {
    const Clause *other = &directive->clauses.items[i];
    if (other != clause && other->start < clause->start + clause->bytes &&
        clause->start < other->start + max_size(other->bytes, 1))
      return true;
  }
  return false;
}

static bool suits_slot(const GwDirective *directive, const Clause *clause) {
  return clause->flags & GW_RESULT && clause->flags & GW_TO && clause->flags & GW_FROM &&
         clause->bytes && clause->bytes <= SLOT_BYTES && !clause->rank &&
         !is_managed(clause->base) &&
         !present_overlap(directive->device, clause->start, clause->bytes) &&
         !overlaps_another(directive, clause);
}

void results_enter(GwDirective *directive) {
  Device *device = directive->device;
  if (directive->queue != device->sync_queue || events_wanted || is_comparing)
    return;
  for (int i = 0; i < directive->clauses.count && ~device->used_slots; i++) {
    Clause *clause = &directive->clauses.items[i];
    if (!suits_slot(directive, clause))
      continue;
    if (!device->slots &&
        !(device->slots = device->kind->allocate_heap(device, PINNED_HEAP, ALL_SLOTS_BYTES)))
      return;
    int slot = __builtin_ctzll(~device->used_slots);
    device->used_slots |= UINT64_C(1) << slot;
    queues_settle_host(device, clause->base, clause->bytes);
    clause->address =
        memcpy(device->slots + (ptrdiff_t)slot * SLOT_BYTES, clause->base, clause->bytes);
    clause->flags = GW_DEVICEPTR;
    clause->is_in_slot = true;
  }
}

void results_exit(GwDirective *directive) {
  Device *device = directive->device;
  for (int i = 0; i < directive->clauses.count; i++) {
    const Clause *clause = &directive->clauses.items[i];
    if (!clause->is_in_slot)
      continue;
    memcpy(clause->base, clause->address, clause->bytes);
    device->used_slots &= ~(UINT64_C(1) << (clause->address - device->slots) / SLOT_BYTES);
  }
}
