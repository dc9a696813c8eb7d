// cudafor's routines for devices and errors. Its devices are those of OpenACC's current type.
#include "fortran/cuda/core/gpu.h"

#include "core/pool.h"
#include "openacc.h"

#include <string.h>

static _Thread_local Status last_error;

Status report(Status status) {
  if (status != SUCCESS && status != NOT_READY)
    last_error = status;
  return status;
}

static void enter(const char *function) {
  enter_routine(function + strlen("__gw_"));
}

Device *enter_cudafor(const char *function) {
  enter(function);
  return device_current();
}

// ---- Errors

EXPORT Status __gw_cudaPeekAtLastError(void) {
  return last_error;
}

EXPORT Status __gw_cudaGetLastError(void) {
  Status status = last_error;
  last_error = SUCCESS;
  return status;
}

EXPORT const char *__gw_cuda_error_text(Status status, int32_t wants_name) {
  static const struct {
    Status status;
    const char *texts[2];
  } known[] = {
      {SUCCESS, {"no error", "cudaSuccess"}},
      {INVALID_VALUE, {"invalid argument", "cudaErrorInvalidValue"}},
      {NO_MEMORY, {"out of memory", "cudaErrorMemoryAllocation"}},
      {INVALID_CONFIGURATION, {"invalid configuration argument", "cudaErrorInvalidConfiguration"}},
      {INVALID_PITCH, {"invalid pitch argument", "cudaErrorInvalidPitchValue"}},
      {INVALID_DEVICE, {"invalid device ordinal", "cudaErrorInvalidDevice"}},
      {INVALID_HANDLE, {"invalid resource handle", "cudaErrorInvalidResourceHandle"}},
      {NOT_READY, {"device not ready", "cudaErrorNotReady"}}};
  for (int i = 0; i < COUNT_OF(known); i++)
    if (known[i].status == status)
      return known[i].texts[wants_name != 0];
  return cuda.cuGetErrorString ? gpu_error_text(status) : "unknown error";
}

// ---- Choosing a device

// NULL if there is no such device.
static Device *numbered(int number) {
  const DeviceKind *kind = device_selected()->kind;
  return number >= 0 && number < kind_count(kind) ? device_get(kind, number) : NULL;
}

EXPORT Status __gw_cudaGetDeviceCount(int32_t *count) {
  enter(__func__);
  *count = kind_count(device_selected()->kind);
  return SUCCESS;
}

EXPORT Status __gw_cudaGetDevice(int32_t *number) {
  enter(__func__);
  *number = device_selected()->number;
  return SUCCESS;
}

EXPORT Status __gw_cudaSetDevice(int32_t number) {
  enter(__func__);
  Device *device = numbered(number);
  if (!device)
    return report(INVALID_DEVICE);
  device_select(device);
  device_open(device);
  if (device->kind->bind_thread)
    device->kind->bind_thread(device);
  return SUCCESS;
}

EXPORT Status __gw_cudaDeviceSynchronize(void) {
  return wait_for_stream(ENTER(), NULL);
}

EXPORT Status __gw_cudaDeviceReset(void) {
  device_shut_down(ENTER());
  return SUCCESS;
}

// ---- Properties

// The answers of a device that is no GPU, by CUdevice_attribute. The others are 0.
static const int32_t usual_attributes[] = {[1] = MAX_BLOCK_THREADS,
                                           [2] = 1024,
                                           [3] = 1024,
                                           [4] = 64,
                                           [5] = INT32_MAX,
                                           [6] = 65535,
                                           [7] = 65535,
                                           [8] = 48 << 10,
                                           [9] = 64 << 10,
                                           [10] = 32,
                                           [11] = INT32_MAX,
                                           [12] = 65536,
                                           [13] = 1000000,
                                           [14] = 512,
                                           [15] = 1,
                                           [16] = 2,
                                           [19] = 1,
                                           [31] = 1,
                                           [36] = 1000000,
                                           [37] = 64,
                                           [39] = 2048,
                                           [40] = 1,
                                           [41] = 1,
                                           [75] = 7,
                                           [76] = 5,
                                           [81] = 228 << 10,
                                           [82] = 65536,
                                           [83] = 1,
                                           [87] = 1,
                                           [89] = 1,
                                           [97] = 227 << 10,
                                           [106] = 32};

EXPORT Status __gw_cudaDeviceGetAttribute(int32_t *value, int32_t attribute, int32_t number) {
  enter(__func__);
  const Device *device = numbered(number);
  if (!device)
    return report(INVALID_DEVICE);
  *value =
      attribute >= 0 && attribute < COUNT_OF(usual_attributes) ? usual_attributes[attribute] : 0;
  if (!is_gpu(device))
    return SUCCESS;
  return report((Status)cuda.cuDeviceGetAttribute(value, (CUdevice_attribute)attribute,
                                                  gpu_numbered(number)->device));
}

EXPORT Status __gw_cuda_describe(int32_t number, Argument *name, int64_t *memory) {
  enter_routine("cudaGetDeviceProperties");
  Device *device = numbered(number);
  if (!device)
    return report(INVALID_DEVICE);
  DeviceInfo info = device->kind->describe(device);
  memset(name->base_addr, ' ', name->elem_len);
  memcpy(name->base_addr, info.name, strnlen(info.name, name->elem_len));
  *memory = (int64_t)info.memory;
  return SUCCESS;
}

EXPORT Status __gw_cudaMemGetInfo(int64_t *free_bytes, int64_t *all_bytes) {
  const Device *device = ENTER();
  *free_bytes =
      (int64_t)acc_get_property(device->number, device->kind->type, acc_property_free_memory);
  *all_bytes = (int64_t)device->memory;
  return SUCCESS;
}

// Kernels are loaded by the driver, so its version is the runtime's too.
EXPORT Status __gw_cudaDriverGetVersion(int32_t *version) {
  enum { OLDEST = 11080 };
  enter(__func__);
  *version = OLDEST;
  return is_gpu(device_selected()) ? report((Status)cuda.cuDriverGetVersion(version)) : SUCCESS;
}

// ---- Settings. Only a GPU has any.

EXPORT Status __gw_cudaDeviceSetLimit(int32_t limit, size_t value) {
  Device *device = ENTER();
  if (!is_gpu(device))
    return SUCCESS;
  enter_gpu(device);
  Gpu *gpu = device->state;
  gpu->has_stack_setting |= limit == CU_LIMIT_STACK_SIZE;
  gpu->has_heap_setting |= limit == CU_LIMIT_MALLOC_HEAP_SIZE;
  return leave_gpu(device, cuda.cuCtxSetLimit((CUlimit)limit, value));
}

EXPORT Status __gw_cudaDeviceGetLimit(size_t *value, int32_t limit) {
  Device *device = ENTER();
  *value = MIB;
  if (!is_gpu(device))
    return SUCCESS;
  enter_gpu(device);
  return leave_gpu(device, cuda.cuCtxGetLimit(value, (CUlimit)limit));
}

// For what only asks for speed, or for what a launch gets unasked.
EXPORT Status __gw_cuda_accept(void) {
  return SUCCESS;
}

EXPORT Status __gw_cudaProfilerStart(void) {
  Device *device = ENTER();
  return is_gpu(device) ? leave_gpu(device, enter_gpu(device)->cuProfilerStart()) : SUCCESS;
}

EXPORT Status __gw_cudaProfilerStop(void) {
  Device *device = ENTER();
  return is_gpu(device) ? leave_gpu(device, enter_gpu(device)->cuProfilerStop()) : SUCCESS;
}

// ---- Peers. A kernel on sim reaches only its own device's memory.

EXPORT Status __gw_cudaDeviceCanAccessPeer(int32_t *can, int32_t number, int32_t peer) {
  Device *device = ENTER();
  *can = 0;
  if (!numbered(number) || !numbered(peer))
    return report(INVALID_DEVICE);
  if (!is_gpu(device))
    return SUCCESS;
  return leave_gpu(device, enter_gpu(device)->cuDeviceCanAccessPeer(
                               can, gpu_numbered(number)->device, gpu_numbered(peer)->device));
}

static Status set_peer_access(Device *device, int32_t peer, bool is_wanted) {
  if (!numbered(peer) || !is_gpu(device))
    return report(INVALID_DEVICE);
  CUcontext context = ((const Gpu *)device_open(numbered(peer))->state)->context;
  const MoreDriver *driver = enter_gpu(device);
  return leave_gpu(device, is_wanted ? driver->cuCtxEnablePeerAccess(context, 0)
                                     : driver->cuCtxDisablePeerAccess(context));
}

EXPORT Status __gw_cudaDeviceEnablePeerAccess(int32_t peer) {
  return set_peer_access(ENTER(), peer, true);
}

EXPORT Status __gw_cudaDeviceDisablePeerAccess(int32_t peer) {
  return set_peer_access(ENTER(), peer, false);
}
