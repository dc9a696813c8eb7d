// A device's memory. Freed blocks are kept for reuse, since the driver's allocator is slow and
// waits for the whole device.
#ifndef GANGWAY_CORE_POOL_H
#define GANGWAY_CORE_POOL_H

#include "core/device.h"

typedef struct Mapping Mapping;

// Who asks for memory.
typedef struct {
  const char *name;
  const void *host; // the data that it will mirror, or NULL
  size_t bytes;
  size_t skip;     // unused bytes in front, which align a section's base
  bool is_scratch; // threads of a kernel communicate through it
} Request;

struct Block {
  Range range; // its addresses while live; its capacity, as `start`, while idle
  char *address;
  size_t capacity;
  Request request;
  Site site;
  Mapping *mapping;
  bool is_users; // from acc_malloc
  uint64_t freed_at;
};

static inline char *block_data(const Block *block) {
  return block->address + block->request.skip;
}

// The block is ready for work on `queue`, or for any work if that is NULL. pool_try() returns NULL
// where pool_take() fails.
Block *pool_try(Device *device, const Queue *queue, Request request);
Block *pool_take(Device *device, const Queue *queue, Request request);
// Work that is already queued may go on using the block.
void pool_give(Device *device, Block *block);
// The live block that holds the address, or NULL.
Block *pool_find(const Device *device, const void *address);
// Looks for retired blocks that no work uses any more.
void pool_reclaim(Device *device);
// What the program can still get, given what the driver says is free.
size_t pool_free_bytes(Device *device, size_t driver_free);
// Returns the idle blocks to the driver.
void pool_trim(Device *device);
// Returns the live ones too. No queue may be busy.
void pool_clear(Device *device);

#endif
