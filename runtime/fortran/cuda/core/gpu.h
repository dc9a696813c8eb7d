// What only cudafor needs of the CUDA driver. These are the first versions of their symbols, which
// every driver has.
#ifndef GANGWAY_FORTRAN_CUDA_CORE_GPU_H
#define GANGWAY_FORTRAN_CUDA_CORE_GPU_H

#include "device/nvidia/nvidia.h"
#include "fortran/cuda/core/cuda.h"

#define CUDAFOR_FUNCTIONS(X)                                                                       \
  X(cuCtxSynchronize, void)                                                                        \
  X(cuCtxEnablePeerAccess, CUcontext, unsigned)                                                    \
  X(cuCtxDisablePeerAccess, CUcontext)                                                             \
  X(cuDeviceCanAccessPeer, int *, CUdevice, CUdevice)                                              \
  X(cuEventDestroy_v2, CUevent)                                                                    \
  X(cuEventElapsedTime, float *, CUevent, CUevent)                                                 \
  X(cuEventQuery, CUevent)                                                                         \
  X(cuMemAdvise, CUdeviceptr, size_t, unsigned, CUdevice)                                          \
  X(cuMemHostUnregister, void *)                                                                   \
  X(cuMemPrefetchAsync, CUdeviceptr, size_t, CUdevice, CUstream)                                   \
  X(cuMemcpyPeerAsync, CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream)           \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, CUfunction, int, size_t)                   \
  X(cuProfilerStart, void)                                                                         \
  X(cuProfilerStop, void)

typedef struct {
#define X(name, ...) CUresult (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
  CUDAFOR_FUNCTIONS(X)
#undef X
} MoreDriver;

// Makes the device's context the thread's, with all launches given to the driver, until
// leave_gpu(). That ends the program if the result is a kernel's fault.
const MoreDriver *enter_gpu(Device *device);
Status leave_gpu(Device *device, CUresult result);

#endif
