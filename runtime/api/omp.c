// OpenMP's device routines. Its devices are those of the kind that OpenACC has selected, and the
// number after theirs is the host's. If that kind shares the host's memory there are none, and
// target regions run on it as the initial device.
#include "gangway_omp.h"

#include "core/heap.h"
#include "core/memory.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { INITIAL_DEVICE = -1, UNSET = INT_MIN };
// Tokens of __gw_omp_select. From WAS_DEVICE on, they count the device to go back to.
enum { ON_HOST, UNCHANGED, WAS_UNCHOSEN, WAS_DEVICE };

static atomic_int shared_default = UNSET;
static _Thread_local int own_default = UNSET;
static int environment_default;

EXPORT int __gw_omp_get_num_devices(void) {
  const DeviceKind *kind = device_selected()->kind;
  return kind->shares_memory ? 0 : kind_count(kind);
}

EXPORT int __gw_omp_get_initial_device(void) {
  return __gw_omp_get_num_devices();
}

static void read_default(void) {
  environment_default = (int)setting_number("OMP_DEFAULT_DEVICE", UNSET, INITIAL_DEVICE, INT_MAX);
}

EXPORT int __gw_omp_get_default_device(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_default);
  int device = own_default != UNSET ? own_default : shared_default;
  if (device == UNSET)
    device = environment_default;
  return device != UNSET ? device : device_selected()->number;
}

EXPORT void __gw_omp_set_default_device(int device) {
  own_default = device;
  if (gettid() == getpid())
    shared_default = device;
}

EXPORT int __gw_omp_is_initial_device(void) {
  return running_on != acc_device_sim;
}

EXPORT int __gw_omp_get_device_num(void) {
  return running_on == acc_device_sim ? sim_running_number() : __gw_omp_get_initial_device();
}

// NULL if there is no such device.
static Device *device_numbered(int number) {
  const DeviceKind *kind = device_selected()->kind;
  if (kind->shares_memory)
    return number == 0 || number == INITIAL_DEVICE ? device_current() : NULL;
  if (number == INITIAL_DEVICE || number == kind_count(kind))
    return device_open(device_get(&host_kind, 0));
  return number >= 0 && number < kind_count(kind) ? device_open(device_get(kind, number)) : NULL;
}

EXPORT int32_t __gw_omp_select(int32_t number, const char *file, int32_t line) {
  here = (Site){.file = file, .line = line};
  Device *current = device_selected();
  if (current->kind->shares_memory)
    return UNCHANGED;
  if (number == GW_OMP_DEFAULT_DEVICE)
    number = __gw_omp_get_default_device();
  if (number == current->number)
    return UNCHANGED;
  if (number == INITIAL_DEVICE || number == kind_count(current->kind))
    return ON_HOST;
  if (number < 0)
    fail(acc_error_device_unavailable, "there is no device %d", number);
  const Device *previous = device_override(device_get(current->kind, number));
  return previous ? WAS_DEVICE + previous->number : WAS_UNCHOSEN;
}

EXPORT void __gw_omp_restore(int32_t token) {
  if (token >= WAS_UNCHOSEN)
    device_override(
        token == WAS_UNCHOSEN ? NULL : device_get(device_selected()->kind, token - WAS_DEVICE));
}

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
