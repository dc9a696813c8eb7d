// Allocatables and pointers in CUDA's kinds of memory. A descriptor has the number of its
// allocator, so Flang's library frees them rightly wherever their life ends. Each program or shared
// library has its own copy of that library, and so of this file.
#include "fortran/arguments.h"
#include "gangway/abi/cuda.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  void *(*allocate)(size_t bytes, int64_t *stream);
  void (*release)(void *address);
} Allocator;

extern char registry[] __asm__("_ZN7Fortran7runtime17allocatorRegistryE");
void add_allocator(void *registry, int number, Allocator allocator) __asm__(
    "_ZN7Fortran7runtime17AllocatorRegistry8RegisterEiNS0_11Allocator_tE");
int _FortranAAllocatableAllocate(CFI_cdesc_t *array, int64_t *stream, bool has_stat,
                                 const void *message, const char *file, int line, void *copier);
int _FortranAAllocatableDeallocate(CFI_cdesc_t *array, bool has_stat, const void *message,
                                   const char *file, int line);
void *_FortranAioBeginFlush(int unit, const char *file, int line);
int _FortranAioEndIoStatement(void *statement);

static _Thread_local const char *next_name;

#define ALLOCATOR(name, memory)                                                                    \
  static void *name(size_t bytes, int64_t *stream) {                                               \
    (void)stream;                                                                                  \
    return __gw_cuda_allocate(bytes, memory, next_name);                                           \
  }
ALLOCATOR(allocate_pinned, GW_PINNED_MEMORY)
ALLOCATOR(allocate_device, GW_DEVICE_MEMORY)
ALLOCATOR(allocate_managed, GW_MANAGED_MEMORY)

static void release(void *address) {
  __gw_cuda_release(address);
}

__attribute__((constructor(GW_REGISTER_PRIORITY))) static void add_allocators(void) {
  add_allocator(registry, GW_PINNED_MEMORY, (Allocator){allocate_pinned, release});
  add_allocator(registry, GW_DEVICE_MEMORY, (Allocator){allocate_device, release});
  add_allocator(registry, GW_MANAGED_MEMORY, (Allocator){allocate_managed, release});
}

static void set_allocator(CFI_cdesc_t *array, GwMemory memory) {
  array->extra = (unsigned char)((array->extra & ~ALLOCATOR_BITS) | memory << ALLOCATOR_SHIFT);
}

// An allocatable that has memory keeps the allocator that gave it.
void __gw_cuda_choose_allocator(CFI_cdesc_t *array, GwMemory memory, const char *name) {
  next_name = name;
  if (!array->base_addr || array->attribute == CFI_attribute_pointer)
    set_allocator(array, memory);
}

// The array has just been allocated on the host, unless `status` says otherwise.
void __gw_cuda_move_to_device(CFI_cdesc_t *array, int32_t status) {
  size_t bytes = array->elem_len;
  if (status)
    return;
  for (int k = 0; k < array->rank; k++)
    bytes *= (size_t)array->dim[k].extent;
  CFI_CDESC_T(CFI_MAX_RANK) host;
  memcpy(&host, array, sizeof *array + array->rank * sizeof(CFI_dim_t));
  array->base_addr = __gw_cuda_local(NULL, bytes, GW_DEVICE_MEMORY, next_name);
  set_allocator(array, GW_DEVICE_MEMORY);
  __gw_cuda_assign(array, &host);
  free(host.base_addr);
}

// Fills in the strides, and takes memory with no default values.
static int allocate_plainly(CFI_cdesc_t *array, bool has_stat) {
  unsigned char addendum = array->extra & HAS_ADDENDUM;
  array->extra ^= addendum;
  int status = _FortranAAllocatableAllocate(array, NULL, has_stat, NULL, NULL, 0, NULL);
  array->extra ^= addendum;
  return status;
}

// Assigns to a whole allocatable. The source may be a part of it, so the old memory goes last.
void __gw_cuda_assign_whole(CFI_cdesc_t *array, const CFI_cdesc_t *source) {
  void *old = array->base_addr;
  bool fits = old != NULL;
  for (int k = 0; k < source->rank; k++)
    fits &= array->dim[k].extent == source->dim[k].extent;
  CFI_CDESC_T(CFI_MAX_RANK) kept;
  memcpy(&kept, source, sizeof *source + source->rank * sizeof(CFI_dim_t));
  if (!fits && array->rank == source->rank) {
    array->base_addr = NULL;
    memmove(array->dim, source->dim, source->rank * sizeof(CFI_dim_t));
    allocate_plainly(array, false);
  }
  __gw_cuda_assign(array, &kept);
  if (old != array->base_addr)
    (array->extra & ALLOCATOR_BITS ? release : free)(old);
}

// ---- cudaMalloc and cudaFree

enum { SUCCESS, INVALID_VALUE, NO_MEMORY };

static int32_t allocate_vector(CFI_cdesc_t *array, int64_t count, GwMemory memory) {
  if (array->base_addr || count < 0)
    return INVALID_VALUE;
  __gw_cuda_choose_allocator(array, memory, NULL);
  array->dim[0] = (CFI_dim_t){.lower_bound = 1, .extent = count};
  return allocate_plainly(array, true) ? NO_MEMORY : SUCCESS;
}

int32_t __gw_cuda_malloc_vector(CFI_cdesc_t *array, int64_t count) {
  return allocate_vector(array, count, GW_DEVICE_MEMORY);
}

int32_t __gw_cuda_malloc_managed_vector(CFI_cdesc_t *array, int64_t count) {
  return allocate_vector(array, count, GW_MANAGED_MEMORY);
}

int32_t __gw_cuda_free_array(CFI_cdesc_t *array) {
  return array->base_addr && _FortranAAllocatableDeallocate(array, true, NULL, NULL, 0)
             ? INVALID_VALUE
             : SUCCESS;
}

// Before a kernel that prints, so that the lines come out in order.
void __gw_cuda_flush_output(void) {
  enum { STANDARD_OUTPUT = 6 };
  _FortranAioEndIoStatement(_FortranAioBeginFlush(STANDARD_OUTPUT, NULL, 0));
}
