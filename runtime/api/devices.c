// OpenACC's routines for devices, and the init, shutdown and set directives.
#include "core/pool.h"
#include "core/queue.h"

// Every rank of a job may ask for its own number, and the host serves them all.
static void select_device(const DeviceKind *kind, int number) {
  if (number < 0)
    device_select_kind(kind);
  else
    device_select(device_get(kind, kind->shares_memory ? 0 : number));
}

// Initializing a device also selects it.
static void init(acc_device_t type, int number) {
  if (type == acc_device_none)
    return;
  select_device(kind_require(type), number);
  Device *device = device_warm_up(device_selected());
  if (device->kind->bind_thread)
    device->kind->bind_thread(device);
  device_lock(device);
  if (device->kind->load_code && !device_was_reset(device))
    device->kind->load_code(device, SIZE_MAX);
  device_unlock(device);
}

static void shut_down(acc_device_t type, int number) {
  const DeviceKind *kind = kind_find(type);
  for (int i = 0; kind && i < kind_count(kind); i++)
    if (number < 0 || number == i)
      device_shut_down(device_get(kind, i));
}

static void set_device(acc_device_t type, int number) {
  select_device(kind_require(type == acc_device_none ? acc_device_current : type), number);
}

EXPORT void __gw_init(int32_t type, int32_t number, const char *file, int32_t line) {
  here = (Site){.file = file, .line = line, .construct = acc_construct_init};
  // A device_type clause may list types that this machine lacks.
  if (type == GW_TYPE_CURRENT || kind_find(type))
    init(type, number);
}

EXPORT void __gw_shutdown(int32_t type, int32_t number, const char *file, int32_t line) {
  here = (Site){.file = file, .line = line, .construct = acc_construct_shutdown};
  shut_down(type, number);
}

EXPORT void __gw_set_device(int32_t type, int32_t number, const char *file, int32_t line) {
  here = (Site){.file = file, .line = line, .construct = acc_construct_set};
  set_device(type, number);
}

EXPORT void __gw_set_default_async(int64_t queue) {
  queue_set_default(queue);
}

EXPORT int acc_get_num_devices(acc_device_t type) {
  enter_routine(__func__);
  const DeviceKind *kind = kind_find(type);
  return kind ? kind_count(kind) : 0;
}

EXPORT void acc_set_device_type(acc_device_t type) {
  enter_routine(__func__);
  set_device(type, GW_THIS_DEVICE);
}

EXPORT acc_device_t acc_get_device_type(void) {
  enter_routine(__func__);
  return device_selected()->kind->type;
}

EXPORT void acc_set_device_num(int number, acc_device_t type) {
  enter_routine(__func__);
  if (number < 0)
    device_select(
        device_initial(kind_require(type == acc_device_none ? acc_device_current : type)));
  else
    set_device(type, number);
}

EXPORT int acc_get_device_num(acc_device_t type) {
  enter_routine(__func__);
  const DeviceKind *kind = kind_find(type);
  return kind ? device_get(kind, GW_THIS_DEVICE)->number : -1;
}

// A GPU that the program only asks about keeps no context.
static void measure_memory(Device *device, DeviceInfo *info) {
  bool was_started = device->is_started;
  device_lock(device->is_open ? device_warm_up(device) : device_open_quietly(device));
  *info = device->kind->describe(device);
  if (!device->kind->shares_memory)
    info->free_memory = pool_free_bytes(device, info->free_memory);
  device_unlock(device);
  if (!was_started && device != device_get(device->kind, GW_THIS_DEVICE))
    device_close_if_unused(device);
}

// NULL if there is no such device.
static Device *describe(int number, acc_device_t type, DeviceInfo *info) {
  const DeviceKind *kind = kind_find(type);
  if (type == acc_device_current)
    number = device_selected()->number;
  if (!kind || number < 0 || number >= kind_count(kind))
    return NULL;
  Device *device = device_get(kind, number);
  device_lock(device);
  *info = kind->describe(device);
  device_unlock(device);
  return device;
}

EXPORT size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  enter_routine(__func__);
  DeviceInfo info;
  Device *device = describe(number, type, &info);
  if (!device)
    return 0;
  // A device that cannot run the program's code has no memory for it.
  bool is_able = !device->kind->obstacle || !*device->kind->obstacle(device->number).text;
  if (is_able &&
      (property == acc_property_free_memory || (property == acc_property_memory && !info.memory)))
    measure_memory(device, &info);
  if (property == acc_property_shared_memory_support)
    return device->kind->shares_memory;
  if (property == acc_property_free_memory)
    return info.free_memory;
  return property == acc_property_memory ? info.memory : 0;
}

EXPORT const char *acc_get_property_string(int number, acc_device_t type,
                                           acc_device_property_t property) {
  enter_routine(__func__);
  DeviceInfo info;
  if (!describe(number, type, &info))
    return NULL;
  if (property == acc_property_name)
    return info.name;
  if (property == acc_property_vendor)
    return info.vendor;
  return property == acc_property_driver ? info.driver : NULL;
}

EXPORT void acc_init(acc_device_t type) {
  enter_routine(__func__);
  init(type, GW_THIS_DEVICE);
}

EXPORT void acc_init_device(int number, acc_device_t type) {
  enter_routine(__func__);
  init(type, number);
}

EXPORT void acc_shutdown(acc_device_t type) {
  enter_routine(__func__);
  shut_down(type, GW_THIS_DEVICE);
}

EXPORT void acc_shutdown_device(int number, acc_device_t type) {
  enter_routine(__func__);
  shut_down(type, number);
}

EXPORT int acc_on_device(acc_device_t type) {
  return __gw_on_device(type);
}
