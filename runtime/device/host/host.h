// What the devices that run on the host's processors have in common.
#ifndef GANGWAY_DEVICE_HOST_HOST_H
#define GANGWAY_DEVICE_HOST_HOST_H

#include "core/device.h"

DeviceInfo describe_host(Device *device);

// The gang that the calling thread runs, or last ran.
extern _Thread_local int64_t running_gang;

#endif
