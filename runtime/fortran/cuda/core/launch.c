// Chevrons. The call that follows them reaches the kernel's host procedure, which may be in another
// file; its arguments may launch other kernels first.
#include "fortran/cuda/core/cuda.h"

#include "core/directive.h"

#include <stdio.h>

#include <stdlib.h>

enum { MOST_PENDING = 16, MOST_BLOCKS_ACROSS = 65535, MOST_THREADS_DEEP = 64 };
// An array that follows one of a smaller type may need the room.
enum { SHARED_STEP = 8 };

typedef struct {
  Site site;
  int64_t grid[3], block[3], shared_bytes;
  StreamHandle stream;
} Configuration;

// A library that is opened at run time has little room for thread-local data.
static _Thread_local struct {
  Configuration *items;
  int count;
} pending;

EXPORT void __gw_cuda_at(const char *file, int32_t line) {
  here = (Site){.file = file, .line = line, .construct = acc_construct_parallel};
}

int64_t integer_value(Argument *integer) {
  const void *at = integer->base_addr;
  return integer->elem_len == sizeof(int64_t)   ? *(const int64_t *)at
         : integer->elem_len == sizeof(int32_t) ? *(const int32_t *)at
         : integer->elem_len == sizeof(int16_t) ? *(const int16_t *)at
                                                : *(const int8_t *)at;
}

static void read_extents(int64_t extents[3], Argument *size) {
  bool is_dim3 = size->type == CFI_type_struct;
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = is_dim3 ? ((const int32_t *)size->base_addr)[axis]
                    : axis  ? 1
                            : integer_value(size);
}

EXPORT void __gw_cuda_configure(Argument *grid, Argument *block, int64_t bytes,
                                StreamHandle stream) {
  if (pending.count == MOST_PENDING)
    fail(acc_error_invalid_argument, "chevrons stand on calls of procedures that are not kernels");
  if (!pending.count)
    pending.items = allocate(MOST_PENDING * sizeof *pending.items);
  Configuration *configuration = &pending.items[pending.count++];
  *configuration = (Configuration){.site = here, .shared_bytes = bytes, .stream = stream};
  read_extents(configuration->grid, grid);
  read_extents(configuration->block, block);
}

static int64_t volume(const int64_t extents[3], int64_t most_x, int64_t most_y, int64_t most_z) {
  const int64_t most[] = {most_x, most_y, most_z};
  for (int axis = 0; axis < 3; axis++)
    if (extents[axis] < 1 || extents[axis] > most[axis])
      return 0;
  return extents[0] * extents[1] * extents[2];
}

// CUDA skips such a launch and tells only a program that asks. One with no blocks loses nothing.
static void refuse(const GwKernel *kernel, const Configuration *configuration) {
  const int64_t *grid = configuration->grid, *block = configuration->block;
  report(INVALID_CONFIGURATION);
  if (grid[0] && grid[1] && grid[2])
    fprintf(stderr,
            "%s: kernel %s did not run: no GPU has <<<(%ld,%ld,%ld), (%ld,%ld,%ld), %ld>>>\n",
            site_phrase(here).text, kernel->symbol, grid[0], grid[1], grid[2], block[0], block[1],
            block[2], configuration->shared_bytes);
}

static void translate_addresses(GwDirective *directive, const LaunchRequest *request,
                                const char *const *names) {
  device_lock(directive->device);
  for (int i = 0; request->sizes[i]; i++)
    if (names[i])
      *(void **)request->params[i] =
          implicit_pointer(directive, *(void **)request->params[i], names[i], true);
  device_unlock(directive->device);
}

static void run(const LaunchRequest *request, StreamHandle stream, const char *const *names) {
  Device *device = device_current();
  if (device->kind->shares_memory)
    fail(acc_error_wrong_device_type, "kernel %s needs a GPU or sim, but the device is %s",
         request->kernel->symbol, device->kind->name);
  GwDirective *directive = directive_begin(GW_PARALLEL_CONSTRUCT, device, __gw_cuda_queue(stream));
  directive_enter(directive, &request->kernel, 1);
  translate_addresses(directive, request, names);
  launch_kernel(directive, request);
  __gw_close(directive, GW_AWAITED);
}

EXPORT void __gw_cuda_launch(GwKernel *kernel, void **params, const uint16_t *sizes,
                             const char *const *names) {
  if (!pending.count) {
    here = (Site){0};
    fail(acc_error_invalid_argument, "kernel %s was called without <<<grid, block>>>",
         kernel->symbol);
  }
  Configuration configuration = pending.items[--pending.count];
  if (!pending.count)
    free(pending.items);
  here = configuration.site;
  int64_t blocks = volume(configuration.grid, INT32_MAX, MOST_BLOCKS_ACROSS, MOST_BLOCKS_ACROSS);
  int64_t threads =
      volume(configuration.block, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MOST_THREADS_DEEP);
  if (!blocks || !threads || threads > MAX_BLOCK_THREADS || configuration.shared_bytes < 0) {
    refuse(kernel, &configuration);
    return;
  }
  LaunchRequest request = {.kernel = kernel,
                           .line = here.line,
                           .flags = GW_LAUNCH_SYNCHRONIZES,
                           .blocks = blocks,
                           .lanes = configuration.block[0],
                           .rows = threads / configuration.block[0],
                           .shared_bytes =
                               (int64_t)round_up((size_t)configuration.shared_bytes, SHARED_STEP),
                           .params = params,
                           .sizes = sizes};
  for (int axis = 0; axis < 3; axis++) {
    request.extents.grid[axis] = (unsigned)configuration.grid[axis];
    request.extents.block[axis] = (unsigned)configuration.block[axis];
  }
  run(&request, configuration.stream, names);
}
