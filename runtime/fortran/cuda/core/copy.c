// Copies between any kinds of memory, which the addresses tell apart.
#include "fortran/cuda/core/gpu.h"

#include "core/heap.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static void copy_on_host(Rows rows) {
  for (size_t row = 0; row < rows.rows; row++)
    memmove(rows.to + row * rows.to_pitch, rows.from + row * rows.from_pitch, rows.bytes);
}

static void copy_between(Device *target, Device *source, Rows rows, const StreamHandle *stream) {
  if (stream)
    wait_for_stream(device_current(), stream);
  wait_for_stream(target, NULL);
  wait_for_stream(source, NULL);
  for (size_t row = 0; row < rows.rows; row++) {
    char *to = rows.to + row * rows.to_pitch;
    const char *from = rows.from + row * rows.from_pitch;
    if (!is_gpu(target) ||
        leave_gpu(target, enter_gpu(target)->cuMemcpyPeerAsync(
                              (CUdeviceptr)to, (CUcontext)target->context, (CUdeviceptr)from,
                              (CUcontext)source->context, rows.bytes, NULL)))
      memory_copy_between(target, to, source, from, rows.bytes, acc_async_sync);
  }
  wait_for_stream(target, NULL);
}

// The driver may refuse a pitch that it did not choose.
static bool copy_at_once(Queue *queue, Direction direction, Rows rows) {
  CUDA_MEMCPY2D copy = {
      .srcMemoryType = direction == TO_DEVICE ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .srcHost = rows.from,
      .srcDevice = (CUdeviceptr)rows.from,
      .srcPitch = rows.from_pitch,
      .dstMemoryType = direction == TO_HOST ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .dstHost = rows.to,
      .dstDevice = (CUdeviceptr)rows.to,
      .dstPitch = rows.to_pitch,
      .WidthInBytes = rows.bytes,
      .Height = rows.rows};
  queues_settle_host(queue->device, NULL, SIZE_MAX);
  queue_note_work(queue);
  queues_submit(queue->device);
  gpu_enter(queue->device);
  return !cuda.cuMemcpy2DAsync(&copy, queue->handle);
}

static Queue *lock_queue(Device *device, const StreamHandle *stream) {
  int64_t number = stream && device == device_current() ? __gw_cuda_queue(*stream) : acc_async_sync;
  device_lock(device);
  return queue_get(device, number);
}

static void unlock_queue(Queue *queue) {
  queue_finish_if_sync(queue);
  device_unlock(queue->device);
}

static void copy_in_queue(Queue *queue, Direction direction, Rows rows) {
  if (rows.rows > 1 && is_gpu(queue->device) && copy_at_once(queue, direction, rows))
    return;
  for (size_t row = 0; row < rows.rows; row++)
    queue_copy_bytes(queue, direction, rows.to + row * rows.to_pitch,
                     rows.from + row * rows.from_pitch, rows.bytes, NULL);
}

void copy_rows(Rows rows, const StreamHandle *stream) {
  if (!rows.bytes || !rows.rows)
    return;
  if (rows.bytes == rows.to_pitch && rows.bytes == rows.from_pitch)
    rows = one_row(rows.to, rows.from, rows.bytes * rows.rows);
  Device *target = owner_of(rows.to), *source = owner_of(rows.from);
  if (!target && !source) {
    wait_for_stream(device_current(), stream);
    copy_on_host(rows);
  } else if (target && source && target != source) {
    copy_between(target, source, rows, stream);
  } else {
    Queue *queue = lock_queue(target ? target : source, stream);
    copy_in_queue(queue, !source ? TO_DEVICE : target ? WITHIN_DEVICE : TO_HOST, rows);
    // CUDA finishes a copy into pageable memory before it returns, and programs count on that.
    if (!target && !is_gpu(source) && !__gw_heap_size(rows.to))
      queue_drain(queue);
    unlock_queue(queue);
  }
}

// ---- Filling

static void repeat_on_host(char *address, const void *value, size_t value_bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    memcpy(address + i * value_bytes, value, value_bytes);
}

// The host sends a part, which the device then doubles.
static void repeat_in_queue(Queue *queue, char *address, const void *value, size_t value_bytes,
                            size_t count) {
  size_t bytes = value_bytes * count, sent = min_size(count, 64 * KIB / value_bytes + 1);
  char *part = reallocate(NULL, sent * value_bytes);
  repeat_on_host(part, value, value_bytes, sent);
  queue_copy_bytes(queue, TO_DEVICE, address, part, sent * value_bytes, NULL);
  free(part);
  for (size_t done = sent * value_bytes; done < bytes; done *= 2)
    queue_copy_bytes(queue, WITHIN_DEVICE, address + done, address, min_size(done, bytes - done),
                     NULL);
}

static bool is_zero(const char *value, size_t bytes) {
  return !*value && !memcmp(value, value + 1, bytes - 1);
}

void fill(char *address, const void *value, size_t value_bytes, size_t count,
          const StreamHandle *stream) {
  if (!value_bytes || !count)
    return;
  Device *device = owner_of(address);
  if (!device) {
    repeat_on_host(address, value, value_bytes, count);
    return;
  }
  Queue *queue = lock_queue(device, stream);
  if (is_zero(value, value_bytes))
    queue_zero(queue, address, value_bytes * count);
  else
    repeat_in_queue(queue, address, value, value_bytes, count);
  unlock_queue(queue);
}
