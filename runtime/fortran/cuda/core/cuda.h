// CUDA Fortran's runtime, over our own devices, queues and present table. The routines of the
// module cudafor are named __gw_cudaNAME, and ../modules.txt declares them.
#ifndef GANGWAY_FORTRAN_CUDA_CORE_CUDA_H
#define GANGWAY_FORTRAN_CUDA_CORE_CUDA_H

#include "core/queue.h"
#include "fortran/arguments.h"
#include "gangway/abi/cuda.h"

// cudaError_t
typedef enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  NO_MEMORY = 2,
  INVALID_CONFIGURATION = 9,
  INVALID_PITCH = 12,
  INVALID_DEVICE = 101,
  INVALID_HANDLE = 400,
  NOT_READY = 600,
} Status;

// Remembers a failure for cudaGetLastError().
Status report(Status status);
// Begins a routine of cudafor, and gives the current device.
Device *enter_cudafor(const char *function);
#define ENTER() enter_cudafor(__func__)

static inline bool is_gpu(const Device *device) {
  return device->kind == &nvidia_kind;
}
// Of a scalar integer of any kind.
int64_t integer_value(Argument *integer);
// How many bytes the array has, or -1 if it has gaps.
ptrdiff_t contiguous_bytes(Argument *array);

// ---- Streams

typedef intptr_t StreamHandle;
// The queue that runs the stream's work on the device, which must be locked. NULL if it has no
// memory of its own, or the handle is no stream.
Queue *stream_queue(Device *device, StreamHandle stream);
int32_t __gw_cuda_queue(StreamHandle stream);
StreamHandle __gw_cuda_default_stream(void);
// A stream of that device has finished; with no stream, all of them.
Status wait_for_stream(Device *device, const StreamHandle *stream);

// ---- Copies

// `rows` runs of `bytes`.
typedef struct {
  char *to;
  const char *from;
  size_t bytes, rows, to_pitch, from_pitch;
} Rows;
static inline Rows one_row(void *to, const void *from, size_t bytes) {
  return (Rows){to, from, bytes, 1, bytes, bytes};
}

// The device that has the memory; NULL for the host's own.
Device *owner_of(const void *address);
// With no stream, these return when the work is done.
void copy_rows(Rows rows, const StreamHandle *stream);
void fill(char *address, const void *value, size_t value_bytes, size_t count,
          const StreamHandle *stream);

#endif
