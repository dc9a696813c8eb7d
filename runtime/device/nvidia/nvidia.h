// The `nvidia` device. device.c has its contexts, memory and streams, module.c loads and launches
// kernels, and copy.c moves data.
#ifndef GANGWAY_DEVICE_NVIDIA_NVIDIA_H
#define GANGWAY_DEVICE_NVIDIA_NVIDIA_H

#include "core/queue.h"
#include "device/nvidia/driver.h"

extern CudaDriver cuda;

typedef struct Pipeline Pipeline;

typedef struct {
  CUdevice device;
  CUcontext context;
  char name[256], driver[32];
  bool has_stack_setting, has_heap_setting; // the user has chosen the size
  Pipeline *pipelines;                      // one for each thread of a large copy
  int pipeline_count;
  size_t large_bytes; // of all large copies so far

  // A fault shows up in some later call, so these are kept for its report.
  const GwKernel *first_kernel; // since the device was last idle, or NULL
  const GwKernel *last_kernel, *stray_kernel;
  Site first_site, last_site, stray_site;
  Stray strays[MAX_STRAYS];
  int stray_count;
} Gpu;

// A copy to the host that has landed in a pinned buffer.
typedef struct {
  void *to;
  const void *from;
  size_t bytes;
  uint64_t clock;
} Delivery;

// A wait for another queue that had deliveries to make.
typedef struct {
  Queue *other;
  uint64_t clock;
} Join;

typedef struct {
  CUevent event;
  char *buffer; // pinned
  size_t buffer_bytes, buffer_used;
  LIST(Delivery) deliveries;
  int delivered;
  LIST(Join) joins;
} Stream;

// Makes the device's context the calling thread's.
Gpu *gpu_enter(const Device *device);
// Ends the program unless the result is success.
void gpu_check(const Device *device, CUresult result, const char *call);
#define CUDA(device, function, ...) gpu_check(device, cuda.function(__VA_ARGS__), #function)

void gpu_copy(Queue *queue, const Copy *copy);
void gpu_deliver(Queue *queue, uint64_t clock);
// `queue` has just been made to wait for `other`.
void gpu_inherit_deliveries(Queue *queue, Queue *other);

void gpu_prepare(Device *device, GwKernel *kernel);
bool gpu_has_slot(Device *device, const GwKernel *kernel, const GwGlobal *global);
void gpu_launch(Queue *queue, const Launch *launch);

#endif
