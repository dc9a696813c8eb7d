// Launches a kernel, with the stack, shared memory, globals and parameters that it needs.
#include "device/nvidia/batch.h"
#include "device/nvidia/module.h"

#include "core/pool.h"

#include <stdlib.h>
#include <string.h>

// Beyond the first, a kernel must ask.
enum { DEFAULT_SHARED_BYTES = 48 * KIB };
enum { DEFAULT_STACK_BYTES = KIB, MAX_STACK_BYTES = 500 * KIB };
// The recursion that gets room, if a share of the free memory has it.
enum { RECURSION_LEVELS = 1024, LEAST_RECURSION_BYTES = 64 * KIB, SHARE_FOR_RECURSION = 4 };

// GwKernel.runtime points to one for each device.
typedef struct {
  CUfunction handle;
  Module *module;
  const GwPtxKernel *needs; // or NULL
  size_t shared_limit;
  size_t stack_bytes, recursion_bytes; // 0 if the driver sizes the stack
} Function;

static Function *function_of(const Device *device, const GwKernel *kernel) {
  return (Function *)__atomic_load_n(&kernel->runtime, __ATOMIC_ACQUIRE) + device->number;
}

static const GwPtxKernel *needs_of(const GwPtxCode *code, const char *symbol) {
  for (uint32_t i = 0; i < code->kernel_count; i++)
    if (strcmp(code->kernels[i].symbol, symbol) == 0)
      return &code->kernels[i];
  return NULL;
}

static size_t function_bytes(const Device *device, const Function *function,
                             CUfunction_attribute attribute) {
  int bytes = 0;
  CUDA(device, cuFuncGetAttribute, &bytes, attribute, function->handle);
  return (size_t)bytes;
}

// A chain of calls may pass through every part of the module.
static void measure_stack(const Device *device, const GwKernel *kernel, Function *function) {
  const Module *module = function->module;
  bool calls_out = kernel->flags & GW_KERNEL_CALLS_OUT;
  GwPtxStack stack = function->needs ? function->needs->stack : (GwPtxStack){0};
  for (int i = 0; calls_out && i < module->parts.count; i++) {
    const GwPtxStack *part = &ptx_code(module->parts.items[i])->routines;
    stack.bytes += part->bytes;
    stack.level_bytes = max_size(stack.level_bytes, part->level_bytes);
    stack.is_open_ended |= part->is_open_ended;
  }
  if (stack.level_bytes || (calls_out && module->may_recur))
    function->recursion_bytes =
        max_size(stack.level_bytes * RECURSION_LEVELS, LEAST_RECURSION_BYTES);
  if (stack.is_open_ended || function->recursion_bytes)
    function->stack_bytes = function_bytes(device, function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) +
                            stack.bytes + DEFAULT_STACK_BYTES;
}

void gpu_prepare(Device *device, GwKernel *kernel) {
  if (!__atomic_load_n(&kernel->runtime, __ATOMIC_ACQUIRE)) {
    // Another device's thread may get there first.
    void *none = NULL, *functions = allocate((size_t)kind_count(device->kind) * sizeof(Function));
    if (!__atomic_compare_exchange_n(&kernel->runtime, &none, functions, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
      free(functions);
  }
  Function *function = function_of(device, kernel);
  if (function->handle && function->module->generation == device->generation)
    return;
  gpu_enter(device);
  Module *module = module_of(device, kernel->image);
  *function = (Function){.module = module,
                         .needs = needs_of(ptx_code(module->parts.items[0]), kernel->symbol)};
  gpu_check(device, cuda.cuModuleGetFunction(&function->handle, module->handle, kernel->symbol),
            phrase("finding kernel %s", kernel->symbol).text);
  function->shared_limit =
      DEFAULT_SHARED_BYTES - function_bytes(device, function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  measure_stack(device, kernel, function);
}

CUfunction gpu_function(Device *device, GwKernel *kernel) {
  gpu_prepare(device, kernel);
  return function_of(device, kernel)->handle;
}

bool gpu_has_slot(Device *device, const GwKernel *kernel, const GwGlobal *global) {
  return slot_of(device, function_of(device, kernel)->module, global);
}

// All queues share a slot, so it changes only while none is running.
static void fill_slots(Queue *queue, Module *module, const Bindings *bindings) {
  Device *device = queue->device;
  bool has_changed = false;
  for (int i = 0; i < bindings->count; i++) {
    Slot *slot = slot_of(device, module, bindings->items[i].global);
    if (slot->value == bindings->items[i].address)
      continue;
    if (slot->value && !has_changed)
      queues_drain(device);
    has_changed = true;
    slot->value = bindings->items[i].address;
    CUDA(device, cuMemcpyHtoDAsync, slot->key.start, (const void *)&slot->value, sizeof(void *),
         queue->handle);
  }
  if (has_changed) {
    CUDA(device, cuStreamSynchronize, queue->handle);
    queue_note_work(queue);
  }
}

// The driver reserves a stack for every thread that the GPU can hold, so recursion gets what fits.
static void reserve_stack(const Device *device, const Function *function) {
  Gpu *gpu = device->state;
  size_t wanted = function->stack_bytes + function->recursion_bytes, limit = 0, spare = 0, all = 0;
  if (gpu->has_stack_setting || wanted <= gpu->stack_wanted)
    return;
  gpu->stack_wanted = wanted;
  CUDA(device, cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
  CUDA(device, cuMemGetInfo, &spare, &all);
  size_t more = min_size(function->recursion_bytes,
                         spare / SHARE_FOR_RECURSION / (size_t)device->resident_threads);
  wanted = min_size(function->stack_bytes + more, MAX_STACK_BYTES);
  if (wanted > limit)
    gpu_check(device, cuda.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted),
              phrase("reserving a stack of %zu KiB for each thread", wanted / KIB).text);
  gpu->stack_bytes = max_size(wanted, limit);
}

bool gpu_shrink_stack(const Device *device) {
  Gpu *gpu = device->state;
  if (!gpu->stack_wanted)
    return false;
  gpu->stack_wanted = 0;
  return !cuda.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, DEFAULT_STACK_BYTES);
}

Phrase gpu_stack_phrase(const Device *device) {
  const Gpu *gpu = device->state;
  if (!gpu->recursive_kernel)
    return (Phrase){""};
  return phrase("\n  kernel %s calls recursively, and may have overflowed its stack of %zu KiB for "
                "each thread; set GANGWAY_STACK_KIB to more",
                gpu->recursive_kernel->symbol, gpu->stack_bytes / KIB);
}

static void reserve_shared(const Gpu *gpu, Function *function, const Launch *launch) {
  if (launch->shared_bytes <= function->shared_limit)
    return;
  if (cuda.cuFuncSetAttribute(function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              (int)launch->shared_bytes))
    fail(acc_error_out_of_memory, "kernel %s needs %zu bytes of shared memory, more than %s has",
         launch->kernel->symbol, launch->shared_bytes, gpu->name);
  function->shared_limit = launch->shared_bytes;
}

static void remember_for_faults(const Device *device, const Function *function,
                                const Launch *launch) {
  Gpu *gpu = device->state;
  if (!gpu->first_kernel) {
    gpu->first_kernel = launch->kernel;
    gpu->first_site = launch->site;
    gpu->recursive_kernel = NULL;
  }
  gpu->last_kernel = launch->kernel;
  gpu->last_site = launch->site;
  if (function->recursion_bytes) {
    gpu->recursive_kernel = launch->kernel;
    if (gpu->has_stack_setting)
      CUDA(device, cuCtxGetLimit, &gpu->stack_bytes, CU_LIMIT_STACK_SIZE);
  }
  if (launch->stray_count) {
    memcpy(gpu->strays, launch->strays, (size_t)launch->stray_count * sizeof(Stray));
    gpu->stray_count = launch->stray_count;
    gpu->stray_kernel = launch->kernel;
    gpu->stray_site = launch->site;
  }
}

static Shape shape_of(const Function *function, const Launch *launch) {
  return (Shape){function->handle,
                 (unsigned)launch->blocks,
                 (unsigned)launch->lanes,
                 (unsigned)launch->rows,
                 (unsigned)launch->shared_bytes,
                 launch->extents.grid[0] ? &launch->extents : NULL};
}

static Block *pack_parameters(Queue *queue, const GwPtxKernel *needs, void **params) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < needs->packed_count; i++)
    bytes += round_up(needs->packed_sizes[i], GW_PACKED_ALIGNMENT);
  char *packed = allocate(bytes), *at = packed;
  for (uint32_t i = 0; i < needs->packed_count; i++) {
    memcpy(at, params[needs->direct_count + i], needs->packed_sizes[i]);
    at += round_up(needs->packed_sizes[i], GW_PACKED_ALIGNMENT);
  }
  Block *block =
      pool_take(queue->device, queue, (Request){.name = "a kernel's parameters", .bytes = bytes});
  CUDA(queue->device, cuMemcpyHtoDAsync, (CUdeviceptr)block_data(block), packed, bytes,
       queue->handle);
  free(packed);
  return block;
}

static void start_packed(Queue *queue, const Function *function, const Launch *launch) {
  const GwPtxKernel *needs = function->needs;
  Block *block = pack_parameters(queue, needs, launch->params);
  void *address = block_data(block);
  void **params =
      (void **)duplicate((void *)launch->params, (needs->direct_count + 1) * sizeof(void *));
  params[needs->direct_count] = (void *)&address;
  queue_note_work(queue);
  gpu_start(queue, launch->kernel, shape_of(function, launch), params);
  free((void *)params);
  pool_give(queue->device, block);
}

// A large grid gains nothing by a cheaper launch, and should start at once.
static bool is_worth_holding(const Device *device, const Function *function, const Launch *launch) {
  enum { MOST_WAVES = 2 };
  return launch->may_start_late && !function->stack_bytes &&
         (int64_t)launch->blocks * launch->lanes * launch->rows <=
             MOST_WAVES * device->resident_threads;
}

void gpu_launch(Queue *queue, const Launch *launch) {
  Device *device = queue->device;
  const Gpu *gpu = gpu_enter(device);
  Function *function = function_of(device, launch->kernel);
  fill_slots(queue, function->module, &launch->bindings);
  reserve_shared(gpu, function, launch);
  reserve_stack(device, function);
  remember_for_faults(device, function, launch);
  bool is_packed = function->needs && function->needs->packed_count;
  if (!is_packed && is_worth_holding(device, function, launch)) {
    gpu_hold(queue, shape_of(function, launch), launch);
    return;
  }
  gpu_submit(device);
  if (is_packed)
    start_packed(queue, function, launch);
  else
    gpu_start(queue, launch->kernel, shape_of(function, launch), launch->params);
}
