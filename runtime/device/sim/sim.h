// The `sim` device: a stand-in GPU. device.c has its memory and queues, simt.c runs a kernel's
// threads, access.c checks where they read and write, and check.c adds GANGWAY_CHECK.
#ifndef GANGWAY_DEVICE_SIM_SIM_H
#define GANGWAY_DEVICE_SIM_SIM_H

#include "core/pool.h"

typedef struct Shadow Shadow;

// One allocation. Unlike the pool's block, it lasts until the queues are done with it.
typedef struct {
  Range range;
  Request request;
  Site site;
  Shadow *shadow; // only with GANGWAY_CHECK
} Region;

typedef struct {
  Ranges regions;
  size_t used_bytes;
} SimMemory;

// Returns the start of the memory, which the request's `skip` bytes precede the region in; or NULL.
void *region_create(Device *device, Request request, Site site);
void region_destroy(Device *device, void *start);
// The same for managed memory, which the host may have written. These take the lock.
void region_watch(Device *device, void *start, Request request);
void region_unwatch(Device *device, void *start);
Region *region_find(const Device *device, uintptr_t address, size_t bytes);
// Its name and where it was made.
Phrase region_phrase(const Region *region);

// What the running thread may touch. One kernel runs at a time in the whole process.
typedef struct {
  Device *device;
  const Launch *launch;
  Range stack, shared;
  int block, thread;
  int warp_size;
  Region *checked_shared; // all shared memory, if races there are looked for
} Running;
extern Running running;

static inline bool is_hand_written(const Launch *launch) {
  return launch->extents.grid[0] != 0;
}

void simt_run(Device *device, const Launch *launch);
// Forgets the ranges that accesses were found to lie in.
void access_reset(void);
// An error at "file:line", or at the kernel if that is NULL.
_Noreturn void fail_in_kernel(const char *where, const char *message);

typedef enum { LOAD, STORE, ATOMIC } AccessKind;

extern bool is_checking;
void check_create(Region *region);
void check_destroy(Region *region);
// The runtime wrote those bytes; `host` is where from, or where to, if it was a copy with the host.
void check_transfer(Region *region, const char *address, size_t bytes, const void *host,
                    bool is_read);
void check_access(Region *region, const char *address, size_t bytes, AccessKind kind,
                  const char *where);
void check_begin_kernel(void);
// Forgets the values in `checked_shared`.
void check_begin_block(void);
void check_end_kernel(void);
// What threads have done so far is now visible to the whole block, to that thread within its warp,
// or to the running thread from anywhere.
void check_barrier(void);
void check_warp_barrier(int thread);
void check_fence(void);

#endif
