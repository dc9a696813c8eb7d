#include "fortran/cuda/core/gpu.h"

#include <dlfcn.h>

static MoreDriver driver;

static CUresult unsupported(void) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

static void bind_functions(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define X(name, ...)                                                                               \
  *(void **)&driver.name = dlsym(library, #name) ? dlsym(library, #name) : (void *)unsupported;
  CUDAFOR_FUNCTIONS(X)
#undef X
}

const MoreDriver *enter_gpu(Device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, bind_functions);
  device_lock(device);
  queues_submit(device);
  gpu_enter(device);
  return &driver;
}

// The driver's other codes are the runtime's too.
Status leave_gpu(Device *device, CUresult result) {
  enum { FIRST_FAULT = 714, LAST_FAULT = 719 };
  if (result == CUDA_ERROR_ILLEGAL_ADDRESS || (result >= FIRST_FAULT && result <= LAST_FAULT))
    gpu_check(device, result, here.function);
  device_unlock(device);
  return report((Status)result);
}
