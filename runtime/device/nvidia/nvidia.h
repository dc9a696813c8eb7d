// The `nvidia` device. driver.c finds the driver and the GPUs, context.c shares their contexts with
// the program's own CUDA code, and device.c has memory and streams. module.c loads code, kernel.c
// launches it, batch.c joins launches, copy.c moves data, output.c prints for kernels, and exit.c
// keeps the driver running for the program's destructors.
#ifndef GANGWAY_DEVICE_NVIDIA_NVIDIA_H
#define GANGWAY_DEVICE_NVIDIA_NVIDIA_H

#include "core/queue.h"
#include "device/nvidia/driver.h"

extern CudaDriver cuda;

typedef struct Batches Batches;
typedef struct Output Output;
typedef struct Pipeline Pipeline;

// Why a GPU can no longer be used.
typedef enum { NOT_LOST, LOST_BY_RESET, LOST_BY_FORK, LOST_BY_EXIT } Loss;

typedef struct {
  CUdevice device;
  char name[256];
  int capability; // 90 for 9.0
  size_t memory;  // 0 if the driver does not say

  CUcontext context;
  unsigned long long context_id;
  _Atomic Loss loss;
  bool has_stack_setting, has_heap_setting; // the user has chosen the size
  Pipeline *pipelines;                      // one for each thread of a large copy
  int pipeline_count;
  Batches *batches;
  size_t large_bytes;       // of all large copies so far
  _Atomic(Output *) output; // once a module prints
  CUstream courier;         // makes the deliveries that the program does not wait for through us
  // The first gives one thread at a time its turn to deliver, and the second guards every stream's
  // lists. Neither is held during a call of the driver.
  pthread_mutex_t delivery_lock, list_lock;
  size_t stack_wanted, stack_bytes; // the most that a kernel asked for each thread, and what it got

  // A fault shows up in some later call, so these are kept for its report.
  const GwKernel *first_kernel; // since the device was last idle, or NULL
  const GwKernel *last_kernel, *stray_kernel, *recursive_kernel;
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
  bool needs_courier;
} Stream;

// If there are none, says why.
int gpu_count(const char **reason);
// It is known by name from the start, and has a context while its device is open.
Gpu *gpu_numbered(int number);
Phrase gpu_obstacle(int number);
const char *gpu_driver_name(void);
const char *gpu_error_text(CUresult result);

// Makes the device's context the calling thread's. If that replaces the program's own choice,
// gpu_leave() undoes it; so does letting go of the device's lock. Fails if the GPU is lost.
Gpu *gpu_enter(const Device *device);
// The same, for work that shows no result: NULL if the GPU is lost.
Gpu *gpu_try_enter(const Device *device);
// As gpu_enter(), but gpu_leave() always undoes it.
Gpu *gpu_visit(const Device *device);
void gpu_leave(void);
void gpu_open_context(Device *device);
bool gpu_close_context(Device *device);
int gpu_chosen_by_program(void);
void gpu_bind_thread(Device *device);
bool gpu_was_reset(Device *device);

// Ends the program unless the result is success.
void gpu_check(const Device *device, CUresult result, const char *call);
#define CUDA(device, function, ...) gpu_check(device, cuda.function(__VA_ARGS__), #function)

// Makes a stream wait for the work that the queue has now.
void gpu_follow(CUstream follower, const Queue *queue);

void gpu_copy(Queue *queue, const Copy *copy);
bool gpu_reads_late(Device *device, const void *host);
void gpu_deliver(Queue *queue, uint64_t clock);
void gpu_send_courier(Queue *queue);
// `queue` has just been made to wait for `other`.
void gpu_inherit_deliveries(Queue *queue, Queue *other);

// `variable` is the `__gw_output` of a module that has just been loaded.
void gpu_connect_output(const Device *device, CUdeviceptr variable);
// Prints what kernels have written. After a fault, some threads will never finish their lines.
void gpu_print_output(const Gpu *gpu, bool has_stopped);
// Asked once for each async directive: whether code has been loaded, or has printed, of late.
bool gpu_expects_output(const Gpu *gpu);

void gpu_load_code(Device *device, size_t most_bytes);
void gpu_prepare(Device *device, GwKernel *kernel);
CUfunction gpu_function(Device *device, GwKernel *kernel);
bool gpu_has_slot(Device *device, const GwKernel *kernel, const GwGlobal *global);
void gpu_launch(Queue *queue, const Launch *launch);

#endif
