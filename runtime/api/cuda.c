// The routines through which CUDA's libraries share our context and streams.
#include "core/queue.h"

// NULL unless the current device is a GPU.
static Device *current_gpu(const char *routine) {
  enter_routine(routine);
  Device *device = device_current();
  if (device->kind != &nvidia_kind)
    return NULL;
  device->kind->bind_thread(device);
  return device;
}

EXPORT void *acc_get_current_cuda_device(void) {
  const Device *device = current_gpu(__func__);
  return device ? (void *)(intptr_t)*(const int *)device->handle : NULL;
}

EXPORT void *acc_get_current_cuda_context(void) {
  const Device *device = current_gpu(__func__);
  return device ? (void *)device->context : NULL;
}

// sim has streams too, for CUDA Fortran.
static Device *current_with_streams(const char *routine) {
  Device *device = current_gpu(routine);
  return device || device_current()->kind != &sim_kind ? device : device_current();
}

EXPORT void *acc_get_cuda_stream(int async) {
  Device *device = current_with_streams(__func__);
  if (!device)
    return NULL;
  device_lock(device);
  Queue *queue = queue_get(device, queue_resolve(async));
  // Copies that the runtime has yet to deliver would not be covered by the program's own waits.
  if (!queue->is_shared && queue->busy_since)
    queue_drain(queue);
  queue_share(queue);
  void *stream = queue->handle;
  device_unlock(device);
  return stream;
}

EXPORT int acc_set_cuda_stream(int async, void *stream) {
  Device *device = current_with_streams(__func__);
  if (!device)
    return 0;
  device_lock(device);
  bool is_stream = !stream || device->kind == &nvidia_kind || queue_with_handle(device, stream);
  if (is_stream) {
    Queue *queue = queue_get(device, queue_resolve(async));
    queue_drain(queue);
    queue_share(queue);
    queue->handle = stream;
  }
  device_unlock(device);
  return is_stream;
}
