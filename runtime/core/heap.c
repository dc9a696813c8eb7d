// The linker's --wrap sends the program's allocations here. They come from slabs of the device's
// managed or pinned memory: a slab is one large allocation, or holds small ones of one size. The
// runtime itself allocates with reallocarray() and memalign(), which are not wrapped.
#include "core/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 2 * MIB, SMALLEST_CLASS = 4, LARGEST_CLASS = 18, LARGE_STEP = 64 * KIB };
// The driver aligns to this much.
enum { MAX_ALIGNMENT = 256, MAX_SPARE_BYTES = 1024 * MIB };

typedef struct {
  Range range;
  Range spare; // by size, while a large slab is free
  size_t item_bytes;
  Device *device;
  HeapKind kind;
  bool is_variable; // from heap_allocate(), and not kept for reuse
} Slab;

typedef struct {
  LIST(void *) free; // kept outside the slabs, whose pages may be on the device
  char *next, *end;
} SizeClass;

// Recursive, because the C library frees memory on our behalf.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Ranges slabs, spares;
static size_t spare_bytes;
static SizeClass classes[LARGEST_CLASS + 1];
static atomic_uintptr_t lowest = UINTPTR_MAX, highest;
static atomic_bool is_unified;
atomic_bool wants_unified_memory;

static Slab *slab_of(const void *address) {
  if ((uintptr_t)address < lowest || (uintptr_t)address >= highest)
    return NULL;
  pthread_mutex_lock(&lock);
  Slab *slab = (Slab *)ranges_overlap(&slabs, (uintptr_t)address, 1);
  pthread_mutex_unlock(&lock);
  return slab;
}

bool find_managed(uintptr_t address, Range *extent) {
  const Slab *slab = slab_of((void *)address);
  slab = slab && slab->kind == MANAGED_HEAP ? slab : NULL;
  if (extent && (slab || is_unified))
    *extent = slab ? (Range){.start = slab->range.start, .size = slab->range.size}
                   : (Range){.size = SIZE_MAX};
  return slab || is_unified;
}

bool is_managed(const void *address) {
  return address && find_managed((uintptr_t)address, NULL);
}

void heap_unify(Device *device) {
  if (device->reaches_host_memory)
    is_unified = true;
  else if (!&__gw_heap_kind || __gw_heap_kind != MANAGED_HEAP)
    fail(acc_error_device_init, "the program requires unified_shared_memory, which this GPU and "
                                "driver lack; link with -gpu=managed to share the heap");
}

// The driver is called without the lock, since its own threads free memory.
static Slab *create_slab(Device *device, HeapKind kind, size_t bytes, size_t item_bytes) {
  void *memory = device->kind->allocate_heap(device, kind, bytes);
  if (!memory)
    return NULL;
  Slab *slab = allocate(sizeof *slab);
  *slab = (Slab){{.start = (uintptr_t)memory, .size = bytes},
                 {.start = bytes},
                 item_bytes,
                 device,
                 kind,
                 false};
  pthread_mutex_lock(&lock);
  ranges_insert(&slabs, &slab->range);
  lowest = min_size(lowest, slab->range.start);
  highest = max_size(highest, range_end(&slab->range));
  pthread_mutex_unlock(&lock);
  return slab;
}

void *heap_allocate(Device *device, HeapKind kind, size_t bytes) {
  Slab *slab = create_slab(device, kind, bytes, bytes);
  if (slab)
    slab->is_variable = true;
  return slab ? (void *)slab->range.start : NULL;
}

static void *take_large(Device *device, size_t bytes) {
  if (bytes > PTRDIFF_MAX)
    return NULL;
  bytes = round_up(bytes, LARGE_STEP);
  Slab *slab = NULL;
  pthread_mutex_lock(&lock);
  Range *spare = ranges_ceiling(&spares, bytes);
  if (spare && spare->start - bytes <= bytes / 4) {
    ranges_remove(&spares, spare);
    spare_bytes -= spare->start;
    slab = (Slab *)((char *)spare - offsetof(Slab, spare));
  }
  pthread_mutex_unlock(&lock);
  if (!slab)
    slab = create_slab(device, __gw_heap_kind, bytes, bytes);
  return slab ? (void *)slab->range.start : NULL;
}

static int class_of(size_t bytes) {
  return bytes <= 1 << SMALLEST_CLASS ? SMALLEST_CLASS : 64 - __builtin_clzl(bytes - 1);
}

static void *take_small(Device *device, int index) {
  SizeClass *class = &classes[index];
  size_t bytes = (size_t)1 << index;
  pthread_mutex_lock(&lock);
  if (!class->free.count && class->next == class->end) {
    pthread_mutex_unlock(&lock);
    const Slab *slab = create_slab(device, __gw_heap_kind, SLAB_BYTES, bytes);
    if (!slab)
      return NULL;
    pthread_mutex_lock(&lock);
    // Another thread may have added a slab meanwhile.
    for (; class->next != class->end; class->next += bytes)
      list_push(&class->free, class->next);
    class->next = (char *)slab->range.start;
    class->end = class->next + SLAB_BYTES;
  }
  void *item =
      class->free.count ? class->free.items[--class->free.count] : (class->next += bytes) - bytes;
  pthread_mutex_unlock(&lock);
  return item;
}

// NULL if the C library's heap will do.
static Device *heap_device(void) {
  if (!&__gw_heap_kind || running_on)
    return NULL;
  Device *device = device_selected();
  return device->kind->shares_memory ? NULL : device_open_quietly(device);
}

static void *take(size_t bytes, size_t alignment) {
  Device *device = heap_device();
  if (!device)
    return alignment ? memalign(alignment, bytes) : reallocarray(NULL, 1, bytes);
  size_t padded = alignment > MAX_ALIGNMENT ? bytes + alignment : max_size(bytes, alignment);
  char *memory = NULL;
  if (padded >= bytes)
    memory = padded > 1 << LARGEST_CLASS ? take_large(device, padded)
                                         : take_small(device, class_of(padded));
  if (!memory)
    errno = ENOMEM;
  return memory && alignment ? (void *)round_up((uintptr_t)memory, alignment) : memory;
}

static size_t offset_in_item(const Slab *slab, const void *address) {
  return ((uintptr_t)address - slab->range.start) % slab->item_bytes;
}

size_t __gw_heap_size(const void *address) {
  const Slab *slab = slab_of(address);
  return slab ? slab->item_bytes - offset_in_item(slab, address) : 0;
}

bool __gw_heap_free(void *address) {
  Slab *slab = slab_of(address);
  if (!slab)
    return false;
  bool is_kept = true;
  pthread_mutex_lock(&lock);
  if (slab->item_bytes < slab->range.size) {
    list_push(&classes[class_of(slab->item_bytes)].free,
              (char *)address - offset_in_item(slab, address));
  } else if (!slab->is_variable && spare_bytes + slab->range.size <= MAX_SPARE_BYTES) {
    ranges_insert(&spares, &slab->spare);
    spare_bytes += slab->range.size;
  } else {
    ranges_remove(&slabs, &slab->range);
    is_kept = false;
  }
  pthread_mutex_unlock(&lock);
  if (!is_kept) {
    slab->device->kind->release_heap(slab->device, slab->kind, (void *)slab->range.start);
    free(slab);
  }
  return true;
}

// ---- The wrappers

EXPORT void *__wrap_malloc(size_t bytes) {
  return take(bytes, 0);
}

EXPORT void *__wrap_calloc(size_t count, size_t size) {
  size_t bytes;
  void *memory = take(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, 0);
  return memory ? memset(memory, 0, bytes) : NULL;
}

EXPORT void *__wrap_realloc(void *old, size_t bytes) {
  size_t capacity = __gw_heap_size(old);
  if (!capacity && !heap_device())
    return reallocarray(old, 1, bytes);
  if (capacity && bytes <= capacity && bytes >= capacity / 4)
    return old;
  void *memory = take(bytes, 0);
  if (memory && old) {
    memcpy(memory, old, min_size(bytes, capacity ? capacity : malloc_usable_size(old)));
    free(old);
  }
  return memory;
}

EXPORT void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return take(bytes, alignment);
}

EXPORT int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1))
    return EINVAL;
  *memory = take(bytes, alignment);
  return *memory ? 0 : ENOMEM;
}

// std::__throw_bad_alloc(), and operator new and new[], with and without an alignment.
__attribute__((weak, visibility("default"))) _Noreturn void _ZSt17__throw_bad_allocv(void);

EXPORT void *__wrap__ZnwmSt11align_val_t(size_t bytes, size_t alignment) {
  void *memory = take(max_size(bytes, 1), alignment);
  if (!memory && _ZSt17__throw_bad_allocv)
    _ZSt17__throw_bad_allocv();
  if (!memory)
    fail(acc_error_out_of_memory, "there is no memory for %zu more bytes", bytes);
  return memory;
}

EXPORT void *__wrap__ZnamSt11align_val_t(size_t bytes, size_t alignment) {
  return __wrap__ZnwmSt11align_val_t(bytes, alignment);
}

EXPORT void *__wrap__Znwm(size_t bytes) {
  return __wrap__ZnwmSt11align_val_t(bytes, 0);
}

EXPORT void *__wrap__Znam(size_t bytes) {
  return __wrap__ZnwmSt11align_val_t(bytes, 0);
}
