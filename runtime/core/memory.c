// Allocating, mapping and copying device memory outside any directive.
#include "core/memory.h"

#include "core/heap.h"
#include "core/present.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

void *memory_take(Device *device, size_t bytes, const char *name) {
  device_lock(device);
  Block *block = pool_try(device, NULL, (Request){.name = name, .bytes = bytes});
  if (block)
    block->is_users = true;
  device_unlock(device);
  return block ? block_data(block) : NULL;
}

void *memory_allocate(Device *device, size_t bytes) {
  if (!bytes)
    return NULL;
  return device->kind->shares_memory ? reallocarray(NULL, 1, bytes)
                                     : memory_take(device, bytes, NULL);
}

static void free_if_found(Device *device, void *slot) {
  void **address = (void **)slot;
  Block *block = pool_find(device, *address);
  if (block && block->is_users && block_data(block) == *address) {
    pool_give(device, block);
    *address = NULL;
  }
}

// The program may have changed devices since it allocated.
bool memory_give_back(void *address) {
  for_each_open_device(free_if_found, (void *)&address);
  return !address;
}

void memory_free(Device *device, void *address) {
  if (!address || memory_give_back(address))
    return;
  if (!device->kind->shares_memory)
    fail(acc_error_invalid_argument, "%p is not memory that the program allocated on a device",
         address);
  free(address);
}

static void require_addresses(const void *a, const void *b) {
  if (!a || !b)
    fail(acc_error_invalid_null_pointer, "an address is null");
}

bool memory_map(Device *device, const void *host, void *address, size_t bytes) {
  if (device->kind->shares_memory || !bytes)
    return true;
  require_addresses(host, address);
  device_lock(device);
  bool is_absent = !present_overlap(device, (uintptr_t)host, bytes);
  if (is_absent)
    present_borrow(device, host, address, bytes)->declared = 1;
  device_unlock(device);
  return is_absent;
}

bool memory_unmap(Device *device, const void *host) {
  if (device->kind->shares_memory)
    return true;
  device_lock(device);
  Mapping *mapping = present_find(device, host, 1);
  bool can_unmap =
      mapping && !mapping->block && mapping->host.start == (uintptr_t)host && !mapping->structured;
  if (can_unmap)
    present_remove(device, mapping);
  device_unlock(device);
  return can_unmap;
}

static void *translate(Device *device, const void *host, size_t bytes, bool exposes) {
  if (device->kind->shares_memory)
    return (void *)host;
  device_lock(device);
  Mapping *mapping = present_find(device, host, bytes);
  if (mapping && exposes)
    mapping->is_exposed = true;
  void *address = mapping ? device_address(mapping, host) : NULL;
  device_unlock(device);
  return !address && is_managed(host) ? (void *)host : address;
}

bool memory_is_present(Device *device, const void *host, size_t bytes) {
  return translate(device, host, bytes, false) != NULL;
}

void *memory_device_address(Device *device, const void *host) {
  return translate(device, host, 1, true);
}

void *memory_host_address(Device *device, const void *address) {
  if (device->kind->shares_memory || is_managed(address))
    return (void *)address;
  device_lock(device);
  void *host = present_host_address(device, address);
  device_unlock(device);
  return host;
}

void memory_copy(Device *device, Direction direction, void *to, const void *from, size_t bytes,
                 int64_t async) {
  async = queue_resolve(async);
  if (!bytes || to == from)
    return;
  require_addresses(to, from);
  if (device->kind->shares_memory) {
    memmove(to, from, bytes);
    return;
  }
  device_lock(device);
  Queue *queue = queue_get(device, async);
  queue_copy_bytes(queue, direction, to, from, bytes, NULL);
  queue_finish_if_sync(queue);
  device_unlock(device);
}

void memory_copy_between(Device *target, void *to, Device *source, const void *from, size_t bytes,
                         int64_t async) {
  if (target == source) {
    memory_copy(target, WITHIN_DEVICE, to, from, bytes, async);
    return;
  }
  queues_wait(source, async, NULL, acc_async_sync);
  queues_wait(target, async, NULL, acc_async_sync);
  size_t step = min_size(bytes, 64 * MIB);
  void *buffer = reallocate(NULL, step);
  for (size_t done = 0; done < bytes; done += step) {
    size_t part = min_size(step, bytes - done);
    memory_copy(source, TO_HOST, buffer, (const char *)from + done, part, acc_async_sync);
    memory_copy(target, TO_DEVICE, (char *)to + done, buffer, part, acc_async_sync);
  }
  free(buffer);
}
