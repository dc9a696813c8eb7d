// Copies between the host and a GPU. The driver moves ordinary host memory through one pinned
// buffer on one thread, and blocks on every copy to the host. So:
//
// - large copies are cut into chunks, which several threads move through their own pinned buffers;
// - smaller copies to the host land in the queue's pinned buffer, and are delivered when the host
//   next waits for that queue, or for one that has waited for it;
// - the program may wait through CUDA instead, so a stream of host functions, the courier, makes
//   whatever deliveries are still due, and prints what kernels wrote. No queue waits for the
//   courier.
#include "device/nvidia/nvidia.h"

#include "core/threads.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_BYTES = 64 * KIB, MEDIUM_BYTES = MIB, LARGE_BYTES = 4 * MIB, CHUNK_BYTES = 2 * MIB };
enum { MAX_PIPELINES = 8, DEPTH = 2, MAX_JOINS = 256 };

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
static void run_pipeline(int member, int members, const TeamContext *context) {
  (void)members;
  Transfer *transfer = (Transfer *)context->words[0];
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
    size_t bytes = sizes[slot] =
        offset < copy->bytes ? min_size(transfer->chunk, copy->bytes - offset) : 0;
    if (!bytes) {
      empty_slots++;
      continue;
    }
    if (copy->direction == TO_DEVICE)
      copy_directly(device, TO_DEVICE, copy->to + offset,
                    memcpy(buffer, copy->from + offset, bytes), bytes, pipeline->stream);
    else
      copy_directly(device, TO_HOST, buffer, copy->from + offset, bytes, pipeline->stream);
    CUDA(device, cuEventRecord, pipeline->events[slot], pipeline->stream);
  }
  if (member)
    gpu_leave();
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
  size_t share = round_up(copy->bytes / ((size_t)gpu->pipeline_count * 2 * DEPTH), 128 * KIB);
  Transfer transfer = {device, copy, here, min_size(share, CHUNK_BYTES), 0};
  team_run(run_pipeline, (TeamContext){{(uintptr_t)&transfer}}, gpu->pipeline_count);
}

// ---- Copies to the host through the queue's buffer

static Gpu *gpu_of(const Queue *queue) {
  return queue->device->state;
}

static pthread_mutex_t *list_lock(const Queue *queue) {
  return &gpu_of(queue)->list_lock;
}

static void deliver(const Queue *queue, uint64_t clock, bool drops);

static void deliver_joined(const Queue *queue, uint64_t clock, bool drops) {
  Stream *stream = queue->state;
  while (stream->joins.count && stream->joins.items[0].clock <= clock) {
    deliver(stream->joins.items[0].other, stream->joins.items[0].clock, drops);
    memmove(stream->joins.items, stream->joins.items + 1,
            (size_t)--stream->joins.count * sizeof(Join));
  }
}

// Two queues may copy into the same memory, so what a queue waited for is delivered in its place.
// Both locks are held, but the program may add to the lists during each copy.
static void deliver(const Queue *queue, uint64_t clock, bool drops) {
  Stream *stream = queue->state;
  while (stream->delivered < stream->deliveries.count &&
         stream->deliveries.items[stream->delivered].clock <= clock) {
    Delivery delivery = stream->deliveries.items[stream->delivered];
    deliver_joined(queue, delivery.clock, drops);
    pthread_mutex_unlock(list_lock(queue));
    if (!drops)
      memcpy(delivery.to, delivery.from, delivery.bytes);
    pthread_mutex_lock(list_lock(queue));
    stream->delivered++;
  }
  deliver_joined(queue, clock, drops);
  if (stream->delivered == stream->deliveries.count)
    stream->buffer_used = (size_t)(stream->delivered = stream->deliveries.count = 0);
}

static bool owes_deliveries(const Queue *queue) {
  const Stream *stream = queue->state;
  pthread_mutex_lock(list_lock(queue));
  bool owes = stream->deliveries.count || stream->joins.count;
  pthread_mutex_unlock(list_lock(queue));
  return owes;
}

static void deliver_in_turn(const Queue *queue, uint64_t clock, bool drops) {
  if (!owes_deliveries(queue))
    return;
  pthread_mutex_lock(&gpu_of(queue)->delivery_lock);
  pthread_mutex_lock(list_lock(queue));
  deliver(queue, clock, drops);
  pthread_mutex_unlock(list_lock(queue));
  pthread_mutex_unlock(&gpu_of(queue)->delivery_lock);
}

void gpu_deliver(Queue *queue, uint64_t clock) {
  Loss loss = gpu_of(queue)->loss;
  bool lacks_buffers = loss == LOST_BY_RESET || loss == LOST_BY_FORK;
  deliver_in_turn(queue, clock, lacks_buffers || queue->device->drops_downloads);
}

typedef struct {
  Queue *queue;
  uint64_t clock;
} Errand;

// Runs on a thread of the driver's. Whoever holds the device's lock may be waiting for it.
static void run_errand(void *argument) {
  Errand *errand = argument;
  if (!errand->queue->device->is_exiting)
    deliver_in_turn(errand->queue, errand->clock, false);
  gpu_print_output(gpu_of(errand->queue), false);
  free(errand);
}

static void flush_deliveries(Queue *queue) {
  if (!owes_deliveries(queue))
    return;
  CUDA(queue->device, cuStreamSynchronize, queue->handle);
  gpu_deliver(queue, UINT64_MAX);
}

void gpu_send_courier(Queue *queue) {
  Stream *stream = queue->state;
  bool is_needed = stream->needs_courier && owes_deliveries(queue);
  stream->needs_courier = false;
  const Device *device = queue->device;
  Gpu *gpu = device->state;
  if (!(is_needed || (!queue->is_shared && gpu_expects_output(gpu))) || !gpu_try_enter(device))
    return;
  if (!gpu->courier)
    CUDA(device, cuStreamCreate, &gpu->courier, CU_STREAM_NON_BLOCKING);
  gpu_follow(gpu->courier, queue);
  Errand *errand = duplicate(&(Errand){queue, queue->last_work}, sizeof *errand);
  if (cuda.cuLaunchHostFunc(gpu->courier, run_errand, errand)) {
    free(errand);
    flush_deliveries(queue);
  }
}

void gpu_inherit_deliveries(Queue *queue, Queue *other) {
  Stream *stream = queue->state;
  if (!owes_deliveries(other))
    return;
  pthread_mutex_lock(list_lock(queue));
  list_push(&stream->joins, (Join){other, queue->last_work});
  bool has_many = stream->joins.count > MAX_JOINS;
  pthread_mutex_unlock(list_lock(queue));
  if (has_many || queue->is_shared)
    flush_deliveries(queue);
}

// The buffer grows to what the program copies between its waits, up to a limit.
static void make_room(Queue *queue, size_t bytes) {
  Stream *stream = queue->state;
  pthread_mutex_lock(list_lock(queue));
  size_t wanted = stream->buffer_used + bytes;
  pthread_mutex_unlock(list_lock(queue));
  if (wanted <= stream->buffer_bytes)
    return;
  flush_deliveries(queue);
  wanted = min_size(round_up(2 * wanted, SMALL_BYTES), (size_t)2 * LARGE_BYTES);
  if (wanted <= stream->buffer_bytes)
    return;
  if (stream->buffer)
    CUDA(queue->device, cuMemFreeHost, stream->buffer);
  stream->buffer = pinned(queue->device, wanted);
  stream->buffer_bytes = wanted;
}

static void download_to_buffer(Queue *queue, const Copy *copy) {
  Stream *stream = queue->state;
  make_room(queue, copy->bytes);
  pthread_mutex_lock(list_lock(queue));
  char *landing = stream->buffer + stream->buffer_used;
  stream->buffer_used += round_up(copy->bytes, 64);
  list_push(&stream->deliveries, (Delivery){copy->to, landing, copy->bytes, queue->last_work});
  pthread_mutex_unlock(list_lock(queue));
  stream->needs_courier = true;
  copy_directly(queue->device, TO_HOST, landing, copy->from, copy->bytes, queue->handle);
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
    gpu_copy(queue, &(Copy){copy->direction, copy->to + offset, copy->from + offset, copy->bytes, 1,
                            copy->bytes});
}

// Pinned, managed or device memory, which the driver copies at full speed.
static bool is_known_to_driver(const void *host) {
  unsigned type = 0;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void *result = &type;
  return !cuda.cuPointerGetAttributes(1, &attribute, &result, (CUdeviceptr)host) && type;
}

bool gpu_reads_late(Device *device, const void *host) {
  return gpu_try_enter(device) && is_known_to_driver(host);
}

// Pinning the pipelines' buffers takes as long as the driver does to copy about this much.
static bool is_worth_pipelines(Gpu *gpu, size_t bytes) {
  enum { BREAK_EVEN_BYTES = 64 * MIB };
  gpu->large_bytes += bytes;
  return gpu->large_bytes >= BREAK_EVEN_BYTES;
}

void gpu_copy(Queue *queue, const Copy *copy) {
  bool is_sync = queue->id == acc_async_sync, is_download = copy->direction == TO_HOST;
  // Deleting data from a GPU that is lost may still detach pointers there.
  if (!(is_download ? gpu_enter : gpu_try_enter)(queue->device))
    return;
  if (copy->rows > 1) {
    copy_rows(queue, copy);
    return;
  }
  const void *host = is_download ? copy->to : copy->from;
  bool is_small = copy->bytes <= SMALL_BYTES;
  bool is_direct = copy->direction == WITHIN_DEVICE || (!is_small && is_known_to_driver(host));
  // The program may wait for a stream that it shares without telling us.
  bool can_defer = is_sync ? is_small : copy->bytes < LARGE_BYTES && !queue->is_shared;
  if (!is_direct && is_download && can_defer) {
    download_to_buffer(queue, copy);
  } else if (!is_direct && copy->bytes >= (is_sync ? MEDIUM_BYTES : LARGE_BYTES) &&
             is_worth_pipelines(queue->device->state, copy->bytes)) {
    copy_large(queue, copy);
  } else {
    if (is_download)
      flush_deliveries(queue);
    copy_directly(queue->device, copy->direction, copy->to, copy->from, copy->bytes, queue->handle);
  }
}
