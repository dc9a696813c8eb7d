// Giving launches to the driver, at once or in batches.
#ifndef GANGWAY_DEVICE_NVIDIA_BATCH_H
#define GANGWAY_DEVICE_NVIDIA_BATCH_H

#include "device/nvidia/nvidia.h"

// A launch, less its parameters.
typedef struct {
  CUfunction function;
  unsigned blocks, lanes, rows, shared_bytes;
  const Extents *extents; // NULL unless the kernel is hand-written, which is never held
} Shape;

void gpu_start(Queue *queue, const GwKernel *kernel, Shape shape, void **params);
// The kernel starts by the next gpu_submit().
void gpu_hold(Queue *queue, Shape shape, const Launch *launch);
void gpu_submit(Device *device);
// Their graphs went with an earlier context.
void gpu_forget_batches(Gpu *gpu);

#endif
