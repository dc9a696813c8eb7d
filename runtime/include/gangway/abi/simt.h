// What kernels call. The first group are the ops of src/dialect/simt/ops.def, which each target
// supplies.
#ifndef GANGWAY_ABI_SIMT_H
#define GANGWAY_ABI_SIMT_H

#include <stdint.h>

int32_t __gw_lane(void);
int32_t __gw_lanes(void);
int32_t __gw_row(void);
int32_t __gw_rows(void);
int32_t __gw_block(void);
int32_t __gw_blocks(void);
int32_t __gw_warp_size(void);
void __gw_barrier(void);
int32_t __gw_barrier_any(int32_t vote);
void __gw_warp_barrier(uint64_t mask);
int32_t __gw_shuffle(uint64_t mask, int32_t value, int32_t from);
void *__gw_shared(void);
void __gw_fence(void);

// The common device library supplies this one.
enum { GW_EXCHANGE_BYTES = 1024 };
void *__gw_exchange(void);
// Each target's library supplies this malloc, which waits for room and never returns NULL.
void *__gw_heap_wait(uint64_t bytes);

// Each target's library supplies these too. The first gives the device's copy of a function, or
// NULL. The second gives a readable copy of the host's constants, and any other address unchanged.
void *__gw_find_function(const void *host);
const void *__gw_host_constant(const void *host);
void *__gw_sim_function(const void *host);

// Called before each access that is not plainly to the function's own allocas, to a constant or to
// a slot. `where` is "file:line", or NULL.
void __gw_sim_load(const void *address, uint64_t bytes, const char *where);
void __gw_sim_store(const void *address, uint64_t bytes, const char *where);
void __gw_sim_atomic(const void *address, uint64_t bytes, const char *where);
// Called before each access by which a thread may be waiting for another.
void __gw_sim_poll(void);
// The running block's copy of a variable that the device library marks GW_SHARED.
void *__gw_sim_block_variable(const char *name, uint64_t bytes);
// In place of malloc and free.
void *__gw_sim_malloc(uint64_t bytes);
void __gw_sim_free(void *address);

#endif
