// Streams and events. A stream is the handle of one of the device's queues, so directives and
// chevrons that name the same stream are in the same order.
#include "core/clock.h"
#include "fortran/cuda/core/gpu.h"

#include <stdlib.h>

// Far above the numbers that programs give their queues.
enum { DEFAULT_STREAM_QUEUE = 1 << 30, FIRST_STREAM_QUEUE };
// cudaStreamLegacy and cudaStreamPerThread.
enum { LAST_DEFAULT_HANDLE = 2 };

static _Thread_local StreamHandle default_stream;
// These are each device's, under its lock.
static struct {
  int count;
  LIST(Queue *) destroyed;
} streams[MAX_DEVICES];

static Queue *new_queue(Device *device) {
  __typeof__(streams[0]) *own = &streams[device->number];
  Queue *queue = own->destroyed.count ? own->destroyed.items[--own->destroyed.count]
                                      : queue_get(device, FIRST_STREAM_QUEUE + own->count++);
  queue_share(queue);
  return queue;
}

// On a GPU, the host does not wait for this queue as it does for synchronous work, though both are
// CUDA's default stream. sim orders only synchronous work with all its queues.
static Queue *default_queue(Device *device) {
  if (!is_gpu(device))
    return device->sync_queue;
  Queue *queue = queue_get(device, DEFAULT_STREAM_QUEUE);
  queue->handle = NULL;
  queue_share(queue);
  return queue;
}

Queue *stream_queue(Device *device, StreamHandle stream) {
  if (device->kind->shares_memory)
    return NULL;
  if (stream >= 0 && stream <= LAST_DEFAULT_HANDLE)
    return default_queue(device);
  Queue *queue = queue_with_handle(device, (void *)stream);
  if (!queue && is_gpu(device)) { // other code has made it
    queue = queue_get(device, FIRST_STREAM_QUEUE + streams[device->number].count++);
    queue->handle = (void *)stream;
    queue_share(queue);
  }
  return queue;
}

typedef struct {
  StreamHandle stream;
  Device *found;
} Search;

static void look_for_stream(Device *device, void *context) {
  Search *search = context;
  if (!device->kind->shares_memory && queue_with_handle(device, (void *)search->stream))
    search->found = device;
}

// A program may wait for the stream of a device that is not current.
static Device *device_of(Device *current, StreamHandle stream) {
  Search search = {stream, current};
  if (stream > LAST_DEFAULT_HANDLE && kind_count(current->kind) > 1)
    for_each_open_device(look_for_stream, &search);
  return search.found;
}

// acc_async_sync on a device that has no queues, and GW_ALL_QUEUES for a handle that is no stream.
static int64_t queue_number(Device *device, StreamHandle stream) {
  device_lock(device);
  const Queue *queue = stream_queue(device, stream);
  device_unlock(device);
  return queue ? queue->id : device->kind->shares_memory ? acc_async_sync : GW_ALL_QUEUES;
}

EXPORT int32_t __gw_cuda_queue(StreamHandle stream) {
  int64_t number = queue_number(device_current(), stream);
  if (number == GW_ALL_QUEUES)
    fail(acc_error_invalid_async, "%td is not a stream of the current device", stream);
  return (int32_t)number;
}

Status wait_for_stream(Device *device, const StreamHandle *stream) {
  int64_t number = stream ? queue_number(device, *stream) : acc_async_sync;
  if (number == GW_ALL_QUEUES)
    return report(INVALID_HANDLE);
  queues_wait(device, number == acc_async_sync ? GW_ALL_QUEUES : number, NULL, acc_async_sync);
  // Libraries have streams of their own.
  return stream || !is_gpu(device) ? SUCCESS
                                   : leave_gpu(device, enter_gpu(device)->cuCtxSynchronize());
}

EXPORT void __gw_cuda_settle(void) {
  Device *device = device_selected();
  if (device->busy_queues.count)
    queues_wait(device, GW_ALL_QUEUES, NULL, acc_async_sync);
}

// Whatever its flags, a stream waits for the default stream, which is never wrong.
EXPORT Status __gw_cudaStreamCreate(StreamHandle *stream) {
  Device *device = ENTER();
  device_lock(device);
  *stream = device->kind->shares_memory ? 0 : (StreamHandle)new_queue(device)->handle;
  device_unlock(device);
  return SUCCESS;
}

EXPORT Status __gw_cudaStreamDestroy(StreamHandle stream) {
  Device *device = device_of(ENTER(), stream);
  if (device->kind->shares_memory)
    return SUCCESS;
  device_lock(device);
  Queue *queue = stream > LAST_DEFAULT_HANDLE ? stream_queue(device, stream) : NULL;
  __typeof__(streams[0].destroyed) *destroyed = &streams[device->number].destroyed;
  for (int i = 0; i < destroyed->count; i++)
    queue = destroyed->items[i] == queue ? NULL : queue;
  if (queue && queue->id >= FIRST_STREAM_QUEUE)
    list_push(destroyed, queue);
  device_unlock(device);
  return queue ? SUCCESS : report(INVALID_HANDLE);
}

EXPORT Status __gw_cudaStreamSynchronize(StreamHandle stream) {
  return wait_for_stream(device_of(ENTER(), stream), &stream);
}

EXPORT Status __gw_cuda_default_stream_synchronize(void) {
  return __gw_cudaStreamSynchronize(default_stream);
}

EXPORT Status __gw_cudaStreamQuery(StreamHandle stream) {
  Device *device = device_of(ENTER(), stream);
  int64_t number = queue_number(device, stream);
  if (number == GW_ALL_QUEUES)
    return report(INVALID_HANDLE);
  return queues_test(device, number) ? SUCCESS : NOT_READY;
}

EXPORT Status __gw_cudaDeviceGetStreamPriorityRange(int32_t *least, int32_t *greatest) {
  *least = *greatest = 0;
  return SUCCESS;
}

EXPORT Status __gw_cudaforSetDefaultStream(StreamHandle stream) {
  default_stream = stream;
  return SUCCESS;
}

EXPORT StreamHandle __gw_cuda_default_stream(void) {
  return default_stream;
}

// ---- Events. Away from a GPU, one is the time at which the host had waited for its stream.

typedef struct {
  double milliseconds; // 0 until it is recorded
} HostEvent;

static double now(void) {
  return (double)clock_nanoseconds() * 1e-6;
}

EXPORT Status __gw_cudaEventCreateWithFlags(void **event, uint32_t flags) {
  Device *device = ENTER();
  if (!is_gpu(device)) {
    *event = allocate(sizeof(HostEvent));
    return SUCCESS;
  }
  enter_gpu(device);
  return leave_gpu(device, cuda.cuEventCreate((CUevent *)event, flags));
}

EXPORT Status __gw_cudaEventCreate(void **event) {
  return __gw_cudaEventCreateWithFlags(event, 0);
}

EXPORT Status __gw_cudaEventDestroy(void *event) {
  Device *device = ENTER();
  if (is_gpu(device))
    return leave_gpu(device, enter_gpu(device)->cuEventDestroy_v2(event));
  free(event);
  return SUCCESS;
}

EXPORT Status __gw_cudaEventRecord(void *event, StreamHandle stream) {
  Device *device = device_of(ENTER(), stream);
  if (!event)
    return report(INVALID_HANDLE);
  if (!is_gpu(device)) {
    Status status = wait_for_stream(device, &stream);
    ((HostEvent *)event)->milliseconds = now();
    return status;
  }
  enter_gpu(device);
  return leave_gpu(device, cuda.cuEventRecord(event, stream_queue(device, stream)->handle));
}

// Other threads may use the device meanwhile.
EXPORT Status __gw_cudaEventSynchronize(void *event) {
  Device *device = ENTER();
  if (!is_gpu(device))
    return SUCCESS;
  CUresult result = cuda.cuEventSynchronize(event);
  enter_gpu(device);
  gpu_print_output(device->state, false);
  return leave_gpu(device, result);
}

EXPORT Status __gw_cudaEventQuery(void *event) {
  Device *device = ENTER();
  return is_gpu(device) ? leave_gpu(device, enter_gpu(device)->cuEventQuery(event)) : SUCCESS;
}

EXPORT Status __gw_cudaEventElapsedTime(float *milliseconds, void *start, void *end) {
  Device *device = ENTER();
  if (is_gpu(device))
    return leave_gpu(device, enter_gpu(device)->cuEventElapsedTime(milliseconds, start, end));
  const HostEvent *first = start, *last = end;
  if (!first || !last || first->milliseconds == 0 || last->milliseconds == 0)
    return report(INVALID_HANDLE);
  *milliseconds = (float)(last->milliseconds - first->milliseconds);
  return SUCCESS;
}

EXPORT Status __gw_cudaStreamWaitEvent(StreamHandle stream, void *event) {
  Device *device = device_of(ENTER(), stream);
  if (!is_gpu(device))
    return SUCCESS;
  enter_gpu(device);
  return leave_gpu(device, cuda.cuStreamWaitEvent(stream_queue(device, stream)->handle, event, 0));
}
