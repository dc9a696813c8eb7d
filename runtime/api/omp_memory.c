// OpenMP's routines for device memory.
#include "api/omp_devices.h"

#include "core/heap.h"
#include "core/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

EXPORT void *__gw_omp_target_alloc(size_t bytes, int number) {
  enter_routine("omp_target_alloc");
  Device *device = device_numbered(number);
  return device ? memory_allocate(device, bytes) : NULL;
}

EXPORT void __gw_omp_target_free(void *address, int number) {
  enter_routine("omp_target_free");
  Device *device = device_numbered(number);
  if (device)
    memory_free(device, address);
}

EXPORT void *__gw_omp_get_mapped_ptr(const void *host, int number) {
  enter_routine("omp_get_mapped_ptr");
  Device *device = device_numbered(number);
  return device ? memory_device_address(device, host) : NULL;
}

EXPORT void *__gw_omp_device_address(const void *host) {
  void *address = __gw_omp_get_mapped_ptr(host, __gw_omp_get_default_device());
  return address ? address : (void *)host;
}

EXPORT int __gw_omp_target_is_present(const void *host, int number) {
  return __gw_omp_get_mapped_ptr(host, number) != NULL;
}

EXPORT int __gw_omp_target_is_accessible(const void *host, size_t bytes, int number) {
  (void)bytes;
  enter_routine("omp_target_is_accessible");
  const Device *device = device_numbered(number);
  return device && (device->kind->shares_memory || is_managed(host));
}

static void copy(Device *target, void *to, Device *source, const void *from, size_t bytes) {
  if (source->kind->shares_memory)
    memory_copy(target, TO_DEVICE, to, from, bytes, acc_async_sync);
  else if (target->kind->shares_memory)
    memory_copy(source, TO_HOST, to, from, bytes, acc_async_sync);
  else
    memory_copy_between(target, to, source, from, bytes, acc_async_sync);
}

EXPORT int __gw_omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                                  size_t from_offset, int to_number, int from_number) {
  follow_unordered_tasks();
  enter_routine("omp_target_memcpy");
  Device *target = device_numbered(to_number), *source = device_numbered(from_number);
  if (!target || !source || (bytes && (!to || !from)))
    return EINVAL;
  copy(target, (char *)to + to_offset, source, (const char *)from + from_offset, bytes);
  return 0;
}

static size_t slice_bytes(size_t element_bytes, int rank, const size_t *extents) {
  for (int i = 1; i < rank; i++)
    element_bytes *= extents[i];
  return element_bytes;
}

EXPORT int __gw_omp_target_memcpy_rect(void *to, const void *from, size_t element_bytes, int rank,
                                       const size_t *volume, const size_t *to_offsets,
                                       const size_t *from_offsets, const size_t *to_extents,
                                       const size_t *from_extents, int to_number, int from_number) {
  // That is how a program asks for the highest rank.
  if (!to && !from)
    return INT_MAX;
  if (!to || !from || rank < 1)
    return EINVAL;
  if (rank == 1)
    return __gw_omp_target_memcpy(to, from, volume[0] * element_bytes,
                                  to_offsets[0] * element_bytes, from_offsets[0] * element_bytes,
                                  to_number, from_number);
  int error = 0;
  for (size_t i = 0; i < volume[0] && !error; i++)
    error = __gw_omp_target_memcpy_rect(
        (char *)to + (to_offsets[0] + i) * slice_bytes(element_bytes, rank, to_extents),
        (const char *)from + (from_offsets[0] + i) * slice_bytes(element_bytes, rank, from_extents),
        element_bytes, rank - 1, volume + 1, to_offsets + 1, from_offsets + 1, to_extents + 1,
        from_extents + 1, to_number, from_number);
  return error;
}

// ---- Copies that are tasks

enum { VOLUME, TO_OFFSETS, FROM_OFFSETS, TO_EXTENTS, FROM_EXTENTS, SHAPE_ROWS };

typedef struct {
  void *to;
  const void *from;
  size_t element_bytes;
  int rank, to_number, from_number;
  size_t shape[]; // SHAPE_ROWS rows of `rank`
} LaterCopy;

static void copy_later(void *record) {
  const LaterCopy *c = record;
  size_t rank = (size_t)c->rank;
  __gw_omp_target_memcpy_rect(c->to, c->from, c->element_bytes, c->rank, c->shape,
                              c->shape + TO_OFFSETS * rank, c->shape + FROM_OFFSETS * rank,
                              c->shape + TO_EXTENTS * rank, c->shape + FROM_EXTENTS * rank,
                              c->to_number, c->from_number);
}

EXPORT int __gw_omp_target_memcpy_rect_async(void *to, const void *from, size_t element_bytes,
                                             int rank, const size_t *volume,
                                             const size_t *to_offsets, const size_t *from_offsets,
                                             const size_t *to_extents, const size_t *from_extents,
                                             int to_number, int from_number, int count,
                                             void **dependences) {
  enter_routine("omp_target_memcpy_rect_async");
  if (!to && !from)
    return INT_MAX;
  if (!to || !from || rank < 1 || !device_numbered(to_number) || !device_numbered(from_number))
    return EINVAL;
  const size_t *rows[SHAPE_ROWS] = {volume, to_offsets, from_offsets, to_extents, from_extents};
  size_t row_bytes = (size_t)rank * sizeof(size_t);
  size_t bytes = sizeof(LaterCopy) + SHAPE_ROWS * row_bytes;
  LaterCopy *later = allocate(bytes);
  *later = (LaterCopy){to, from, element_bytes, rank, to_number, from_number};
  for (size_t row = 0; row < SHAPE_ROWS; row++)
    memcpy(later->shape + row * (size_t)rank, rows[row], row_bytes);
  for (int i = 0; i < count; i++)
    __gw_omp_depend(&dependences[i], GW_OMP_DEPEND_OBJECT);
  __gw_omp_defer(copy_later, later, bytes, __gw_omp_offloads(to_number) ? to_number : from_number);
  free(later);
  return 0;
}

EXPORT int __gw_omp_target_memcpy_async(void *to, const void *from, size_t bytes, size_t to_offset,
                                        size_t from_offset, int to_number, int from_number,
                                        int count, void **dependences) {
  if (!to && !from)
    return bytes ? EINVAL : 0;
  return __gw_omp_target_memcpy_rect_async(to, from, 1, 1, &bytes, &to_offset, &from_offset, &bytes,
                                           &bytes, to_number, from_number, count, dependences);
}

// ---- Associations

EXPORT int __gw_omp_target_associate_ptr(const void *host, const void *address, size_t bytes,
                                         size_t offset, int number) {
  enter_routine("omp_target_associate_ptr");
  Device *device = device_numbered(number);
  if (!device || !host || !address)
    return EINVAL;
  char *start = (char *)address + offset;
  return memory_map(device, host, start, bytes) || memory_device_address(device, host) == start
             ? 0
             : EINVAL;
}

EXPORT int __gw_omp_target_disassociate_ptr(const void *host, int number) {
  enter_routine("omp_target_disassociate_ptr");
  Device *device = device_numbered(number);
  return device && memory_unmap(device, host) ? 0 : EINVAL;
}
