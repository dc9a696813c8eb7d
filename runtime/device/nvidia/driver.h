// The part of the CUDA driver API that we use. It is declared here so that Gangway builds without
// the toolkit; tests/runtime/cuda-api.c holds it against cuda.h.
#ifndef GANGWAY_DEVICE_NVIDIA_DRIVER_H
#define GANGWAY_DEVICE_NVIDIA_DRIVER_H

#include <stddef.h>

#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUpointer_attribute, CUlimit,
    CUjit_option, CUjitInputType, CUmemorytype;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra;
  void *kern;
  CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;
typedef struct {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  void *srcArray;
  size_t srcPitch;
  size_t dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  void *dstArray;
  size_t dstPitch;
  size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;
#endif

#define CUDA_CONSTANTS(X)                                                                          \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                   \
  X(CUDA_ERROR_DEINITIALIZED, 4)                                                                   \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                               \
  X(CUDA_ERROR_NOT_READY, 600)                                                                     \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                               \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                          \
  X(CUDA_ERROR_NOT_SUPPORTED, 801)                                                                 \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                  \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                        \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                              \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                              \
  X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)                                                \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                        \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                         \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                            \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                           \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                            \
  X(CU_MEMORYTYPE_HOST, 1)                                                                         \
  X(CU_MEMORYTYPE_DEVICE, 2)                                                                       \
  X(CU_LIMIT_STACK_SIZE, 0)                                                                        \
  X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)                                                                  \
  X(CU_JIT_MAX_REGISTERS, 0)                                                                       \
  X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                    \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                         \
  X(CU_JIT_INPUT_PTX, 1)                                                                           \
  X(CU_STREAM_DEFAULT, 0)                                                                          \
  X(CU_STREAM_NON_BLOCKING, 1)                                                                     \
  X(CU_EVENT_DISABLE_TIMING, 2)                                                                    \
  X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                   \
  X(CU_MEMHOSTREGISTER_DEVICEMAP, 2)                                                               \
  X(CU_MEM_ATTACH_GLOBAL, 1)

// The name in cuda.h, the suffix that it has in the library, and the parameters.
#define CUDA_FUNCTIONS(X)                                                                          \
  X(cuInit, "", unsigned)                                                                          \
  X(cuDriverGetVersion, "", int *)                                                                 \
  X(cuGetErrorString, "", CUresult, const char **)                                                 \
  X(cuDeviceGetCount, "", int *)                                                                   \
  X(cuDeviceGet, "", CUdevice *, int)                                                              \
  X(cuDeviceGetName, "", char *, int, CUdevice)                                                    \
  X(cuDeviceGetAttribute, "", int *, CUdevice_attribute, CUdevice)                                 \
  X(cuDevicePrimaryCtxRetain, "", CUcontext *, CUdevice)                                           \
  X(cuCtxSetCurrent, "", CUcontext)                                                                \
  X(cuCtxGetCurrent, "", CUcontext *)                                                              \
  X(cuCtxGetLimit, "", size_t *, CUlimit)                                                          \
  X(cuCtxSetLimit, "", CUlimit, size_t)                                                            \
  X(cuMemGetInfo, "_v2", size_t *, size_t *)                                                       \
  X(cuMemAlloc, "_v2", CUdeviceptr *, size_t)                                                      \
  X(cuMemAllocManaged, "", CUdeviceptr *, size_t, unsigned)                                        \
  X(cuMemFree, "_v2", CUdeviceptr)                                                                 \
  X(cuMemHostAlloc, "", void **, size_t, unsigned)                                                 \
  X(cuMemFreeHost, "", void *)                                                                     \
  X(cuPointerGetAttributes, "", unsigned, CUpointer_attribute *, void **, CUdeviceptr)             \
  X(cuMemcpyHtoDAsync, "_v2", CUdeviceptr, const void *, size_t, CUstream)                         \
  X(cuMemcpyDtoHAsync, "_v2", void *, CUdeviceptr, size_t, CUstream)                               \
  X(cuMemcpyDtoDAsync, "_v2", CUdeviceptr, CUdeviceptr, size_t, CUstream)                          \
  X(cuMemcpy2DAsync, "_v2", const CUDA_MEMCPY2D *, CUstream)                                       \
  X(cuMemsetD8Async, "", CUdeviceptr, unsigned char, size_t, CUstream)                             \
  X(cuStreamCreate, "", CUstream *, unsigned)                                                      \
  X(cuStreamQuery, "", CUstream)                                                                   \
  X(cuStreamSynchronize, "", CUstream)                                                             \
  X(cuStreamWaitEvent, "", CUstream, CUevent, unsigned)                                            \
  X(cuEventCreate, "", CUevent *, unsigned)                                                        \
  X(cuEventRecord, "", CUevent, CUstream)                                                          \
  X(cuEventSynchronize, "", CUevent)                                                               \
  X(cuModuleLoadDataEx, "", CUmodule *, const void *, unsigned, CUjit_option *, void **)           \
  X(cuModuleGetFunction, "", CUfunction *, CUmodule, const char *)                                 \
  X(cuModuleGetGlobal, "_v2", CUdeviceptr *, size_t *, CUmodule, const char *)                     \
  X(cuLinkCreate, "_v2", unsigned, CUjit_option *, void **, CUlinkState *)                         \
  X(cuLinkAddData, "_v2", CUlinkState, CUjitInputType, void *, size_t, const char *, unsigned,     \
    CUjit_option *, void **)                                                                       \
  X(cuLinkComplete, "", CUlinkState, void **, size_t *)                                            \
  X(cuLinkDestroy, "", CUlinkState)                                                                \
  X(cuFuncSetAttribute, "", CUfunction, CUfunction_attribute, int)                                 \
  X(cuLaunchKernel, "", CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
    unsigned, CUstream, void **, void **)

// Kernels run without these. One that the driver lacks returns CUDA_ERROR_NOT_SUPPORTED.
#define CUDA_OPTIONAL_FUNCTIONS(X)                                                                 \
  X(cuFuncGetAttribute, "", int *, CUfunction_attribute, CUfunction)                               \
  X(cuDeviceTotalMem, "_v2", size_t *, CUdevice)                                                   \
  X(cuDevicePrimaryCtxRelease, "_v2", CUdevice)                                                    \
  X(cuCtxGetDevice, "", CUdevice *)                                                                \
  X(cuCtxGetId, "", CUcontext, unsigned long long *)                                               \
  X(cuMemHostRegister, "_v2", void *, size_t, unsigned)                                            \
  X(cuMemHostGetDevicePointer, "_v2", CUdeviceptr *, void *, unsigned)                             \
  X(cuGraphCreate, "", CUgraph *, unsigned)                                                        \
  X(cuGraphDestroy, "", CUgraph)                                                                   \
  X(cuGraphAddKernelNode, "_v2", CUgraphNode *, CUgraph, const CUgraphNode *, size_t,              \
    const CUDA_KERNEL_NODE_PARAMS *)                                                               \
  X(cuGraphInstantiateWithFlags, "", CUgraphExec *, CUgraph, unsigned long long)                   \
  X(cuGraphExecKernelNodeSetParams, "_v2", CUgraphExec, CUgraphNode,                               \
    const CUDA_KERNEL_NODE_PARAMS *)                                                               \
  X(cuGraphLaunch, "", CUgraphExec, CUstream)                                                      \
  X(cuLaunchHostFunc, "", CUstream, void (*)(void *), void *)

#ifndef CUDA_VERSION
#define X(name, value) name = (value),
enum { CUDA_CONSTANTS(X) };
#undef X
#endif

typedef struct {
#define X(name, suffix, ...) CUresult (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
  CUDA_FUNCTIONS(X)
  CUDA_OPTIONAL_FUNCTIONS(X)
#undef X
} CudaDriver;

#endif
