// The life of a device: opening it, opening it again after the program has reset it, shutting it
// down, and the end of the program.
#include "core/device.h"

#include "core/directive.h"
#include "core/events.h"
#include "core/heap.h"
#include "core/pool.h"
#include "core/present.h"
#include "core/queue.h"

#include <stdlib.h>

// ---- The end of the program

static void finish_work(Device *device, void *context) {
  (void)context;
  device->drops_downloads = device->is_exiting;
  queues_drain(device);
  device->drops_downloads = false;
}

void devices_finish_work(void) {
  here = (Site){0};
  for_each_open_device(finish_work, NULL);
}

// Destructors that run later may still wait for their copies, so none is delivered or dropped here.
static void begin_exit(Device *device, void *context) {
  (void)context;
  device->is_exiting = true;
  if (!device->kind->settle)
    return;
  queues_submit(device);
  for (int i = 0; i < device->busy_queues.count; i++)
    device->kind->wait(device->busy_queues.items[i]);
}

// Lets queued kernels print, and report their faults, while the driver is sure to be running.
static void on_exit_begun(void) {
  here = (Site){0};
  if (!has_failed())
    for_each_open_device(begin_exit, NULL);
}

// ---- Opening

static void start(Device *device) {
  const DeviceKind *kind = device->kind;
  Phrase obstacle = kind->obstacle ? kind->obstacle(device->number) : (Phrase){""};
  if (*obstacle.text)
    fail(acc_error_device_unavailable, "%s", obstacle.text);
  kind->open(device);
  device->memory = kind->describe(device).memory;
  // Registered after the driver's own handlers, so that it runs before them.
  if (!kind->shares_memory)
    atexit(on_exit_begun);
  device->is_started = true;
}

Device *device_open_quietly(Device *device) {
  if (device->is_started)
    return device;
  device_lock(device);
  if (!device->is_started)
    start(device);
  device_unlock(device);
  return device;
}

static void open_locked(Device *device) {
  device->is_open = true;
  emit(acc_ev_device_init_start, device, NULL);
  device_open_quietly(device);
  if (!device->kind->shares_memory) {
    queues_reopen(device);
    device->sync_queue = queue_get(device, acc_async_sync);
    device->lets_sync_overtake = setting_number("GANGWAY_OVERTAKE", 0, 0, 1);
    if (wants_unified_memory)
      heap_unify(device);
  }
  // So that a small program does not load its code inside its own timers.
  if (device->kind->load_code)
    device->kind->load_code(device, 512 * KIB);
  emit(acc_ev_device_init_end, device, NULL);
}

// ---- Resets

bool device_was_reset(Device *device) {
  return device->is_started && device->kind->was_reset && device->kind->was_reset(device);
}

// What `declare` put on the device can be put there again, but not the rest.
static bool holds_data(const Device *device) {
  if (&__gw_heap_kind)
    return true;
  FOR_EACH_MAPPING (mapping, device, 0, SIZE_MAX)
    if (mapping->structured || mapping->dynamic)
      return true;
  return false;
}

// The kind knows that the memory and the streams are gone, and makes no calls for them.
static void forget(Device *device) {
  device->shared_queues.count = 0;
  queues_drain(device);
  for (Mapping *mapping; (mapping = present_overlap(device, 0, SIZE_MAX));)
    present_remove(device, mapping);
  pool_clear(device);
  device->slots = NULL;
  device->is_started = device->is_open = false;
  device->declarations = -1;
  device->generation++;
}

// A device that has lost data stays as it is: the data can be deleted, and any use is an error.
Device *device_warm_up(Device *device) {
  events_start();
  device_lock(device);
  if (device_was_reset(device) && !holds_data(device))
    forget(device);
  if (!device->is_open)
    open_locked(device);
  declarations_apply(device);
  device_unlock(device);
  return device;
}

Device *device_open(Device *device) {
  if (!device->is_used)
    device->is_used = true;
  bool is_ready = device->declarations == declaration_count && !device_was_reset(device);
  return is_ready ? device : device_warm_up(device);
}

// ---- Closing

void device_close_if_unused(Device *device) {
  device_lock(device);
  // Another thread sets `is_used` and then reads `declarations`, so one of us sees the other.
  int declarations = atomic_exchange(&device->declarations, -1);
  if (device->is_started && !device->is_used && !holds_data(device) && device->kind->close &&
      device->kind->close(device))
    forget(device);
  else
    device->declarations = declarations;
  device_unlock(device);
}

void device_shut_down(Device *device) {
  device_lock(device);
  if (device->is_open) {
    device_was_reset(device);
    emit(acc_ev_device_shutdown_start, device, NULL);
    queues_drain(device);
    present_drop_dynamic(device, 0, SIZE_MAX);
    pool_trim(device);
    emit(acc_ev_device_shutdown_end, device, NULL);
  }
  device_unlock(device);
}
