// Copies between the host and a GPU. The driver moves ordinary host memory through one pinned
// buffer on one thread, and blocks on every copy to the host. So:
//
// - large copies are cut into chunks, which several threads move through their own pinned buffers;
// - small synchronous copies to the host land in a pinned buffer, and are delivered after the
//   directive's one wait;
// - asynchronous copies to the host land in a pinned buffer, and the stream itself delivers them.
#include "device/nvidia/nvidia.h"

#include "core/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
  SMALL_BYTES = 64 * KIB,
  LARGE_BYTES = 4 * MIB,
  CHUNK_BYTES = 2 * MIB,
  SYNC_BUFFER_BYTES = 256 * KIB,
  MAX_PIPELINES = 8,
  DEPTH = 2,
};

struct Pipeline {
  CUstream stream;
  char *buffers[DEPTH];
  CUevent events[DEPTH];
};

static char *pinned(const Device *device, size_t bytes) {
  void *memory = NULL;
  CUDA(device, cuMemHostAlloc, &memory, bytes, 0);
  return memory;
}

static void copy_directly(const Device *device, Direction direction, char *to, const char *from,
                          size_t bytes, CUstream stream) {
  if (direction == TO_DEVICE)
    CUDA(device, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, stream);
  else if (direction == TO_HOST)
    CUDA(device, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, stream);
  else
    CUDA(device, cuMemcpyDtoDAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

// ---- Large copies

typedef struct {
  const Device *device;
  const Copy *copy;
  Site site;
  size_t chunk;
  atomic_size_t next;
} Transfer;

// Chunk by chunk, the bus works on one buffer while the thread works on the other.
static void run_pipeline(int member, int members, void *context) {
  (void)members;
  Transfer *transfer = context;
  const Device *device = transfer->device;
  const Copy *copy = transfer->copy;
  const Pipeline *pipeline = &gpu_enter(device)->pipelines[member];
  here = transfer->site;
  size_t offsets[DEPTH] = {0}, sizes[DEPTH] = {0};
  for (int slot = 0, empty_slots = 0; empty_slots < DEPTH; slot = (slot + 1) % DEPTH) {
    char *buffer = pipeline->buffers[slot];
    if (sizes[slot])
      CUDA(device, cuEventSynchronize, pipeline->events[slot]);
    if (sizes[slot] && copy->direction == TO_HOST)
      memcpy(copy->to + offsets[slot], buffer, sizes[slot]);

    size_t offset = offsets[slot] = atomic_fetch_add(&transfer->next, transfer->chunk);
    size_t bytes = sizes[slot] = offset < copy->bytes ? min_size(transfer->chunk, copy->bytes - offset) : 0;
    if (!bytes) {
      empty_slots++;
      continue;
    }
    if (copy->direction == TO_DEVICE)
      copy_directly(device, TO_DEVICE, copy->to + offset, memcpy(buffer, copy->from + offset, bytes),
                    bytes, pipeline->stream);
    else
      copy_directly(device, TO_HOST, buffer, copy->from + offset, bytes, pipeline->stream);
    CUDA(device, cuEventRecord, pipeline->events[slot], pipeline->stream);
  }
}

static void open_pipelines(const Device *device, Gpu *gpu) {
  gpu->pipeline_count = (int)min_size((size_t)team_size(), MAX_PIPELINES);
  gpu->pipelines = allocate((size_t)gpu->pipeline_count * sizeof(Pipeline));
  char *memory = pinned(device, (size_t)gpu->pipeline_count * DEPTH * CHUNK_BYTES);
  for (int i = 0; i < gpu->pipeline_count; i++) {
    Pipeline *pipeline = &gpu->pipelines[i];
    CUDA(device, cuStreamCreate, &pipeline->stream, CU_STREAM_NON_BLOCKING);
    for (int slot = 0; slot < DEPTH; slot++, memory += CHUNK_BYTES) {
      pipeline->buffers[slot] = memory;
      CUDA(device, cuEventCreate, &pipeline->events[slot], CU_EVENT_DISABLE_TIMING);
    }
  }
}

static void copy_large(Queue *queue, const Copy *copy) {
  const Device *device = queue->device;
  Gpu *gpu = device->state;
  if (!gpu->pipelines)
    open_pipelines(device, gpu);
  CUDA(device, cuStreamSynchronize, queue->handle);
  gpu_deliver(queue, UINT64_MAX);
  size_t share = round_up(copy->bytes / ((size_t)gpu->pipeline_count * 2 * DEPTH), 256 * KIB);
  Transfer transfer = {device, copy, here, min_size(share, CHUNK_BYTES), 0};
  team_run(run_pipeline, &transfer, gpu->pipeline_count);
}

// ---- Copies to the host through the queue's buffer

void gpu_deliver(Queue *queue, uint64_t clock) {
  Stream *stream = queue->state;
  int kept = 0;
  for (int i = 0; i < stream->deliveries.count; i++) {
    Delivery delivery = stream->deliveries.items[i];
    if (delivery.clock <= clock)
      memcpy(delivery.to, delivery.from, delivery.bytes);
    else
      stream->deliveries.items[kept++] = delivery;
  }
  stream->deliveries.count = kept;
  if (!kept)
    stream->buffer_used = 0;
}

static void flush_deliveries(Queue *queue) {
  if (!((const Stream *)queue->state)->deliveries.count)
    return;
  CUDA(queue->device, cuStreamSynchronize, queue->handle);
  gpu_deliver(queue, UINT64_MAX);
}

static void download_small(Queue *queue, const Copy *copy) {
  Stream *stream = queue->state;
  if (!stream->buffer)
    stream->buffer = pinned(queue->device, SYNC_BUFFER_BYTES);
  if (stream->buffer_used + copy->bytes > SYNC_BUFFER_BYTES)
    flush_deliveries(queue);
  char *landing = stream->buffer + stream->buffer_used;
  stream->buffer_used += round_up(copy->bytes, 64);
  copy_directly(queue->device, TO_HOST, landing, copy->from, copy->bytes, queue->handle);
  list_push(&stream->deliveries, (Delivery){copy->to, landing, copy->bytes, queue->last_work});
}

static void deliver_in_stream(void *context) {
  Delivery *delivery = context;
  memcpy(delivery->to, delivery->from, delivery->bytes);
  free(delivery);
}

// The stream orders each chunk after the delivery of the last, so one buffer is enough.
static void download_later(Queue *queue, const Copy *copy) {
  Stream *stream = queue->state;
  size_t wanted = copy->bytes > SMALL_BYTES ? CHUNK_BYTES : SMALL_BYTES;
  if (stream->buffer_bytes < wanted) {
    if (stream->buffer) {
      CUDA(queue->device, cuStreamSynchronize, queue->handle);
      CUDA(queue->device, cuMemFreeHost, stream->buffer);
    }
    stream->buffer = pinned(queue->device, wanted);
    stream->buffer_bytes = wanted;
  }
  for (size_t offset = 0; offset < copy->bytes; offset += CHUNK_BYTES) {
    Delivery delivery = {copy->to + offset, stream->buffer, min_size(CHUNK_BYTES, copy->bytes - offset), 0};
    copy_directly(queue->device, TO_HOST, stream->buffer, copy->from + offset, delivery.bytes, queue->handle);
    CUDA(queue->device, cuLaunchHostFunc, queue->handle, deliver_in_stream, duplicate(&delivery, sizeof delivery));
  }
}

// ---- Choosing among them

static void copy_rows(Queue *queue, const Copy *copy) {
  bool is_upload = copy->direction == TO_DEVICE;
  CUDA_MEMCPY2D rows = {.srcMemoryType = is_upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                        .srcHost = copy->from,
                        .srcDevice = (CUdeviceptr)copy->from,
                        .srcPitch = copy->pitch,
                        .dstMemoryType = is_upload ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                        .dstHost = copy->to,
                        .dstDevice = (CUdeviceptr)copy->to,
                        .dstPitch = copy->pitch,
                        .WidthInBytes = copy->bytes,
                        .Height = copy->rows};
  flush_deliveries(queue);
  // The driver may refuse a pitch that it did not choose.
  if (!cuda.cuMemcpy2DAsync(&rows, queue->handle))
    return;
  for (size_t offset = 0; offset < copy->rows * copy->pitch; offset += copy->pitch)
    gpu_copy(queue, &(Copy){copy->direction, copy->to + offset, copy->from + offset, copy->bytes, 1, copy->bytes});
}

// Pinned, managed or device memory, which the driver copies at full speed.
static bool is_known_to_driver(const void *host) {
  unsigned type = 0;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void *result = &type;
  return !cuda.cuPointerGetAttributes(1, &attribute, &result, (CUdeviceptr)host) && type;
}

void gpu_copy(Queue *queue, const Copy *copy) {
  gpu_enter(queue->device);
  bool is_sync = queue->id == acc_async_sync, is_download = copy->direction == TO_HOST;
  if (copy->rows > 1) {
    copy_rows(queue, copy);
    return;
  }
  if (is_download && is_sync && copy->bytes <= SMALL_BYTES) {
    download_small(queue, copy);
    return;
  }
  if (is_download)
    flush_deliveries(queue);
  bool is_direct = copy->direction == WITHIN_DEVICE || (!is_download && copy->bytes < LARGE_BYTES) ||
                   is_known_to_driver(is_download ? copy->to : copy->from);
  if (!is_direct && is_download && !is_sync)
    download_later(queue, copy);
  else if (!is_direct && copy->bytes >= LARGE_BYTES)
    copy_large(queue, copy);
  else
    copy_directly(queue->device, copy->direction, copy->to, copy->from, copy->bytes, queue->handle);
}
