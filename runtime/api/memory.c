// OpenACC's routines for device memory.
#include "core/memory.h"

#include "core/heap.h"

static Device *device_for(const char *routine) {
  enter_routine(routine);
  return device_current();
}

static void copy(const char *routine, Direction direction, void *to, const void *from, size_t bytes,
                 int async) {
  memory_copy(device_for(routine), direction, to, from, bytes, async);
}

static void copy_between(const char *routine, void *to, void *from, size_t bytes, int to_number,
                         int from_number, int async) {
  const DeviceKind *kind = device_for(routine)->kind;
  Device *target = device_open(device_get(kind, to_number));
  Device *source = device_open(device_get(kind, from_number));
  if (!bytes)
    return;
  if (!memory_is_present(target, to, bytes) || !memory_is_present(source, from, bytes))
    fail(acc_error_not_present, "the %zu bytes to copy are not present on both devices", bytes);
  memory_copy_between(target, memory_device_address(target, to), source,
                      memory_device_address(source, from), bytes, async);
}

EXPORT void *acc_malloc(size_t bytes) {
  return memory_allocate(device_for(__func__), bytes);
}

EXPORT void acc_free(void *device) {
  memory_free(device_for(__func__), device);
}

EXPORT void acc_map_data(void *host, void *device, size_t bytes) {
  if (!memory_map(device_for(__func__), host, device, bytes))
    fail(acc_error_present, "some of the %zu bytes at %p are already present", bytes, host);
}

EXPORT void acc_unmap_data(void *host) {
  if (!memory_unmap(device_for(__func__), host))
    fail(acc_error_invalid_argument,
         "%p was not mapped by acc_map_data, or is still in a data region", host);
}

EXPORT void *acc_deviceptr(void *host) {
  return memory_device_address(device_for(__func__), host);
}

EXPORT void *acc_hostptr(void *device) {
  return memory_host_address(device_for(__func__), device);
}

EXPORT int acc_is_present(void *host, size_t bytes) {
  return memory_is_present(device_for(__func__), host, bytes);
}

EXPORT void acc_memcpy_to_device(void *to, void *from, size_t bytes) {
  copy(__func__, TO_DEVICE, to, from, bytes, acc_async_sync);
}

EXPORT void acc_memcpy_to_device_async(void *to, void *from, size_t bytes, int async) {
  copy(__func__, TO_DEVICE, to, from, bytes, async);
}

EXPORT void acc_memcpy_from_device(void *to, void *from, size_t bytes) {
  copy(__func__, TO_HOST, to, from, bytes, acc_async_sync);
}

// As with CUDA, only a copy to pinned memory outlasts the call. Kokkos counts on that.
EXPORT void acc_memcpy_from_device_async(void *to, void *from, size_t bytes, int async) {
  copy(__func__, TO_HOST, to, from, bytes, async);
  if (bytes && !__gw_heap_size(to))
    acc_wait(async);
}

EXPORT void acc_memcpy_device(void *to, void *from, size_t bytes) {
  copy(__func__, WITHIN_DEVICE, to, from, bytes, acc_async_sync);
}

EXPORT void acc_memcpy_device_async(void *to, void *from, size_t bytes, int async) {
  copy(__func__, WITHIN_DEVICE, to, from, bytes, async);
}

EXPORT void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_number, int from_number) {
  copy_between(__func__, to, from, bytes, to_number, from_number, acc_async_sync);
}

EXPORT void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_number, int from_number,
                                 int async) {
  copy_between(__func__, to, from, bytes, to_number, from_number, async);
}
