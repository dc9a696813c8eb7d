// Each GPU's primary context, which the program's own CUDA code and CUDA's libraries share with us.
// They may make another one current, and may destroy this one.
#include "device/nvidia/nvidia.h"

// The context that we last left current in this thread. Any other is the program's choice.
static _Thread_local CUcontext bound;
// What gpu_leave() makes current again.
static _Thread_local CUcontext displaced;
static _Thread_local bool has_displaced;

static _Noreturn void fail_lost(const Device *device) {
  static const char *const causes[] = {
      [LOST_BY_RESET] =
          "the program reset it while it held data; call acc_shutdown before the reset, "
          "and do not reset it under -gpu=managed or -gpu=pinned",
      [LOST_BY_FORK] = "this process was forked after CUDA had started; fork before the first "
                       "directive or OpenACC routine",
      [LOST_BY_EXIT] = "the program is ending and the NVIDIA driver has stopped; it waits for "
                       "destructors if the program itself is linked with Gangway's runtime"};
  fail(acc_error_device_unavailable, "GPU %d cannot be used: %s", device->number,
       causes[gpu_numbered(device->number)->loss]);
}

static Gpu *switch_to(const Device *device, bool is_visit) {
  Gpu *gpu = device->state;
  CUcontext current = NULL;
  if (!gpu->loss && cuda.cuCtxGetCurrent(&current) == CUDA_ERROR_DEINITIALIZED)
    gpu->loss = LOST_BY_EXIT;
  if (gpu->loss)
    return NULL;
  if (current == gpu->context)
    return gpu;
  if (!has_displaced && (is_visit || (current && current != bound))) {
    displaced = current;
    has_displaced = true;
  }
  if (!has_displaced)
    bound = gpu->context;
  CUDA(device, cuCtxSetCurrent, gpu->context);
  return gpu;
}

Gpu *gpu_try_enter(const Device *device) {
  return switch_to(device, false);
}

Gpu *gpu_enter(const Device *device) {
  if (!switch_to(device, false))
    fail_lost(device);
  return device->state;
}

Gpu *gpu_visit(const Device *device) {
  if (!switch_to(device, true))
    fail_lost(device);
  return device->state;
}

void gpu_leave(void) {
  if (has_displaced)
    cuda.cuCtxSetCurrent(displaced);
  has_displaced = false;
}

void gpu_bind_thread(Device *device) {
  const Gpu *gpu = gpu_try_enter(device);
  if (gpu && has_displaced)
    bound = gpu->context;
  has_displaced = false;
}

int gpu_chosen_by_program(void) {
  CUcontext current = NULL;
  CUdevice device;
  if (cuda.cuCtxGetCurrent(&current) || !current || current == bound ||
      cuda.cuCtxGetDevice(&device))
    return -1;
  for (int number = 0; number < kind_count(&nvidia_kind); number++)
    if (gpu_numbered(number)->device == device)
      return number;
  return -1;
}

void gpu_open_context(Device *device) {
  Gpu *gpu = device->state = gpu_numbered(device->number);
  CUresult result = cuda.cuDevicePrimaryCtxRetain(&gpu->context, gpu->device);
  if (gpu->loss != LOST_BY_FORK)
    gpu->loss = result == CUDA_ERROR_DEINITIALIZED ? LOST_BY_EXIT : NOT_LOST;
  if (gpu->loss)
    fail_lost(device);
  gpu_check(device, result, "cuDevicePrimaryCtxRetain");
  cuda.cuCtxGetId(gpu->context, &gpu->context_id);
}

// The driver destroys the context unless the program holds it too.
bool gpu_close_context(Device *device) {
  Gpu *gpu = device->state;
  if (gpu->loss || cuda.cuDevicePrimaryCtxRelease(gpu->device))
    return false;
  gpu->loss = LOST_BY_RESET;
  return true;
}

// A primary context keeps its handle through a reset, and comes back with another id.
bool gpu_was_reset(Device *device) {
  Gpu *gpu = device->state;
  if (gpu->loss)
    return gpu->loss == LOST_BY_RESET;
  unsigned long long id = gpu->context_id;
  CUresult result = cuda.cuCtxGetId(gpu->context, &id);
  if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT ||
      id != gpu->context_id)
    gpu->loss = LOST_BY_RESET;
  return gpu->loss;
}
