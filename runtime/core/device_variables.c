// Clauses on data that is on the device already. A compiler cannot always tell: a component, or
// another file's pointer, may lead to it.
#include "core/directive.h"

atomic_bool has_device_variables;

static bool is_devices_own(Device *device, const void *address) {
  if (present_overlap(device, (uintptr_t)address, 1))
    return false;
  return pool_find(device, address) || (device->kind->owns && device->kind->owns(device, address));
}

void pass_device_variables(GwDirective *directive) {
  enum {
    MAPS_NOTHING = GW_ATTACH_ONLY | GW_DEVICEPTR | GW_FIRSTPRIVATE | GW_POINTER | GW_INFERRED
  };
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->bytes && !(clause->flags & MAPS_NOTHING) &&
        is_devices_own(directive->device, (const void *)clause->start))
      clause->flags = clause->pointer ? GW_DEVICEPTR | GW_ATTACH_ONLY : GW_DEVICEPTR;
}
