// OpenMP's device routines. Its devices are those of the kind that OpenACC has selected, and the
// number after theirs is the host's. If that kind shares the host's memory there are none, and
// target regions run on it as the initial device.
#include "gangway_omp.h"

#include "core/heap.h"
#include "core/memory.h"
#include "device/host/libomp.h"
#include "device/host/openmp.h"

#include <errno.h>
#include <limits.h>

enum { INITIAL_DEVICE = -1, UNSET = INT_MIN };
// A token of __gw_omp_select is a set of flags, below what the thread had chosen before. From
// WAS_DEVICE on, that counts the device to go back to.
enum { FALLS_BACK = 2, FLAG_BITS = 2 };
enum { UNCHANGED, WAS_UNCHOSEN, WAS_DEVICE };

// While a construct that fell back has made the host the current device.
static _Thread_local const DeviceKind *kind_left;
static _Thread_local bool is_falling_back;

static const DeviceKind *offload_kind(void) {
  return kind_left ? kind_left : device_selected()->kind;
}

EXPORT int __gw_omp_get_num_devices(void) {
  return offload_kind()->shares_memory ? 0 : kind_count(offload_kind());
}

EXPORT int __gw_omp_get_initial_device(void) {
  return __gw_omp_get_num_devices();
}

// Until the program or its environment sets a default, OpenACC's current device is that.
static atomic_int last_default = UNSET;
static atomic_bool was_default_set;

static void read_default(void) {
  last_default = (int)setting_number("OMP_DEFAULT_DEVICE", UNSET, INITIAL_DEVICE, INT_MAX);
}

static void start_defaults(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_default);
}

// Each task has a default of its own, which libomp hands on to those that it starts.
EXPORT int __gw_omp_get_default_device(void) {
  start_defaults();
  if (was_default_set && HAS_LIBOMP)
    return omp_get_default_device_();
  return last_default != UNSET ? last_default : device_selected()->number;
}

EXPORT void __gw_omp_set_default_device(int device) {
  start_defaults();
  if (HAS_LIBOMP)
    omp_set_default_device_(&device);
  else
    last_default = device;
  was_default_set = true;
}

EXPORT int __gw_omp_is_initial_device(void) {
  return running_on != acc_device_sim;
}

EXPORT int __gw_omp_get_device_num(void) {
  return running_on == acc_device_sim ? sim_running_number() : __gw_omp_get_initial_device();
}

// NULL if there is no such device.
static Device *device_numbered(int number) {
  const DeviceKind *kind = offload_kind();
  if (kind->shares_memory)
    return number == 0 || number == INITIAL_DEVICE ? device_current() : NULL;
  if (number == INITIAL_DEVICE || number == kind_count(kind))
    return device_open(device_get(&host_kind, 0));
  return number >= 0 && number < kind_count(kind) ? device_open(device_get(kind, number)) : NULL;
}

static int32_t change_to(Device *device) {
  const Device *previous = device_override(device);
  return (previous ? WAS_DEVICE + previous->number : WAS_UNCHOSEN) << FLAG_BITS;
}

static int32_t fall_back(const DeviceKind *kind) {
  is_falling_back = true;
  if (kind->shares_memory)
    return FALLS_BACK;
  kind_left = kind;
  return change_to(device_get(&host_kind, 0)) | FALLS_BACK;
}

EXPORT int32_t __gw_omp_select(int32_t number, const char *file, int32_t line) {
  here = (Site){.file = file, .line = line};
  omp_constructs++;
  const Device *current = device_selected();
  const DeviceKind *kind = current->kind;
  if (is_falling_back)
    return 0;
  if (kind->shares_memory)
    return number == INITIAL_DEVICE ? fall_back(kind) : GW_OMP_OFFLOADS;
  if (number == GW_OMP_DEFAULT_DEVICE)
    number = __gw_omp_get_default_device();
  if (number == current->number)
    return GW_OMP_OFFLOADS;
  if (number == INITIAL_DEVICE || number == kind_count(kind))
    return fall_back(kind);
  if (number < 0)
    fail(acc_error_device_unavailable, "there is no device %d", number);
  return change_to(device_get(kind, number)) | GW_OMP_OFFLOADS;
}

EXPORT void __gw_omp_restore(int32_t token) {
  int before = token >> FLAG_BITS;
  omp_constructs--;
  if (before != UNCHANGED)
    device_override(before == WAS_UNCHOSEN ? NULL
                                           : device_get(offload_kind(), before - WAS_DEVICE));
  if (token & FALLS_BACK) {
    is_falling_back = false;
    kind_left = NULL;
  }
}

static int32_t gpu_teams(void) {
  enum { MOST = 1024 };
  int64_t teams = device_current()->resident_threads / GW_OMP_GPU_THREADS;
  return teams < 1 ? 1 : teams > MOST ? MOST : (int32_t)teams;
}

static int32_t teams_thread_limit(void) {
  int limit = HAS_LIBOMP ? omp_get_teams_thread_limit() : 0;
  return limit > 0 ? limit : INT32_MAX;
}

EXPORT int32_t __gw_omp_setting(int32_t setting) {
  switch (setting) {
  case GW_OMP_SELECTED_DEVICE:
    return device_selected()->kind->shares_memory ? __gw_omp_get_initial_device()
                                                  : device_selected()->number;
  case GW_OMP_ASKED_TEAMS:
    return HAS_LIBOMP ? omp_get_max_teams() : 0;
  case GW_OMP_GPU_TEAMS:
    return gpu_teams();
  case GW_OMP_TEAMS_THREAD_LIMIT:
    return teams_thread_limit();
  case GW_OMP_HOST_THREADS:
    return omp_host_threads();
  case GW_OMP_HOST_THREAD_LIMIT:
    return HAS_LIBOMP ? omp_get_thread_limit() : INT32_MAX;
  case GW_OMP_IS_OFFLOADED:
    return !is_falling_back;
  default:
    return !is_falling_back && !has_chosen_omp_threads();
  }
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
