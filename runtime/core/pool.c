// A block is live, retired or idle. A freed block stays retired until all the work queued before it
// was freed is over, so a queue never sees memory that another still uses.
#include "core/pool.h"

#include "core/events.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
  GRANULE = 512,
  RETIRED_SEARCH = 16,
  MAX_RETIRED = 1024,
  RETIRED_SHARE = 8, // of the device's memory
  IDLE_SHARE = 4,
};

static bool fits(const Block *block, size_t capacity) {
  return block->capacity >= capacity && block->capacity - capacity <= capacity / 8;
}

static void emit_block(acc_event_t event, const Device *device, const Block *block) {
  acc_event_info info =
      data_event(block->request.name, block->capacity, block->request.host, block->address);
  emit_with(event, device, NULL, &info);
}

static void release(Device *device, Block *block) {
  emit_block(acc_ev_free, device, block);
  device->kind->release(device, block->address);
  free(block);
}

static Block *leave_idle(Pool *pool, Range *range) {
  Block *block = (Block *)range;
  ranges_remove(&pool->idle, range);
  pool->idle_bytes -= block->capacity;
  return block;
}

static void trim_to(Device *device, size_t bytes) {
  Pool *pool = &device->pool;
  while (pool->idle_bytes > bytes)
    release(device, leave_idle(pool, ranges_floor(&pool->idle, UINTPTR_MAX)));
}

void pool_trim(Device *device) {
  trim_to(device, 0);
}

static void make_idle(Device *device, Block *block) {
  if (!device->kind->reuses_memory) {
    release(device, block);
    return;
  }
  block->range.start = block->capacity;
  block->request = (Request){0};
  ranges_insert(&device->pool.idle, &block->range);
  device->pool.idle_bytes += block->capacity;
  trim_to(device, device->memory / IDLE_SHARE);
}

static Block *leave_retired(Pool *pool, int index) {
  Block **slot = &pool->retired.items[index], *block = *slot;
  pool->retired_bytes -= block->capacity;
  pool->retired.count--;
  memmove((void *)slot, (void *)(slot + 1),
          (size_t)(pool->retired.count - index) * sizeof(Block *));
  return block;
}

void pool_reclaim(Device *device) {
  Pool *pool = &device->pool;
  if (!pool->retired.count)
    return;
  uint64_t oldest = queues_oldest_work(device, NULL);
  int kept = 0;
  for (int i = 0; i < pool->retired.count; i++) {
    Block *block = pool->retired.items[i];
    if (block->freed_at >= oldest) {
      pool->retired.items[kept++] = block;
      continue;
    }
    pool->retired_bytes -= block->capacity;
    make_idle(device, block);
  }
  pool->retired.count = kept;
}

// A queue may reuse a retired block if only its own work can still touch it.
static Block *reuse(Device *device, const Queue *queue, size_t capacity) {
  Pool *pool = &device->pool;
  Range *idle = ranges_ceiling(&pool->idle, capacity);
  if (idle && fits((Block *)idle, capacity))
    return leave_idle(pool, idle);
  uint64_t oldest = queues_oldest_work(device, queue);
  for (int i = pool->retired.count - 1; i >= 0 && i >= pool->retired.count - RETIRED_SEARCH; i--)
    if (pool->retired.items[i]->freed_at < oldest && fits(pool->retired.items[i], capacity))
      return leave_retired(pool, i);
  return NULL;
}

static Block *allocate_block(Device *device, Request request, size_t capacity) {
  Block *block = allocate(sizeof *block);
  *block = (Block){.capacity = capacity, .request = request, .site = here};
  block->address = device->kind->allocate(device, block);
  if (!block->address) {
    queues_drain(device);
    pool_trim(device);
    block->address = device->kind->allocate(device, block);
  }
  if (!block->address) {
    free(block);
    return NULL;
  }
  emit_block(acc_ev_alloc, device, block);
  return block;
}

Block *pool_try(Device *device, const Queue *queue, Request request) {
  Pool *pool = &device->pool;
  if (request.bytes > device->memory)
    return NULL;
  size_t capacity = round_up(request.skip + request.bytes, GRANULE);
  Block *block = device->kind->reuses_memory ? reuse(device, queue, capacity) : NULL;
  if (!block) {
    if (pool->retired.count > MAX_RETIRED || pool->retired_bytes > device->memory / RETIRED_SHARE)
      queues_drain(device);
    block = allocate_block(device, request, capacity);
  }
  if (!block)
    return NULL;
  *block = (Block){
      .address = block->address, .capacity = block->capacity, .request = request, .site = here};
  block->range = (Range){.start = (uintptr_t)block_data(block), .size = request.bytes};
  ranges_insert(&pool->live, &block->range);
  pool->live_bytes += request.bytes;
  return block;
}

Block *pool_take(Device *device, const Queue *queue, Request request) {
  Block *block = pool_try(device, queue, request);
  if (!block)
    fail(acc_error_out_of_memory,
         "out of memory on %s device %d: %s needs %zu bytes; the program holds %zu of %zu",
         device->kind->name, device->number, variable_phrase(request.name).text, request.bytes,
         device->pool.live_bytes, device->memory);
  return block;
}

void pool_give(Device *device, Block *block) {
  Pool *pool = &device->pool;
  ranges_remove(&pool->live, &block->range);
  pool->live_bytes -= block->request.bytes;
  // A library may still be using what `host_data` gave it.
  if (block->mapping || block->is_users)
    queues_note_foreign_work(device);
  if (!device->busy_queues.count) {
    make_idle(device, block);
    return;
  }
  block->freed_at = device->clock;
  pool->retired_bytes += block->capacity;
  list_push(&pool->retired, block);
}

void pool_clear(Device *device) {
  while (device->pool.live.root)
    pool_give(device, (Block *)device->pool.live.root);
  pool_trim(device);
}

Block *pool_find(const Device *device, const void *address) {
  return (Block *)ranges_overlap(&device->pool.live, (uintptr_t)address, 1);
}

// The driver counts in large pages. Ignoring its small changes makes the answer follow the
// program's own allocations to the byte.
size_t pool_free_bytes(Device *device, size_t driver_free) {
  Pool *pool = &device->pool;
  size_t accounted = driver_free + pool->idle_bytes + pool->retired_bytes + pool->live_bytes;
  size_t others = device->memory - min_size(accounted, device->memory);
  if (max_size(others, pool->others_bytes) - min_size(others, pool->others_bytes) > 32 * MIB)
    pool->others_bytes = others;
  return device->memory - min_size(pool->others_bytes + pool->live_bytes, device->memory);
}
