// OpenMP's device routines. Its devices are those of the kind that OpenACC has selected, and the
// number after theirs is the host's. If that kind shares the host's memory there are none, and
// target regions run on it as the initial device.
#include "api/omp_devices.h"

#include "device/host/libomp.h"
#include "device/host/openmp.h"

#include <limits.h>

enum { INITIAL_DEVICE = -1, UNSET = INT_MIN };
// A token of __gw_omp_select is a set of flags, below what the thread had chosen before. From
// WAS_DEVICE on, that counts the device to go back to.
enum { FALLS_BACK = 2, KEEPS_SETTINGS = 4, FLAG_BITS = 3 };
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

Device *device_numbered(int number) {
  const DeviceKind *kind = offload_kind();
  if (kind->shares_memory)
    return number == 0 || number == INITIAL_DEVICE ? device_current() : NULL;
  if (number == INITIAL_DEVICE || number == kind_count(kind))
    return device_open(device_get(&host_kind, 0));
  return number >= 0 && number < kind_count(kind) ? device_open(device_get(kind, number)) : NULL;
}

EXPORT int32_t __gw_omp_offloads(int32_t number) {
  if (number == GW_OMP_DEFAULT_DEVICE)
    number = __gw_omp_get_default_device();
  return number >= 0 && number < __gw_omp_get_num_devices();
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

// A region on the host starts with its task's settings, and what it makes of them ends with it.
typedef struct {
  int is_dynamic, levels, threads, chunk;
  unsigned schedule;
} TaskSettings;

static _Thread_local TaskSettings settings_outside;

static TaskSettings read_settings(void) {
  TaskSettings now = {omp_get_dynamic(), omp_get_max_active_levels(), omp_get_max_threads(), 0, 0};
  omp_get_schedule(&now.schedule, &now.chunk);
  return now;
}

static void restore_settings(TaskSettings old) {
  TaskSettings now = read_settings();
  if (now.is_dynamic != old.is_dynamic)
    omp_set_dynamic(old.is_dynamic);
  if (now.levels != old.levels)
    omp_set_max_active_levels(old.levels);
  if (now.threads != old.threads)
    omp_set_num_threads(old.threads);
  if (now.schedule != old.schedule || now.chunk != old.chunk)
    omp_set_schedule(old.schedule, old.chunk);
}

static int32_t select_device(int32_t number) {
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

EXPORT int32_t __gw_omp_select(int32_t number, const char *file, int32_t line) {
  follow_unordered_tasks();
  here = (Site){.file = file, .line = line};
  omp_constructs++;
  int32_t token = select_device(number);
  if (omp_constructs > 1 || !HAS_LIBOMP || !device_selected()->kind->shares_memory)
    return token;
  settings_outside = read_settings();
  return token | KEEPS_SETTINGS;
}

EXPORT void __gw_omp_restore(int32_t token) {
  int before = token >> FLAG_BITS;
  omp_constructs--;
  if (token & KEEPS_SETTINGS)
    restore_settings(settings_outside);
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
  case GW_OMP_DEVICES:
    return __gw_omp_get_num_devices();
  case GW_OMP_ASKED_TEAMS_THREAD_LIMIT:
    return HAS_LIBOMP ? omp_get_teams_thread_limit() : 0;
  case GW_OMP_IS_OFFLOADED:
    return !is_falling_back;
  default:
    return !is_falling_back && !has_chosen_omp_threads();
  }
}
