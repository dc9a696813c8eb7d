// The memory of device, managed and pinned variables. On a device that shares the host's, all of it
// is the C library's.
#include "fortran/cuda/core/cuda.h"

#include "core/directive.h"
#include "core/heap.h"
#include "core/memory.h"
#include "device/sim/sim.h"

#include <stdlib.h>
#include <string.h>

static bool lives_on(Device *device, const void *address) {
  device_lock(device);
  bool is_found = pool_find(device, address) != NULL;
  device_unlock(device);
  return is_found;
}

typedef struct {
  const void *address;
  Device *owner;
} Search;

static void look_for_address(Device *device, void *context) {
  Search *search = context;
  if (pool_find(device, search->address))
    search->owner = device;
}

Device *owner_of(const void *address) {
  Device *device = device_current();
  if (device->kind->shares_memory)
    return NULL;
  has_device_variables = true;
  if (lives_on(device, address) || (is_managed(address) && __gw_heap_size(address)))
    return device;
  Search search = {address, NULL};
  for_each_open_device(look_for_address, &search);
  device_lock(device);
  if (!search.owner && device->kind->owns && device->kind->owns(device, address))
    search.owner = device;
  device_unlock(device);
  return search.owner;
}

EXPORT GwMemory __gw_cuda_memory_of(const void *address) {
  if (!owner_of(address))
    return __gw_heap_size(address) ? GW_PINNED_MEMORY : GW_HOST_MEMORY;
  return is_managed(address) ? GW_MANAGED_MEMORY : GW_DEVICE_MEMORY;
}

// ---- Allocation

static void *allocate_managed(Device *device, size_t bytes, const char *name) {
  void *address = heap_allocate(device, MANAGED_HEAP, bytes);
  if (address && device->kind == &sim_kind)
    region_watch(device, address, (Request){.name = name, .bytes = bytes});
  return address;
}

EXPORT void *__gw_cuda_allocate(size_t bytes, GwMemory memory, const char *name) {
  Device *device = device_current();
  bytes = max_size(bytes, 1);
  if (device->kind->shares_memory)
    return reallocarray(NULL, 1, bytes);
  has_device_variables = true;
  return memory == GW_DEVICE_MEMORY    ? memory_take(device, bytes, name)
         : memory == GW_MANAGED_MEMORY ? allocate_managed(device, bytes, name)
                                       : heap_allocate(device, PINNED_HEAP, bytes);
}

static void finish_with(Device *device, void *address) {
  queues_drain(device);
  if (device->kind == &sim_kind)
    region_unwatch(device, address);
}

EXPORT bool __gw_cuda_release(void *address) {
  if (!address)
    return true;
  if (device_selected()->kind->shares_memory) {
    free(address);
    return true;
  }
  if (__gw_heap_size(address)) {
    for_each_open_device(finish_with, address);
    return __gw_heap_free(address);
  }
  return memory_give_back(address);
}

static void *require(size_t bytes, GwMemory memory, const char *name) {
  void *address = __gw_cuda_allocate(bytes, memory, name);
  if (!address)
    fail(acc_error_out_of_memory, "the device has no room for the %zu bytes of %s", bytes,
         variable_phrase(name).text);
  return address;
}

EXPORT void *__gw_cuda_local(void *old, size_t bytes, GwMemory memory, const char *name) {
  __gw_cuda_release(old);
  return require(bytes, memory, name);
}

// ---- Static variables

typedef struct {
  Range host;
  void *address;
} Managed;

// All devices share one copy.
static void *managed_copy(void *host, size_t bytes, const char *name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static Ranges copies;
  pthread_mutex_lock(&lock);
  Managed *copy = (Managed *)ranges_overlap(&copies, (uintptr_t)host, 1);
  if (!copy) {
    void *address = memcpy(require(bytes, GW_MANAGED_MEMORY, name), host, bytes);
    copy = duplicate(&(Managed){{.start = (uintptr_t)host, .size = bytes}, address}, sizeof *copy);
    ranges_insert(&copies, &copy->host);
  }
  pthread_mutex_unlock(&lock);
  return copy->address;
}

// Until this is first called, kernels that name the variable copy the host's to and fro.
static Mapping *map_for_good(Device *device, void *host, size_t bytes, GwMemory memory,
                             const char *name) {
  queues_settle_host(device, host, bytes);
  void *address =
      memory == GW_MANAGED_MEMORY ? managed_copy(host, bytes, name) : require(bytes, memory, name);
  if (memory == GW_DEVICE_MEMORY)
    copy_rows(one_row(address, host, bytes), NULL);
  Mapping *mapping = present_borrow(device, host, address, bytes);
  mapping->declared = 1;
  return mapping;
}

EXPORT void *__gw_cuda_static(void *host, size_t bytes, GwMemory memory, const char *name) {
  Device *device = device_current();
  if (device->kind->shares_memory || !bytes)
    return host;
  has_device_variables = true;
  device_lock(device);
  Mapping *mapping = present_find(device, host, bytes);
  if (!mapping)
    mapping = map_for_good(device, host, bytes, memory, name);
  mapping->is_exposed = true;
  void *address = device_address(mapping, host);
  device_unlock(device);
  return address;
}
