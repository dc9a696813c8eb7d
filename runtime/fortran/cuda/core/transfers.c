// cudafor's routines for memory. A count is of elements, or of bytes where the data is given by a
// type(c_devptr) or a type(c_ptr).
#include "fortran/cuda/core/gpu.h"

typedef struct {
  char *address;
  size_t unit;
} Data;

// An array with gaps has no address.
static Data data_of(Argument *argument) {
  if (holds_address(argument))
    return (Data){address_in(argument), 1};
  return (Data){contiguous_bytes(argument) < 0 ? NULL : argument->base_addr, argument->elem_len};
}

// ---- Allocation

static Status allocate_bytes(void **address, int64_t bytes, GwMemory memory) {
  *address = bytes > 0 ? __gw_cuda_allocate((size_t)bytes, memory, NULL) : NULL;
  return report(bytes < 0 ? INVALID_VALUE : bytes && !*address ? NO_MEMORY : SUCCESS);
}

EXPORT Status __gw_cudaMalloc(void **address, int64_t bytes) {
  ENTER();
  return allocate_bytes(address, bytes, GW_DEVICE_MEMORY);
}

EXPORT Status __gw_cudaMallocManaged(void **address, int64_t bytes) {
  ENTER();
  return allocate_bytes(address, bytes, GW_MANAGED_MEMORY);
}

// Kernels on sim reach no pinned memory.
EXPORT Status __gw_cudaHostAlloc(void **address, int64_t bytes, int32_t flags) {
  enum { MAPPED = 2 };
  bool is_mapped = !is_gpu(ENTER()) && flags & MAPPED;
  return allocate_bytes(address, bytes, is_mapped ? GW_MANAGED_MEMORY : GW_PINNED_MEMORY);
}

EXPORT Status __gw_cudaMallocHost(void **address, int64_t bytes) {
  return __gw_cudaHostAlloc(address, bytes, 0);
}

EXPORT Status __gw_cudaHostGetDevicePointer(void **device, void *host) {
  *device = host;
  return SUCCESS;
}

EXPORT Status __gw_cudaFree(void *address) {
  ENTER();
  return __gw_cuda_release(address) ? SUCCESS : report(INVALID_VALUE);
}

EXPORT Status __gw_cudaHostRegister(Argument *host, size_t count, uint32_t flags) {
  Device *device = ENTER();
  Data data = data_of(host);
  if (!is_gpu(device))
    return SUCCESS;
  enter_gpu(device);
  return leave_gpu(device, cuda.cuMemHostRegister(data.address, count * data.unit, flags));
}

EXPORT Status __gw_cudaHostUnregister(Argument *host) {
  Device *device = ENTER();
  return is_gpu(device)
             ? leave_gpu(device, enter_gpu(device)->cuMemHostUnregister(data_of(host).address))
             : SUCCESS;
}

// ---- Copies

// The last two arguments of an asynchronous copy are both optional. A direction has four bytes.
static StreamHandle stream_among(Argument *direction, Argument *stream) {
  if (!stream && direction && direction->elem_len == sizeof(StreamHandle))
    stream = direction;
  return stream ? integer_value(stream) : __gw_cuda_default_stream();
}

// The sizes are in units.
static Status copy(Argument *to, Argument *from, Rows sizes, const StreamHandle *stream) {
  Data target = data_of(to), source = data_of(from);
  size_t unit = max_size(target.unit, source.unit);
  if (!sizes.bytes || !sizes.rows)
    return SUCCESS;
  if (!target.address || !source.address || sizes.bytes > PTRDIFF_MAX || sizes.rows > PTRDIFF_MAX)
    return report(INVALID_VALUE);
  if (sizes.bytes > min_size(sizes.to_pitch, sizes.from_pitch))
    return report(INVALID_PITCH);
  copy_rows((Rows){target.address, source.address, sizes.bytes * unit, sizes.rows,
                   sizes.to_pitch * unit, sizes.from_pitch * unit},
            stream);
  return SUCCESS;
}

EXPORT Status __gw_cudaMemcpy(Argument *to, Argument *from, size_t count) {
  ENTER();
  return copy(to, from, one_row(NULL, NULL, count), NULL);
}

EXPORT Status __gw_cudaMemcpyAsync(Argument *to, Argument *from, size_t count, Argument *direction,
                                   Argument *stream) {
  ENTER();
  return copy(to, from, one_row(NULL, NULL, count),
              &(StreamHandle){stream_among(direction, stream)});
}

EXPORT Status __gw_cudaMemcpy2D(Argument *to, size_t to_pitch, Argument *from, size_t from_pitch,
                                size_t width, size_t height) {
  ENTER();
  return copy(to, from, (Rows){NULL, NULL, width, height, to_pitch, from_pitch}, NULL);
}

EXPORT Status __gw_cudaMemcpy2DAsync(Argument *to, size_t to_pitch, Argument *from,
                                     size_t from_pitch, size_t width, size_t height,
                                     Argument *direction, Argument *stream) {
  ENTER();
  return copy(to, from, (Rows){NULL, NULL, width, height, to_pitch, from_pitch},
              &(StreamHandle){stream_among(direction, stream)});
}

EXPORT Status __gw_cudaMemcpyPeer(Argument *to, int32_t target, Argument *from, int32_t source,
                                  size_t count) {
  (void)target, (void)source;
  return __gw_cudaMemcpy(to, from, count);
}

EXPORT Status __gw_cudaMemcpyPeerAsync(Argument *to, int32_t target, Argument *from, int32_t source,
                                       size_t count, Argument *stream) {
  (void)target, (void)source;
  return __gw_cudaMemcpyAsync(to, from, count, NULL, stream);
}

static Status set(Argument *array, Argument *value, int64_t count, const StreamHandle *stream) {
  Data data = data_of(array);
  bool fits = value->elem_len == data.unit || holds_address(array);
  if (count < 0 || !fits || (count && !data.address))
    return report(INVALID_VALUE);
  fill(data.address, value->base_addr, data.unit, (size_t)count, stream);
  return SUCCESS;
}

EXPORT Status __gw_cudaMemset(Argument *array, Argument *value, int64_t count) {
  ENTER();
  return set(array, value, count, NULL);
}

EXPORT Status __gw_cudaMemsetAsync(Argument *array, Argument *value, int64_t count,
                                   Argument *stream) {
  ENTER();
  return set(array, value, count, &(StreamHandle){stream_among(NULL, stream)});
}

// ---- Hints about managed memory

// A negative number is the host's.
static CUdevice handle_of(const Device *device, int32_t number) {
  return number >= 0 && number < kind_count(device->kind) ? gpu_numbered(number)->device : number;
}

EXPORT Status __gw_cudaMemPrefetchAsync(Argument *array, size_t count, int32_t number,
                                        Argument *stream) {
  Device *device = ENTER();
  Data data = data_of(array);
  if (!is_gpu(device))
    return SUCCESS;
  const MoreDriver *driver = enter_gpu(device);
  CUstream handle = stream_queue(device, stream_among(NULL, stream))->handle;
  return leave_gpu(device, driver->cuMemPrefetchAsync((CUdeviceptr)data.address, count * data.unit,
                                                      handle_of(device, number), handle));
}

EXPORT Status __gw_cudaMemAdvise(Argument *array, size_t count, uint32_t advice, int32_t number) {
  Device *device = ENTER();
  Data data = data_of(array);
  if (!is_gpu(device))
    return SUCCESS;
  return leave_gpu(device,
                   enter_gpu(device)->cuMemAdvise((CUdeviceptr)data.address, count * data.unit,
                                                  advice, handle_of(device, number)));
}
