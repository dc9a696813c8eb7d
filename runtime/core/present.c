// Mappings and attachments. Reference counting is in clauses.c.
#include "core/present.h"

#include "core/adjoining.h"
#include "core/events.h"
#include "core/image.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Range pointer;
  int64_t count;
  size_t bytes;
  char value[]; // what the device's copy was last given
} Attachment;

// A section's base is aligned as a whole array would be, except that no access which is aligned on
// the host may be misaligned on the device.
size_t alignment_skip(const void *base, uintptr_t start) {
  enum { BASE_ALIGNMENT = 256, WIDEST_ACCESS = 16 };
  return (start - (uintptr_t)base + (uintptr_t)base % WIDEST_ACCESS) % BASE_ALIGNMENT;
}

// ---- The bytes of one mapping

Span mapping_next_run(const Mapping *mapping, uintptr_t start, uintptr_t end) {
  Span run = {mapping->host.start, range_end(&mapping->host)};
  for (int i = 0; i < mapping->shapes.count; i++) {
    Span own = shape_next_run(&mapping->shapes.items[i], start);
    if (i == 0 || own.start < run.start)
      run = own;
  }
  return (Span){max_size(run.start, start), min_size(run.end, end)};
}

bool mapping_touches(const Mapping *mapping, uintptr_t start, size_t bytes) {
  Span run = mapping_next_run(mapping, start, start + bytes);
  return run.start < run.end;
}

bool mapping_meets(const Mapping *mapping, const Shape *shape) {
  for (Span run = shape_next_run(shape, mapping->host.start); run.start < range_end(&mapping->host);
       run = shape_next_run(shape, run.end))
    if (mapping_touches(mapping, run.start, run.end - run.start))
      return true;
  return false;
}

bool mapping_contains(const Mapping *mapping, const Shape *shape) {
  for (int i = 0; i < mapping->shapes.count; i++)
    if (shapes_equal(&mapping->shapes.items[i], shape))
      return true;
  for (Span run = shape_next_run(shape, 0); run.start != UINTPTR_MAX;
       run = shape_next_run(shape, run.end)) {
    size_t missing = run.end - run.start;
    FOR_EACH_RUN (held, mapping, run.start, run.end)
      missing -= held.end - held.start;
    if (missing)
      return false;
  }
  return true;
}

// ---- Looking up

// The spans of the mappings in one layer do not overlap. Most programs need only the first.
static int layer_count(const Device *device) {
  return 1 + device->interleaved.count;
}

static Ranges *layer_at(const Device *device, int index) {
  return index ? &device->interleaved.items[index - 1] : (Ranges *)&device->mappings;
}

static Mapping *earlier(Mapping *a, Mapping *b) {
  return !b || (a && a->host.start < b->host.start) ? a : b;
}

// The first mapping with a byte in the range, of those that begin at `from` or later.
static Mapping *first_touching(const Device *device, uintptr_t from, uintptr_t start,
                               size_t bytes) {
  Mapping *first = NULL;
  for (int i = 0; i < layer_count(device); i++) {
    const Ranges *layer = layer_at(device, i);
    Mapping *mapping = (Mapping *)(from > start ? ranges_ceiling(layer, from)
                                                : ranges_overlap(layer, start, bytes));
    for (; mapping && mapping->host.start < start + bytes;
         mapping = (Mapping *)ranges_next(layer, &mapping->host))
      if (mapping->host.start >= from && mapping_touches(mapping, start, bytes)) {
        first = earlier(first, mapping);
        break;
      }
  }
  return first;
}

Mapping *present_overlap(const Device *device, uintptr_t start, size_t bytes) {
  if (layer_count(device) == 1) {
    Mapping *mapping = (Mapping *)ranges_overlap(&device->mappings, start, bytes);
    if (!mapping || !mapping->shapes.count)
      return mapping;
  }
  return first_touching(device, 0, start, min_size(bytes, UINTPTR_MAX - start));
}

Mapping *present_next_overlap(const Device *device, const Mapping *mapping, uintptr_t start,
                              size_t bytes) {
  if (layer_count(device) == 1 && range_end(&mapping->host) >= start + bytes)
    return NULL;
  return first_touching(device, mapping->host.start + 1, start, bytes);
}

Mapping *present_find(const Device *device, const void *host, size_t bytes) {
  Mapping *mapping = present_overlap(device, (uintptr_t)host, 1);
  return mapping && mapping_covers(mapping, (uintptr_t)host, bytes) ? mapping : NULL;
}

const Lead *present_next_lead(const Device *device, const void *pointer, const Lead *previous) {
  const Range *next = previous ? ranges_next(&device->bases, &previous->key)
                               : ranges_ceiling(&device->bases, (uintptr_t)pointer);
  return next && next->start == (uintptr_t)pointer ? (const Lead *)next : NULL;
}

// A pointer into a gap, or OpenMP's "extended address range" between a base and its section.
static Mapping *find_around(const Device *device, uintptr_t address) {
  for (int i = 0; i < layer_count(device); i++) {
    Range *span = ranges_overlap(layer_at(device, i), address, 1);
    if (span)
      return (Mapping *)span;
  }
  const Lead *lead = (const Lead *)ranges_floor(&device->bases, address);
  return lead && lead->mapping->is_openmp && address < lead->mapping->host.start ? lead->mapping
                                                                                 : NULL;
}

Mapping *present_find_pointer(const Device *device, const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  Mapping *mapping = present_overlap(device, address, 1);
  if (mapping && mapping->host.start == address)
    return mapping;
  const Lead *lead = present_next_lead(device, pointer, NULL);
  if (lead)
    return lead->mapping;
  if (!mapping)
    mapping = find_around(device, address);
  return mapping ? mapping : present_overlap(device, address - 1, 1);
}

void *present_host_address(const Device *device, const void *address) {
  const Block *block = pool_find(device, address);
  if (block && !block->is_users)
    return block->mapping ? (void *)((uintptr_t)address - (uintptr_t)block->mapping->offset) : NULL;
  // Only acc_map_data leads here, and it is rare enough for a search.
  FOR_EACH_MAPPING (mapping, device, 0, device->borrowed ? SIZE_MAX : 0) {
    uintptr_t host = (uintptr_t)address - (uintptr_t)mapping->offset;
    if (mapping_covers(mapping, host, 1))
      return (void *)host;
  }
  return NULL;
}

void fail_partly_present(const Mapping *mapping, const char *name, uintptr_t start, size_t bytes) {
  fail(acc_error_partly_present,
       "%s is partially present on the device\n"
       "  wanted:  %zu bytes at [%p, %p), by %s\n"
       "  present: %zu bytes at [%p, %p), as %s since %s",
       variable_phrase(name).text, bytes, (void *)start, (void *)(start + bytes),
       site_phrase(here).text, mapping->host.size, (void *)mapping->host.start,
       (void *)range_end(&mapping->host), variable_phrase(mapping->name).text,
       site_phrase(mapping->site).text);
}

// ---- Adding and removing

static void emit_mapping(acc_event_t event, const Device *device, const Mapping *mapping) {
  const void *host = (const void *)mapping->host.start;
  acc_event_info info =
      data_event(mapping->name, mapping->host.size, host, device_address(mapping, host));
  emit_with(event, device, NULL, &info);
}

static void add_lead(Device *device, Mapping *mapping, Lead *lead) {
  if (!lead->key.start || mapping_touches(mapping, lead->key.start, 1))
    return;
  lead->key.size = 1;
  lead->mapping = mapping;
  ranges_insert(&device->bases, &lead->key);
}

static Mapping *add_mapping(Device *device, const Mapping *model, intptr_t offset) {
  Mapping *mapping = duplicate(model, sizeof *model);
  mapping->offset = offset;
  mapping->site = here;
  mapping->sibling = mapping;
  while (mapping->layer < layer_count(device) &&
         ranges_overlap(layer_at(device, mapping->layer), mapping->host.start, mapping->host.size))
    mapping->layer++;
  if (mapping->layer == layer_count(device))
    list_push(&device->interleaved, (Ranges){0});
  ranges_insert(layer_at(device, mapping->layer), &mapping->host);
  add_lead(device, mapping, &mapping->base);
  if (mapping->origin.key.start != mapping->base.key.start)
    add_lead(device, mapping, &mapping->origin);
  emit_mapping(acc_ev_create, device, mapping);
  return mapping;
}

static intptr_t distance(const void *from, const void *to) {
  return (intptr_t)((uintptr_t)to - (uintptr_t)from);
}

Mapping *present_create(Device *device, const Mapping *model, Block *block) {
  Mapping *mapping = add_mapping(device, model, distance(block->request.host, block_data(block)));
  mapping->block = block;
  if (block->mapping) {
    mapping->sibling = block->mapping->sibling;
    block->mapping->sibling = mapping;
  }
  block->mapping = mapping;
  return mapping;
}

Mapping *present_borrow(Device *device, const void *host, void *address, size_t bytes) {
  device->borrowed++;
  Mapping model = {.host = {.start = (uintptr_t)host, .size = bytes}, .is_exposed = true};
  return add_mapping(device, &model, distance(host, address));
}

static void leave_block(Device *device, Mapping *mapping) {
  Mapping *before = mapping;
  while (before->sibling != mapping)
    before = before->sibling;
  before->sibling = mapping->sibling;
  mapping->block->mapping = before;
  if (before == mapping)
    pool_give(device, mapping->block);
}

static void forget_attachment(Mapping *mapping, Range *attachment) {
  ranges_remove(&mapping->attachments, attachment);
  free(attachment);
}

void present_remove(Device *device, Mapping *mapping) {
  emit_mapping(acc_ev_delete, device, mapping);
  while (mapping->attachments.root)
    forget_attachment(mapping, mapping->attachments.root);
  ranges_remove(layer_at(device, mapping->layer), &mapping->host);
  while (device->interleaved.count && !layer_at(device, device->interleaved.count)->root)
    device->interleaved.count--;
  if (mapping->base.key.size)
    ranges_remove(&device->bases, &mapping->base.key);
  if (mapping->origin.key.size)
    ranges_remove(&device->bases, &mapping->origin.key);
  if (mapping->block)
    leave_block(device, mapping);
  else
    device->borrowed--;
  free(mapping->shapes.items);
  free(mapping);
}

void present_drop_dynamic(Device *device, uintptr_t start, size_t bytes) {
  for (Mapping *mapping = present_overlap(device, start, bytes), *next; mapping; mapping = next) {
    next = present_next_overlap(device, mapping, start, bytes);
    mapping->dynamic = 0;
    if (!mapping_is_held(mapping))
      present_remove(device, mapping);
  }
}

// ---- Copies and attachments

static void copy_plain(Queue *queue, const Mapping *mapping, Copy copy, const char *name,
                       uintptr_t start) {
  char *host = (char *)start, *device = device_address(mapping, host);
  copy.to = copy.direction == TO_HOST ? host : device;
  copy.from = copy.direction == TO_HOST ? device : host;
  queue_copy(queue, copy, name);
}

static void copy_around_pointers(Queue *queue, const Mapping *mapping, Direction direction,
                                 const char *name, uintptr_t start, uintptr_t end) {
  while (start < end) {
    const Range *pointer = ranges_overlap(&mapping->attachments, start, end - start);
    size_t bytes = (pointer ? max_size(pointer->start, start) : end) - start;
    copy_plain(queue, mapping, (Copy){direction, NULL, NULL, bytes, 1, bytes}, name, start);
    start = pointer ? range_end(pointer) : end;
  }
}

void mapping_copy(Queue *queue, const Mapping *mapping, Direction direction, const char *name,
                  uintptr_t start, size_t bytes, size_t rows, size_t pitch) {
  // A constant in a `copy` clause cannot have changed, and writing it would crash.
  if (direction == TO_HOST && is_read_only(start, NULL))
    return;
  Copy copy = {direction, NULL, NULL, bytes, rows, pitch};
  if (!ranges_overlap(&mapping->attachments, start, copy_span(&copy)))
    copy_plain(queue, mapping, copy, name, start);
  else
    for (size_t row = 0; row < rows; row++, start += pitch)
      copy_around_pointers(queue, mapping, direction, name, start, start + bytes);
}

static Attachment *find_attachment(const Mapping *parent, void *const *pointer) {
  return (Attachment *)ranges_overlap(&parent->attachments, (uintptr_t)pointer, sizeof(void *));
}

bool attach(Queue *queue, void *const *pointer, size_t bytes, Mapping *target) {
  Mapping *parent = present_find(queue->device, (const void *)pointer, sizeof(void *));
  if (!parent)
    return false;
  if (!target && *pointer)
    target = present_find_pointer(queue->device, *pointer);
  if (!target && *pointer && bytes == sizeof(void *))
    return false;

  bytes = min_size(bytes, range_end(&parent->host) - (uintptr_t)pointer);
  Attachment *fresh = allocate(sizeof *fresh + bytes), *old = find_attachment(parent, pointer);
  *fresh = (Attachment){{.start = (uintptr_t)pointer, .size = sizeof(void *)}, 1, bytes};
  void *value = target ? device_address(target, *pointer) : *pointer;
  memcpy(fresh->value, (const void *)pointer, bytes);
  memcpy(fresh->value, (const void *)&value, sizeof value);

  bool is_same = old && old->bytes >= bytes && !memcmp(old->value, fresh->value, bytes);
  if (!is_same)
    upload_pointer(queue, parent, pointer, fresh->value, bytes);
  if (old && !memcmp(old->value, fresh->value, sizeof value))
    fresh->count += old->count;
  if (old)
    forget_attachment(parent, &old->pointer);
  // A pointer that leads to nothing present is an ordinary value again.
  if (!target) {
    free(fresh);
    return false;
  }
  target->is_exposed = true;
  ranges_insert(&parent->attachments, &fresh->pointer);
  return true;
}

void detach(Queue *queue, void *const *pointer, bool finalize) {
  Mapping *parent = present_find(queue->device, (const void *)pointer, sizeof(void *));
  // In a parent that is about to go, the attachment only has to protect the host's pointer.
  Attachment *attachment =
      parent && mapping_is_held(parent) ? find_attachment(parent, pointer) : NULL;
  if (!attachment || (--attachment->count && !finalize))
    return;
  forget_attachment(parent, &attachment->pointer);
  queue_copy_bytes(queue, TO_DEVICE, device_address(parent, (const void *)pointer),
                   (const void *)pointer, sizeof(void *), parent->name);
}
