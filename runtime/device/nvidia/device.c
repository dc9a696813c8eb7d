// Opens the driver and each device's primary context, which CUDA's libraries share. Synchronous
// work goes to the default stream, so it is ordered with theirs; each async queue has its own.
#include "device/nvidia/nvidia.h"

#include "core/pool.h"

#include <dlfcn.h>
#include <stdio.h>

CudaDriver cuda;
static int device_count;
static Phrase why_none;

static const char *error_text(CUresult result) {
  const char *text = NULL;
  cuda.cuGetErrorString(result, &text);
  return text ? text : "unknown error";
}

// Returns the first name that the library lacks, or NULL.
static const char *bind_functions(void *library) {
  static const struct {
    const char *symbol;
    size_t offset;
  } functions[] = {
#define X(name, suffix, ...) {#name suffix, offsetof(CudaDriver, name)},
      CUDA_FUNCTIONS(X)
#undef X
  };
  for (int i = 0; i < COUNT_OF(functions); i++) {
    void **slot = (void **)((char *)&cuda + functions[i].offset);
    *slot = dlsym(library, functions[i].symbol);
    if (!*slot)
      return functions[i].symbol;
  }
  return NULL;
}

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    why_none = phrase("the NVIDIA driver is not installed (%s)", dlerror());
    return;
  }
  const char *missing = bind_functions(library);
  if (missing) {
    why_none = phrase("the NVIDIA driver is too old: it lacks %s", missing);
    return;
  }
  CUresult result = cuda.cuInit(0);
  if (!result)
    result = cuda.cuDeviceGetCount(&device_count);
  why_none = phrase("%s", result ? error_text(result) : "the machine has no GPU");
}

static int count_devices(const char **reason) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_driver);
  *reason = why_none.text;
  return device_count;
}

void gpu_check(const Device *device, CUresult result, const char *call) {
  // Destructors may run directives after the driver has shut down.
  if (!result || result == CUDA_ERROR_DEINITIALIZED)
    return;
  const Gpu *gpu = device->state;
  // The codes from there on are for faults of running kernels.
  if (result < CUDA_ERROR_ILLEGAL_ADDRESS || !gpu->last_kernel)
    fail(acc_error_other, "%s failed with CUDA error %u: %s", call, result, error_text(result));
  Phrase strays = {""};
  if (gpu->stray_count && result == CUDA_ERROR_ILLEGAL_ADDRESS)
    strays =
        phrase("%s (in kernel %s, %s)", strays_phrase(gpu->strays, gpu->stray_count, NULL).text,
               gpu->stray_kernel->symbol, site_phrase(gpu->stray_site).text);
  Phrase others = {""};
  if (gpu->first_kernel && gpu->first_kernel != gpu->last_kernel)
    others = phrase(", or one from %s (%s) on that had not been waited for,",
                    gpu->first_kernel->symbol, site_phrase(gpu->first_site).text);
  fail(acc_error_execution, "kernel %s (%s)%s failed with CUDA error %u: %s%s",
       gpu->last_kernel->symbol, site_phrase(gpu->last_site).text, others.text, result,
       error_text(result), strays.text);
}

Gpu *gpu_enter(const Device *device) {
  Gpu *gpu = device->state;
  CUcontext current = NULL;
  cuda.cuCtxGetCurrent(&current);
  if (current != gpu->context)
    CUDA(device, cuCtxSetCurrent, gpu->context);
  return gpu;
}

// Gangway's variable, in KiB, wins over that of NVIDIA's compilers. False if neither is set.
static bool set_limit(const Device *device, CUlimit limit, const char *ours, const char *nvidias) {
  size_t bytes = (size_t)setting_number(ours, 0, 1, INT32_MAX) * KIB;
  if (!bytes)
    bytes = setting_bytes(nvidias);
  if (bytes)
    gpu_check(device, cuda.cuCtxSetLimit(limit, bytes),
              phrase("obeying %s", setting_text(ours) ? ours : nvidias).text);
  return bytes;
}

static void open_device(Device *device) {
  Gpu *gpu = device->state = allocate(sizeof *gpu);
  int version = 0, processors = 0, threads = 0, pageable = 0;
  CUDA(device, cuDeviceGet, &gpu->device, device->number);
  CUDA(device, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device);
  gpu_enter(device);
  CUDA(device, cuDeviceGetName, gpu->name, sizeof gpu->name, gpu->device);
  CUDA(device, cuDriverGetVersion, &version);
  snprintf(gpu->driver, sizeof gpu->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
  CUDA(device, cuDeviceGetAttribute, &processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
       gpu->device);
  CUDA(device, cuDeviceGetAttribute, &threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
       gpu->device);
  CUDA(device, cuDeviceGetAttribute, &pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
       gpu->device);
  device->reaches_host_memory = pageable;
  device->resident_threads = (int64_t)processors * threads;
  device->handle = &gpu->device;
  device->context = gpu->context;
  gpu->has_stack_setting =
      set_limit(device, CU_LIMIT_STACK_SIZE, "GANGWAY_STACK_KIB", "NV_ACC_CUDA_STACKSIZE");
  gpu->has_heap_setting =
      set_limit(device, CU_LIMIT_MALLOC_HEAP_SIZE, "GANGWAY_HEAP_KIB", "NV_ACC_CUDA_HEAPSIZE");
  set_limit(device, CU_LIMIT_PRINTF_FIFO_SIZE, "GANGWAY_PRINTF_KIB", "NV_ACC_CUDA_PRINTFIFOSIZE");
}

static DeviceInfo describe(Device *device) {
  const Gpu *gpu = gpu_enter(device);
  DeviceInfo info = {gpu->name, "NVIDIA", gpu->driver, 0, 0};
  CUDA(device, cuMemGetInfo, &info.free_memory, &info.memory);
  return info;
}

static void *allocate_block(Device *device, const Block *block) {
  gpu_enter(device);
  CUdeviceptr address = 0;
  CUresult result = cuda.cuMemAlloc(&address, block->capacity);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return NULL;
  gpu_check(device, result, "cuMemAlloc");
  return (void *)address;
}

static void release(Device *device, void *address) {
  gpu_enter(device);
  CUDA(device, cuMemFree, (CUdeviceptr)address);
}

static void *allocate_heap(Device *device, HeapKind kind, size_t bytes) {
  gpu_enter(device);
  CUdeviceptr managed = 0;
  void *pinned = NULL;
  if (kind == MANAGED_HEAP)
    return cuda.cuMemAllocManaged(&managed, bytes, CU_MEM_ATTACH_GLOBAL) ? NULL : (void *)managed;
  return cuda.cuMemHostAlloc(&pinned, bytes, CU_MEMHOSTALLOC_PORTABLE) ? NULL : pinned;
}

static void release_heap(Device *device, HeapKind kind, void *address) {
  gpu_enter(device);
  if (kind == MANAGED_HEAP)
    CUDA(device, cuMemFree, (CUdeviceptr)address);
  else
    CUDA(device, cuMemFreeHost, address);
}

static bool owns(Device *device, const void *address) {
  gpu_enter(device);
  unsigned type = 0, is_managed = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void *results[] = {&type, &is_managed};
  return !cuda.cuPointerGetAttributes(COUNT_OF(attributes), attributes, results,
                                      (CUdeviceptr)address) &&
         (type == CU_MEMORYTYPE_DEVICE || is_managed);
}

static void open_queue(Queue *queue) {
  gpu_enter(queue->device);
  queue->state = allocate(sizeof(Stream));
  CUstream stream = NULL;
  if (queue->id == acc_async_sync)
    queue->is_shared = true;
  else
    CUDA(queue->device, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  queue->handle = stream;
}

static void zero(Queue *queue, void *address, size_t bytes) {
  gpu_enter(queue->device);
  CUDA(queue->device, cuMemsetD8Async, (CUdeviceptr)address, 0, bytes, queue->handle);
}

// A wait keeps the state that the event had, so one event serves a stream for ever.
static void join(Queue *queue, Queue *other) {
  Stream *stream = other->state;
  gpu_enter(queue->device);
  if (!stream->event)
    CUDA(queue->device, cuEventCreate, &stream->event, CU_EVENT_DISABLE_TIMING);
  CUDA(queue->device, cuEventRecord, stream->event, other->handle);
  CUDA(queue->device, cuStreamWaitEvent, queue->handle, stream->event, 0);
  gpu_inherit_deliveries(queue, other);
}

static bool is_done(Queue *queue) {
  gpu_enter(queue->device);
  CUresult result = cuda.cuStreamQuery(queue->handle);
  if (result == CUDA_ERROR_NOT_READY)
    return false;
  gpu_check(queue->device, result, "cuStreamQuery");
  return true;
}

static void wait_for(Queue *queue) {
  gpu_enter(queue->device);
  CUDA(queue->device, cuStreamSynchronize, queue->handle);
}

static void settle(Queue *queue, uint64_t clock) {
  gpu_deliver(queue, clock);
  Gpu *gpu = queue->device->state;
  if (queue->last_work <= clock && queues_oldest_work(queue->device, queue) == UINT64_MAX) {
    gpu->stray_count = 0;
    gpu->first_kernel = NULL;
  }
}

static void bind_thread(Device *device) {
  gpu_enter(device);
}

const DeviceKind nvidia_kind = {.name = "nvidia",
                                .type = acc_device_nvidia,
                                .built_as = GW_FOR_NVIDIA,
                                .reuses_memory = true,
                                .count = count_devices,
                                .open = open_device,
                                .describe = describe,
                                .bind_thread = bind_thread,
                                .allocate = allocate_block,
                                .release = release,
                                .allocate_heap = allocate_heap,
                                .release_heap = release_heap,
                                .owns = owns,
                                .prepare = gpu_prepare,
                                .has_slot = gpu_has_slot,
                                .open_queue = open_queue,
                                .copy = gpu_copy,
                                .zero = zero,
                                .launch = gpu_launch,
                                .join = join,
                                .is_done = is_done,
                                .wait = wait_for,
                                .settle = settle};
