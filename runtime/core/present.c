// Mappings and attachments. Reference counting is in clauses.c.
#include "core/present.h"

#include "core/events.h"
#include "core/image.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

// A section's base gets this alignment on the device, as a whole array would.
enum { BASE_ALIGNMENT = 256 };

typedef struct {
  Range pointer;
  int64_t count;
  size_t bytes;
  char value[]; // what the device's copy was last given
} Attachment;

Mapping *present_overlap(const Device *device, uintptr_t start, size_t bytes) {
  return (Mapping *)ranges_overlap(&device->mappings, start, bytes);
}

Mapping *present_next(const Device *device, const Mapping *mapping, uintptr_t end) {
  uintptr_t start = range_end(&mapping->host);
  return start < end ? present_overlap(device, start, end - start) : NULL;
}

Mapping *present_find(const Device *device, const void *host, size_t bytes) {
  Mapping *mapping = (Mapping *)ranges_floor(&device->mappings, (uintptr_t)host);
  return mapping && mapping_covers(mapping, (uintptr_t)host, max_size(bytes, 1)) ? mapping : NULL;
}

Mapping *present_find_pointer(const Device *device, const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  Mapping *before = (Mapping *)ranges_floor(&device->mappings, address);
  if (before && before->host.start == address)
    return before;
  Range *base = ranges_floor(&device->bases, address);
  Mapping *section = base ? (Mapping *)((char *)base - offsetof(Mapping, base)) : NULL;
  if (section && base->start == address)
    return section;
  if (before && address < range_end(&before->host))
    return before;
  if (section && address < section->host.start)
    return section;
  return before && address == range_end(&before->host) ? before : NULL;
}

void *present_host_address(const Device *device, const void *address) {
  const Block *block = pool_find(device, address);
  if (block && !block->is_users)
    return block->mapping ? (void *)((uintptr_t)address - (uintptr_t)block->mapping->offset) : NULL;
  // Only acc_map_data leads here, and it is rare enough for a search.
  for (Mapping *mapping = present_overlap(device, 0, SIZE_MAX); mapping && device->borrowed;
       mapping = present_next(device, mapping, UINTPTR_MAX)) {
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

static void emit_mapping(acc_event_t event, const Device *device, const Mapping *mapping) {
  const void *host = (const void *)mapping->host.start;
  acc_event_info info =
      data_event(mapping->name, mapping->host.size, host, device_address(mapping, host));
  emit_with(event, device, NULL, &info);
}

static Mapping *add_mapping(Device *device, const char *name, uintptr_t start, size_t bytes,
                            const void *address) {
  Mapping *mapping = allocate(sizeof *mapping);
  *mapping = (Mapping){.host = {.start = start, .size = bytes},
                       .offset = (intptr_t)((uintptr_t)address - start),
                       .name = name,
                       .site = here};
  ranges_insert(&device->mappings, &mapping->host);
  emit_mapping(acc_ev_create, device, mapping);
  return mapping;
}

Mapping *present_create(Device *device, const Queue *queue, const char *name, const void *base,
                        uintptr_t start, size_t bytes) {
  Block *block = pool_take(device, queue,
                           (Request){.name = name,
                                     .host = (const void *)start,
                                     .bytes = bytes,
                                     .skip = (start - (uintptr_t)base) % BASE_ALIGNMENT});
  Mapping *mapping = add_mapping(device, name, start, bytes, block_data(block));
  mapping->block = block;
  block->mapping = mapping;
  if (!mapping_covers(mapping, (uintptr_t)base, 1)) {
    mapping->base = (Range){.start = (uintptr_t)base, .size = 1};
    ranges_insert(&device->bases, &mapping->base);
  }
  return mapping;
}

Mapping *present_borrow(Device *device, const void *host, void *address, size_t bytes) {
  device->borrowed++;
  return add_mapping(device, NULL, (uintptr_t)host, bytes, address);
}

static void forget_attachment(Mapping *mapping, Range *attachment) {
  ranges_remove(&mapping->attachments, attachment);
  free(attachment);
}

void present_remove(Device *device, Mapping *mapping) {
  emit_mapping(acc_ev_delete, device, mapping);
  while (mapping->attachments.root)
    forget_attachment(mapping, mapping->attachments.root);
  ranges_remove(&device->mappings, &mapping->host);
  if (mapping->base.size)
    ranges_remove(&device->bases, &mapping->base);
  if (mapping->block)
    pool_give(device, mapping->block);
  else
    device->borrowed--;
  free(mapping);
}

void present_drop_dynamic(Device *device, uintptr_t start, size_t bytes) {
  for (Mapping *mapping = present_overlap(device, start, bytes), *next; mapping; mapping = next) {
    next = present_next(device, mapping, start + bytes);
    mapping->dynamic = 0;
    if (!mapping_is_held(mapping))
      present_remove(device, mapping);
  }
}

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

bool attach(Queue *queue, void *const *pointer, size_t bytes, const Mapping *target) {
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
    queue_copy_bytes(queue, TO_DEVICE, device_address(parent, (const void *)pointer), fresh->value,
                     bytes, parent->name);
  if (old && !memcmp(old->value, fresh->value, sizeof value))
    fresh->count += old->count;
  if (old)
    forget_attachment(parent, &old->pointer);
  // A pointer that leads to nothing present is an ordinary value again.
  if (!target) {
    free(fresh);
    return false;
  }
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
