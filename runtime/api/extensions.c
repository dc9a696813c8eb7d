// Routines of NVIDIA's compilers that programs written for them call.
#include "core/present.h"
#include "core/queue.h"

#include <inttypes.h>
#include <stdio.h>

EXPORT void acc_update_host(void *host, size_t bytes) {
  acc_update_self(host, bytes);
}

EXPORT void acc_update_host_async(void *host, size_t bytes, int async) {
  acc_update_self_async(host, bytes, async);
}

EXPORT size_t acc_get_memory(void) {
  return acc_get_property(0, acc_device_current, acc_property_memory);
}

EXPORT size_t acc_get_free_memory(void) {
  return acc_get_property(0, acc_device_current, acc_property_free_memory);
}

EXPORT void acc_clear_freelists(void) {
  enter_routine(__func__);
  Device *device = device_current();
  device_lock(device);
  queues_drain(device);
  pool_trim(device);
  device_unlock(device);
}

EXPORT void acc_present_dump(void) {
  enter_routine(__func__);
  Device *device = device_current();
  device_lock(device);
  fprintf(stderr, "Present table of %s device %d\n", device->kind->name, device->number);
  FOR_EACH_MAPPING (mapping, device, 0, SIZE_MAX) {
    const void *host = (const void *)mapping->host.start;
    fprintf(stderr,
            "%s: %s host=%p device=%p bytes=%zu structured=%" PRId64 " dynamic=%" PRId64 "\n",
            site_phrase(mapping->site).text, variable_phrase(mapping->name).text, host,
            (void *)device_address(mapping, host), mapping->host.size,
            mapping->structured + mapping->declared, mapping->dynamic);
  }
  device_unlock(device);
}
