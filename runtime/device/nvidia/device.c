// A GPU's memory and streams. Synchronous work goes to the default stream, as that of CUDA's
// libraries does; each async queue has its own.
#include "device/nvidia/batch.h"
#include "device/nvidia/module.h"

#include "core/pool.h"

#include <stdlib.h>

void gpu_check(const Device *device, CUresult result, const char *call) {
  if (!result)
    return;
  const Gpu *gpu = device->state;
  // The codes from there on are for faults of running kernels.
  if (gpu->loss != LOST_BY_FORK)
    gpu_print_output(gpu, result >= CUDA_ERROR_ILLEGAL_ADDRESS);
  if (result < CUDA_ERROR_ILLEGAL_ADDRESS || !gpu->last_kernel)
    fail(acc_error_other, "%s failed with CUDA error %u: %s", call, result, gpu_error_text(result));
  Phrase strays = {""};
  if (gpu->stray_count && result == CUDA_ERROR_ILLEGAL_ADDRESS)
    strays =
        phrase("%s (in kernel %s, %s)", strays_phrase(gpu->strays, gpu->stray_count, NULL).text,
               gpu->stray_kernel->symbol, site_phrase(gpu->stray_site).text);
  Phrase others = {""};
  if (gpu->first_kernel && gpu->first_kernel != gpu->last_kernel)
    others = phrase(", or one from %s (%s) on that had not been waited for,",
                    gpu->first_kernel->symbol, site_phrase(gpu->first_site).text);
  fail(acc_error_execution, "kernel %s (%s)%s failed with CUDA error %u: %s%s%s",
       gpu->last_kernel->symbol, site_phrase(gpu->last_site).text, others.text, result,
       gpu_error_text(result), strays.text, gpu_stack_phrase(device).text);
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
  gpu_open_context(device);
  Gpu *gpu = gpu_visit(device);
  // These went with any earlier context.
  free(gpu->pipelines);
  gpu->pipelines = NULL;
  gpu->courier = NULL;
  gpu_forget_batches(gpu);
  gpu->stack_wanted = 0;
  int processors = 0, threads = 0, pageable = 0;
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
}

static DeviceInfo describe(Device *device) {
  const Gpu *gpu = gpu_numbered(device->number);
  DeviceInfo info = {gpu->name, "NVIDIA", gpu_driver_name(), gpu->memory, 0};
  if (gpu->context && !gpu_was_reset(device) && !gpu->loss) {
    gpu_visit(device);
    CUDA(device, cuMemGetInfo, &info.free_memory, &info.memory);
  }
  gpu_leave();
  return info;
}

static void *allocate_block(Device *device, const Block *block) {
  gpu_enter(device);
  CUdeviceptr address = 0;
  CUresult result = cuda.cuMemAlloc(&address, block->capacity);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return gpu_shrink_stack(device) ? allocate_block(device, block) : NULL;
  gpu_check(device, result, "cuMemAlloc");
  return (void *)address;
}

static void release(Device *device, void *address) {
  if (gpu_try_enter(device))
    CUDA(device, cuMemFree, (CUdeviceptr)address);
}

static void *allocate_heap(Device *device, HeapKind kind, size_t bytes) {
  gpu_enter(device);
  CUdeviceptr managed = 0;
  void *pinned = NULL;
  CUresult result = kind == MANAGED_HEAP
                        ? cuda.cuMemAllocManaged(&managed, bytes, CU_MEM_ATTACH_GLOBAL)
                        : cuda.cuMemHostAlloc(&pinned, bytes, CU_MEMHOSTALLOC_PORTABLE);
  gpu_leave();
  return result ? NULL : pinned ? pinned : (void *)managed;
}

static void release_heap(Device *device, HeapKind kind, void *address) {
  if (!gpu_try_enter(device))
    return;
  if (kind == MANAGED_HEAP)
    CUDA(device, cuMemFree, (CUdeviceptr)address);
  else
    CUDA(device, cuMemFreeHost, address);
  gpu_leave();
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
  Gpu *gpu = queue->device->state;
  if (!queue->state)
    queue->state = allocate(sizeof(Stream));
  // After a reset, the lists are empty and the driver's objects are gone.
  Stream *stream = queue->state;
  pthread_mutex_lock(&gpu->list_lock);
  *stream = (Stream){.deliveries = stream->deliveries, .joins = stream->joins};
  pthread_mutex_unlock(&gpu->list_lock);
  queue->handle = NULL;
  // What the program or a library puts in the default stream is ordered with the queues too.
  unsigned flags = queue->device->lets_sync_overtake ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
  if (queue->id == acc_async_sync)
    queue->is_shared = true;
  else if (gpu_try_enter(queue->device))
    CUDA(queue->device, cuStreamCreate, (CUstream *)&queue->handle, flags);
}

static void zero(Queue *queue, void *address, size_t bytes) {
  gpu_enter(queue->device);
  CUDA(queue->device, cuMemsetD8Async, (CUdeviceptr)address, 0, bytes, queue->handle);
}

// A wait keeps the state that the event had, so one event serves a stream for ever.
void gpu_follow(CUstream follower, const Queue *queue) {
  Stream *stream = queue->state;
  if (!stream->event)
    CUDA(queue->device, cuEventCreate, &stream->event, CU_EVENT_DISABLE_TIMING);
  CUDA(queue->device, cuEventRecord, stream->event, queue->handle);
  CUDA(queue->device, cuStreamWaitEvent, follower, stream->event, 0);
}

static void join(Queue *queue, Queue *other) {
  if (!gpu_try_enter(queue->device))
    return;
  gpu_follow(queue->handle, other);
  gpu_inherit_deliveries(queue, other);
}

static bool is_done(Queue *queue) {
  if (!gpu_try_enter(queue->device))
    return true;
  CUresult result = cuda.cuStreamQuery(queue->handle);
  if (result == CUDA_ERROR_NOT_READY)
    return false;
  gpu_check(queue->device, result, "cuStreamQuery");
  gpu_print_output(queue->device->state, false);
  return true;
}

static void wait_for(Queue *queue) {
  if (!gpu_try_enter(queue->device))
    return;
  CUDA(queue->device, cuStreamSynchronize, queue->handle);
  gpu_print_output(queue->device->state, false);
}

static void settle(Queue *queue, uint64_t clock) {
  gpu_deliver(queue, clock);
  Gpu *gpu = queue->device->state;
  if (queue->last_work <= clock && queues_oldest_work(queue->device, queue) == UINT64_MAX) {
    gpu->stray_count = 0;
    gpu->first_kernel = NULL;
  }
}

const DeviceKind nvidia_kind = {.name = "nvidia",
                                .type = acc_device_nvidia,
                                .built_as = GW_FOR_NVIDIA,
                                .reuses_memory = true,
                                .count = gpu_count,
                                .obstacle = gpu_obstacle,
                                .open = open_device,
                                .describe = describe,
                                .chosen_elsewhere = gpu_chosen_by_program,
                                .bind_thread = gpu_bind_thread,
                                .leave = gpu_leave,
                                .was_reset = gpu_was_reset,
                                .close = gpu_close_context,
                                .allocate = allocate_block,
                                .release = release,
                                .allocate_heap = allocate_heap,
                                .release_heap = release_heap,
                                .owns = owns,
                                .reads_late = gpu_reads_late,
                                .load_code = gpu_load_code,
                                .prepare = gpu_prepare,
                                .has_slot = gpu_has_slot,
                                .open_queue = open_queue,
                                .copy = gpu_copy,
                                .zero = zero,
                                .launch = gpu_launch,
                                .join = join,
                                .submit = gpu_submit,
                                .commit = gpu_send_courier,
                                .is_done = is_done,
                                .wait = wait_for,
                                .settle = settle};
