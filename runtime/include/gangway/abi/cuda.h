// What code compiled from CUDA Fortran calls. Descriptors are Flang's.
#ifndef GANGWAY_ABI_CUDA_H
#define GANGWAY_ABI_CUDA_H

#include "image.h"

#include <stddef.h>

// Also the numbers of their allocators in a descriptor.
typedef enum { GW_HOST_MEMORY, GW_PINNED_MEMORY, GW_DEVICE_MEMORY, GW_MANAGED_MEMORY } GwMemory;

// ---- On the host

// Where the calls that follow stand in the source.
void __gw_cuda_at(const char *file, int32_t line);

// Launches the kernel as the last unused chevrons said. `params` and `sizes` are as in a GwLaunch.
// A parameter with a name is an address, which is translated if its data is present.
void __gw_cuda_launch(GwKernel *kernel, void **params, const uint16_t *sizes,
                      const char *const *names);

// A kernel's host procedure begins with this, and returns at once if it is true: the call then came
// from the runtime, with no arguments.
int32_t __gw_cuda_answer(GwKernel *kernel);

// NULL if there is not enough.
void *__gw_cuda_allocate(size_t bytes, GwMemory memory, const char *name);
// False if the address is not from there.
_Bool __gw_cuda_release(void *address);
// A local variable's memory, in place of `old`, which may be NULL.
void *__gw_cuda_local(void *old, size_t bytes, GwMemory memory, const char *name);
// The memory for which a static variable stands, on the current device.
void *__gw_cuda_static(void *host, size_t bytes, GwMemory memory, const char *name);
GwMemory __gw_cuda_memory_of(const void *address);

// Between any kinds of memory. The source has the target's shape, or is a scalar.
void __gw_cuda_assign(const void *target, const void *source);
// Waits for the current device, if it has work.
void __gw_cuda_settle(void);

// ---- In kernels. Each target supplies these; an axis is 0, 1 or 2, and a warp has 32 threads.

int32_t __gw_thread_index(int32_t axis) __attribute__((const));
int32_t __gw_block_index(int32_t axis) __attribute__((const));
int32_t __gw_block_extent(int32_t axis) __attribute__((const));
int32_t __gw_grid_extent(int32_t axis) __attribute__((const));
int32_t __gw_warp_lane(void) __attribute__((const));
// These two are for barriers that all threads reach by the same path.
void __gw_cuda_syncthreads(void);
int32_t __gw_barrier_count(int32_t vote);
uint32_t __gw_ballot(uint32_t mask, int32_t vote);
uint32_t __gw_cuda_activemask(void);
void __gw_cuda_threadfence_block(void);
void __gw_cuda_threadfence_system(void);
int64_t __gw_cuda_clock64(void);

#endif
