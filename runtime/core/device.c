// Finding, choosing, opening and closing devices. A thread that has chosen no device follows the
// main thread's choice.
#include "core/device.h"

#include "core/directive.h"
#include "core/events.h"
#include "core/heap.h"
#include "core/image.h"
#include "core/pool.h"
#include "core/present.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// In order of preference.
static const DeviceKind *const kinds[] = {&nvidia_kind, &multicore_kind, &host_kind, &sim_kind};
enum { KIND_COUNT = COUNT_OF(kinds) };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Device *) devices[KIND_COUNT][MAX_DEVICES];
static _Atomic(Device *) shared_choice;
static _Thread_local Device *own_choice;
static _Thread_local Device *last_choice[KIND_COUNT];
_Thread_local acc_device_t running_on;

static int kind_index(const DeviceKind *kind) {
  int index = 0;
  while (kinds[index] != kind)
    index++;
  return index;
}

// Why the program cannot use that kind of device; an empty phrase if it can.
static Phrase obstacle(const DeviceKind *kind) {
  const char *reason = image_not_built_for(kind);
  if (reason)
    return phrase("%s was not compiled for it", reason);
  return phrase("%s", kind->count(&reason) ? "" : reason);
}

static bool is_usable(const DeviceKind *kind) {
  const char *reason;
  return !image_not_built_for(kind) && kind->count(&reason);
}

int kind_count(const DeviceKind *kind) {
  const char *reason;
  int count = kind->count(&reason);
  return count < MAX_DEVICES ? count : MAX_DEVICES;
}

static bool is_named(const char *text, const char *name) {
  text += strspn(text, " \t");
  size_t length = strcspn(text, " \t\r\n");
  return length == strlen(name) && !strncasecmp(text, name, length);
}

static acc_device_t type_from_environment(void) {
  const char *offload = setting_text("OMP_TARGET_OFFLOAD");
  const char *text = setting_text("ACC_DEVICE_TYPE");
  if (offload && is_named(offload, "disabled"))
    return acc_device_host;
  if (!text || is_named(text, "default"))
    return offload && is_named(offload, "mandatory") ? acc_device_not_host : acc_device_default;
  if (is_named(text, "not_host"))
    return acc_device_not_host;
  for (int i = 0; i < KIND_COUNT; i++)
    if (is_named(text, kinds[i]->name))
      return kinds[i]->type;
  fail(acc_error_device_type_unavailable,
       "ACC_DEVICE_TYPE is '%s', but must be nvidia, multicore, host or sim", text);
}

// Once chosen, sim stands in for the GPU that a program asks for.
static const DeviceKind *gpu_kind(void) {
  bool is_simulated = kind_in_use() == &sim_kind || type_from_environment() == acc_device_sim;
  return is_simulated ? &sim_kind : &nvidia_kind;
}

static const DeviceKind *kind_named(acc_device_t type) {
  if (type == acc_device_current)
    return device_selected()->kind;
  if (type == acc_device_default)
    type = type_from_environment();
  if (type == acc_device_not_host || type == acc_device_nvidia)
    return gpu_kind();
  for (int i = 0; i < KIND_COUNT; i++)
    if (type == acc_device_default ? is_usable(kinds[i]) : kinds[i]->type == type)
      return kinds[i];
  return type == acc_device_default ? &nvidia_kind : NULL;
}

const DeviceKind *kind_find(acc_device_t type) {
  const DeviceKind *kind = kind_named(type);
  return kind && is_usable(kind) ? kind : NULL;
}

const DeviceKind *kind_require(acc_device_t type) {
  const DeviceKind *kind = kind_named(type);
  if (!kind)
    fail(acc_error_device_type_unavailable, "there is no device of type %d", type);
  if (!is_usable(kind))
    fail(acc_error_device_type_unavailable, "device '%s' is not available: %s", kind->name,
         obstacle(kind).text);
  return kind;
}

static Device *create_device(const DeviceKind *kind, int number) {
  Device *device = allocate(sizeof *device);
  device->kind = kind;
  device->number = number;
  device->declarations = -1;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&device->lock, &attributes);
  pthread_mutexattr_destroy(&attributes);
  return device;
}

Device *device_initial(const DeviceKind *kind) {
  long number = setting_number("ACC_DEVICE_NUM", 0, 0, INT32_MAX);
  return device_get(kind, kind->shares_memory ? 0 : (int)number);
}

Device *device_get(const DeviceKind *kind, int number) {
  int index = kind_index(kind);
  if (number < 0) {
    Device *choice = last_choice[index] ? last_choice[index] : shared_choice;
    return choice && choice->kind == kind ? choice : device_initial(kind);
  }
  if (number < MAX_DEVICES && devices[index][number])
    return devices[index][number];
  if (number >= kind_count(kind))
    fail(acc_error_device_unavailable, "there is no %s device %d; the numbers go from 0 to %d",
         kind->name, number, kind_count(kind) - 1);
  pthread_mutex_lock(&table_lock);
  if (!devices[index][number])
    devices[index][number] = create_device(kind, number);
  pthread_mutex_unlock(&table_lock);
  return devices[index][number];
}

void device_select(Device *device) {
  own_choice = last_choice[kind_index(device->kind)] = device;
  if (gettid() == getpid())
    shared_choice = device;
  if (device->kind->bind_thread)
    device->kind->bind_thread(device_open(device));
}

Device *device_override(Device *device) {
  Device *previous = own_choice;
  own_choice = device;
  return previous;
}

const DeviceKind *kind_in_use(void) {
  Device *device = own_choice ? own_choice : shared_choice;
  return device ? device->kind : NULL;
}

Device *device_selected(void) {
  if (own_choice)
    return own_choice;
  if (!shared_choice) {
    Device *none = NULL;
    atomic_compare_exchange_strong(&shared_choice, &none,
                                   device_initial(kind_require(acc_device_default)));
  }
  return shared_choice;
}

void for_each_open_device(void (*visit)(Device *device, void *context), void *context) {
  for (int kind = 0; kind < KIND_COUNT; kind++)
    for (int number = 0; number < MAX_DEVICES; number++) {
      Device *device = devices[kind][number];
      if (!device)
        continue;
      device_lock(device);
      if (device->is_open)
        visit(device, context);
      device_unlock(device);
    }
}

static void finish_work(Device *device, void *context) {
  (void)context;
  device->is_exiting = true;
  queues_drain(device);
  device->is_exiting = false;
}

// Lets queued kernels print, and report their faults.
static void finish_all_work(void) {
  here = (Site){0};
  if (!has_failed())
    for_each_open_device(finish_work, NULL);
}

Device *device_open_quietly(Device *device) {
  if (device->is_started)
    return device;
  device_lock(device);
  if (!device->is_started) {
    device->kind->open(device);
    device->memory = device->kind->describe(device).memory;
    // Registered after the driver's own handlers, so that it runs before them.
    if (!device->kind->shares_memory)
      atexit(finish_all_work);
    device->is_started = true;
  }
  device_unlock(device);
  return device;
}

static void open_locked(Device *device) {
  device->is_open = true;
  emit(acc_ev_device_init_start, device, NULL);
  device_open_quietly(device);
  if (!device->kind->shares_memory) {
    device->sync_queue = queue_get(device, acc_async_sync);
    device->lets_sync_overtake = setting_number("GANGWAY_OVERTAKE", 0, 0, 1);
    if (wants_unified_memory)
      heap_unify(device);
  }
  emit(acc_ev_device_init_end, device, NULL);
}

Device *device_open(Device *device) {
  if (device->declarations == declaration_count)
    return device;
  events_start();
  device_lock(device);
  if (!device->is_open)
    open_locked(device);
  declarations_apply(device);
  device_unlock(device);
  return device;
}

Device *device_current(void) {
  return device_open(device_selected());
}

void device_shut_down(Device *device) {
  device_lock(device);
  if (device->is_open) {
    emit(acc_ev_device_shutdown_start, device, NULL);
    queues_drain(device);
    present_drop_dynamic(device, 0, SIZE_MAX);
    pool_trim(device);
    emit(acc_ev_device_shutdown_end, device, NULL);
  }
  device_unlock(device);
}
