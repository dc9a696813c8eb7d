// cudafor's routines that tell of a kernel, which they are given as its host procedure.
#include "fortran/cuda/core/gpu.h"

typedef void Procedure(void);

static _Thread_local GwKernel **answer;

EXPORT int32_t __gw_cuda_answer(GwKernel *kernel) {
  if (answer)
    *answer = kernel;
  return answer != NULL;
}

static CUfunction function_of(Device *device, Procedure *procedure) {
  GwKernel *kernel = NULL;
  answer = &kernel;
  procedure();
  answer = NULL;
  if (!kernel)
    fail(acc_error_invalid_argument, "%s was given a procedure that is not a kernel",
         here.function);
  return gpu_function(device, kernel);
}

typedef struct {
  int64_t sizes[3]; // shared, constant and local
  int32_t most_threads, others[6];
} Attributes;

// The driver numbers them from the most threads, through the sizes, to the others.
EXPORT Status __gw_cudaFuncGetAttributes(Attributes *attributes, Procedure *procedure) {
  Device *device = ENTER();
  *attributes = (Attributes){.most_threads = MAX_BLOCK_THREADS};
  if (!is_gpu(device))
    return SUCCESS;
  enter_gpu(device);
  CUfunction function = function_of(device, procedure);
  CUresult result = cuda.cuFuncGetAttribute(&attributes->most_threads, 0, function);
  for (int i = 0, sizes = COUNT_OF(attributes->sizes);
       !result && i < sizes + COUNT_OF(attributes->others); i++) {
    int value = 0;
    result = cuda.cuFuncGetAttribute(&value, (CUfunction_attribute)(1 + i), function);
    if (i < sizes)
      attributes->sizes[i] = value;
    else
      attributes->others[i - sizes] = value;
  }
  return leave_gpu(device, result);
}

EXPORT Status __gw_cudaOccupancyMaxActiveBlocksPerMultiprocessor(int32_t *blocks,
                                                                 Procedure *procedure,
                                                                 int32_t threads, size_t bytes) {
  Device *device = ENTER();
  *blocks = 1;
  if (!is_gpu(device))
    return SUCCESS;
  const MoreDriver *driver = enter_gpu(device);
  return leave_gpu(device, driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(
                               blocks, function_of(device, procedure), threads, bytes));
}
