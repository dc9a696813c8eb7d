// Device memory as the OpenACC and OpenMP routines see it. These take the lock themselves, and
// accept any open device.
#ifndef GANGWAY_CORE_MEMORY_H
#define GANGWAY_CORE_MEMORY_H

#include "core/device.h"

// NULL if there is not enough.
void *memory_allocate(Device *device, size_t bytes);
void memory_free(Device *device, void *address);
// The same for a device with memory of its own. The name is for messages, and may be NULL.
void *memory_take(Device *device, size_t bytes, const char *name);
// False if no device gave the program that address.
bool memory_give_back(void *address);

// False if part of the range is present; if it was not mapped so, or is in a data region.
bool memory_map(Device *device, const void *host, void *address, size_t bytes);
bool memory_unmap(Device *device, const void *host);

bool memory_is_present(Device *device, const void *host, size_t bytes);
// NULL if there is none.
void *memory_device_address(Device *device, const void *host);
void *memory_host_address(Device *device, const void *address);

void memory_copy(Device *device, Direction direction, void *to, const void *from, size_t bytes,
                 int64_t async);
// From device address to device address, after the work in queue `async` of both devices.
void memory_copy_between(Device *target, void *to, Device *source, const void *from, size_t bytes,
                         int64_t async);

#endif
