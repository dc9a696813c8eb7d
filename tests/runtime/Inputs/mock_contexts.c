// The GPUs and contexts of the mock driver. Like the real one, it stops in an exit handler that
// cuInit registers, and does not work after a fork.
#include "mock_cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_GPUS = 4, MEMORY = 1 << 30, NOT_INITIALIZED = 3 };

static struct CUctx_st {
  int capability, references;
  unsigned long long id; // 0 while there is no context
} gpus[MAX_GPUS];
static int gpu_count;
static pid_t process;
static bool has_stopped;
static _Thread_local CUcontext current;

static CUresult driver_status(void) {
  return has_stopped ? CUDA_ERROR_DEINITIALIZED : process == getpid() ? 0 : NOT_INITIALIZED;
}

CUresult mock_status(void) {
  if (driver_status())
    return driver_status();
  return !current ? CUDA_ERROR_INVALID_CONTEXT : current->id ? 0 : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static void stop(void) {
  has_stopped = true;
  if (getenv("MOCK_SAYS_STOP"))
    puts("the driver stops");
}

CUresult cuInit(unsigned flags) {
  (void)flags;
  if (process)
    return driver_status();
  process = getpid();
  char *list = getenv("MOCK_GPUS") ? getenv("MOCK_GPUS") : "90";
  while (*list && gpu_count < MAX_GPUS)
    gpus[gpu_count++].capability = (int)strtol(list, &list, 10);
  atexit(stop);
  return 0;
}
CUresult cuDriverGetVersion(int *version) {
  *version = getenv("MOCK_OLD_DRIVER") ? 11040 : 13000;
  return 0;
}
CUresult cuDeviceGetCount(int *count) {
  *count = gpu_count;
  return 0;
}
CUresult cuDeviceGet(CUdevice *device, int number) {
  *device = number;
  return 0;
}
CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
  snprintf(name, (size_t)bytes, "Mock %d", device);
  return 0;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  int capability = gpus[device].capability;
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? capability / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? capability % 10
                                                                       : 64;
  return 0;
}
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  (void)device;
  *bytes = MEMORY;
  return 0;
}
CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  *available = *total = MEMORY;
  return mock_status();
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  static unsigned long long last_id;
  *context = &gpus[device];
  gpus[device].references++;
  if (!gpus[device].id)
    gpus[device].id = ++last_id;
  return driver_status();
}
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  if (!--gpus[device].references)
    gpus[device].id = 0;
  return driver_status();
}
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  gpus[device].id = 0;
  return driver_status();
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  if (context->id)
    *id = context->id;
  return driver_status() ? driver_status() : context->id ? 0 : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}
CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return driver_status();
}
CUresult cuCtxGetCurrent(CUcontext *context) {
  *context = current;
  return driver_status();
}
CUresult cuCtxGetDevice(CUdevice *device) {
  *device = mock_gpu();
  return mock_status();
}

void mock_set_gpu(int number) {
  cuInit(0);
  cuDevicePrimaryCtxRetain(&current, number);
}
int mock_gpu(void) {
  return current ? (int)(current - gpus) : -1;
}
bool mock_has_context(int number) {
  return gpus[number].id;
}
