// Finding and choosing devices. A thread that has chosen no device follows the main thread's
// choice; and while the program has named no number, it takes the GPU that it chose through CUDA.
#include "core/device.h"

#include "core/image.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

// In order of preference.
static const DeviceKind *const kinds[] = {&nvidia_kind, &multicore_kind, &host_kind, &sim_kind};
enum { KIND_COUNT = COUNT_OF(kinds) };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Device *) devices[KIND_COUNT][MAX_DEVICES];
static _Atomic(Device *) shared_choice;
static atomic_bool has_shared_number;
static _Thread_local Device *own_choice, *overriding;
static _Thread_local bool has_own_number;
// The thread's choice through CUDA counts as it stood at its first use of a GPU.
static _Thread_local Device *adopted;
static _Thread_local bool has_used_gpu;
static _Thread_local Device *last_choice[KIND_COUNT];
_Thread_local acc_device_t running_on;

static int kind_index(const DeviceKind *kind) {
  int index = 0;
  while (kinds[index] != kind)
    index++;
  return index;
}

// The first device that can run the program's code, or -1.
static int first_able(const DeviceKind *kind) {
  for (int number = 0; number < kind_count(kind); number++)
    if (!kind->obstacle || !*kind->obstacle(number).text)
      return number;
  return -1;
}

static bool is_usable(const DeviceKind *kind) {
  return !image_not_built_for(kind) && first_able(kind) >= 0;
}

static Phrase why_unusable(const DeviceKind *kind) {
  const char *reason = image_not_built_for(kind);
  if (reason)
    return phrase("%s was not compiled for it", reason);
  return kind->count(&reason) ? kind->obstacle(0) : phrase("%s", reason);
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
         why_unusable(kind).text);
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
  long number = setting_number("ACC_DEVICE_NUM", -1, 0, INT32_MAX);
  if (number >= 0 && kind->chosen_elsewhere)
    has_shared_number = true;
  if (number < 0)
    number = first_able(kind);
  return device_get(kind, kind->shares_memory || number < 0 ? 0 : (int)number);
}

static bool is_number_open(const DeviceKind *kind) {
  return kind->chosen_elsewhere && !has_own_number && !has_shared_number;
}

// The device of the same kind that the thread chose through CUDA, if that counts; or NULL.
static Device *foreign_choice(const DeviceKind *kind) {
  if (!is_number_open(kind))
    return NULL;
  int number = has_used_gpu ? -1 : kind->chosen_elsewhere();
  return number < 0 ? adopted : device_get(kind, number);
}

static Device *unless_chosen_elsewhere(Device *device) {
  Device *foreign = foreign_choice(device->kind);
  return foreign ? foreign : device;
}

Device *device_get(const DeviceKind *kind, int number) {
  int index = kind_index(kind);
  if (number < 0) {
    Device *choice = last_choice[index] ? last_choice[index] : shared_choice;
    return unless_chosen_elsewhere(choice && choice->kind == kind ? choice : device_initial(kind));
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

static bool is_main_thread(void) {
  return syscall(SYS_gettid) == getpid();
}

static void choose(Device *device) {
  own_choice = last_choice[kind_index(device->kind)] = device;
  if (is_main_thread())
    shared_choice = device;
}

// Each rank of a job may call acc_init before it names its own GPU.
static void replace_default(Device *device) {
  Device *previous = last_choice[kind_index(device->kind)];
  if (previous && previous != device && is_number_open(device->kind) && is_main_thread())
    device_close_if_unused(previous);
  choose(device);
}

void device_select(Device *device) {
  replace_default(device);
  if (!device->kind->bind_thread)
    return;
  has_own_number = true;
  if (is_main_thread())
    has_shared_number = true;
  device->kind->bind_thread(device_open(device));
}

void device_select_kind(const DeviceKind *kind) {
  Device *device = device_get(kind, GW_THIS_DEVICE);
  if (is_number_open(kind))
    replace_default(device);
  else
    device_select(device);
}

Device *device_override(Device *device) {
  Device *previous = overriding;
  overriding = device;
  return previous;
}

const DeviceKind *kind_in_use(void) {
  Device *device = overriding ? overriding : own_choice ? own_choice : shared_choice;
  return device ? device->kind : NULL;
}

Device *device_selected(void) {
  if (overriding)
    return overriding;
  if (!own_choice && !shared_choice) {
    Device *none = NULL;
    atomic_compare_exchange_strong(&shared_choice, &none,
                                   device_initial(kind_require(acc_device_default)));
  }
  return unless_chosen_elsewhere(own_choice ? own_choice : shared_choice);
}

// From here on the thread may have data on the GPU, so it stays there whatever it tells CUDA.
static void adopt(const DeviceKind *kind) {
  adopted = foreign_choice(kind);
  has_used_gpu = true;
  if (adopted && is_main_thread())
    replace_default(adopted);
}

Device *device_current(void) {
  Device *device = device_selected();
  if (!has_used_gpu && !overriding && device->kind->chosen_elsewhere)
    adopt(device->kind);
  return device_open(device);
}

void for_each_open_device(void (*visit)(Device *device, void *context), void *context) {
  for (int kind = 0; kind < KIND_COUNT; kind++)
    for (int number = 0; number < MAX_DEVICES; number++) {
      Device *device = devices[kind][number];
      if (!device)
        continue;
      device_lock(device);
      // Asking also tells the device not to use what a reset has destroyed.
      device_was_reset(device);
      if (device->is_open)
        visit(device, context);
      device_unlock(device);
    }
}
