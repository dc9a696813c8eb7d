// Loads an image when one of its kernels is first launched, and launches kernels.
#include "device/nvidia/nvidia.h"

#include "core/image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 * KIB, LOG_BYTES = 1536 };

// Keyed by its address on the device, since several files may name one slot.
typedef struct {
  Range key;
  void *value;
} Slot;

typedef struct {
  Range key; // the GwGlobal's address
  Slot *slot;
} SlotOfGlobal;

typedef struct {
  CUmodule handle;
  Images parts;
  Ranges slots, globals;
} Module;

// GwKernel.runtime points to one for each device.
typedef struct {
  CUfunction handle;
  Module *module;
  size_t shared_limit;
} Function;

typedef struct {
  char text[LOG_BYTES];
  CUjit_option options[2];
  void *values[2];
} Log;

static void open_log(Log *log) {
  *log = (Log){"",
               {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
               {log->text, (void *)(uintptr_t)(LOG_BYTES - 1)}};
}

static void check_load(const Device *device, const GwImage *image, CUresult result,
                       const Log *log) {
  if (result && *log->text)
    fail(acc_error_other, "the NVIDIA driver cannot load the device code of %s:\n%s", image->source,
         log->text);
  gpu_check(device, result, "loading the device code");
}

static void reserve_stack(const Device *device, const GwImage *image) {
  size_t limit = 0;
  if (!image->stack_bytes || setting_text("GANGWAY_STACK_KIB"))
    return;
  CUDA(device, cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
  // The driver reserves this much for every resident thread, so a small card gets what fits.
  for (size_t bytes = image->stack_bytes; bytes > limit; bytes /= 2)
    if (!cuda.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes))
      break;
}

// The driver's own heap is 8 MiB. It refuses a change once a kernel has used the heap.
static void reserve_heap(const Device *device, const GwImage *image) {
  enum { SHARE_OF_MEMORY = 32 };
  if (image->flags & GW_IMAGE_ALLOCATES && !setting_text("GANGWAY_HEAP_KIB"))
    cuda.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, device->memory / SHARE_OF_MEMORY);
}

static CUmodule load_alone(const Device *device, const GwImage *image) {
  CUmodule module = NULL;
  Log log;
  open_log(&log);
  if (image->cubin && !cuda.cuModuleLoadDataEx(&module, image->cubin, 0, NULL, NULL))
    return module;
  if (!image->ptx)
    fail(acc_error_wrong_device_type, "%s has no code for this GPU", image->source);
  check_load(device, image,
             cuda.cuModuleLoadDataEx(&module, image->ptx, 2, log.options, log.values), &log);
  return module;
}

// Whether `library` defines a function that `caller` declares, as in
// `.extern .func (.param .b64 func_retval0) name`.
static bool supplies(const GwImage *library, const GwImage *caller) {
  static const char marker[] = ".extern .func";
  for (const char *at = caller->ptx; (at = strstr(at, marker));) {
    at += strlen(marker);
    at += strspn(at, " \t");
    if (*at == '(')
      at += strcspn(at, ")") + 1;
    at += strspn(at, " \t");
    size_t length = strcspn(at, " \t\n(;");
    // A definition has its parenthesis on the line of its name; declarations and calls do not.
    const char *end = library->ptx + strlen(library->ptx);
    for (const char *name = library->ptx;
         length && (name = memmem(name, (size_t)(end - name), at, length)); name++)
      if (name > library->ptx && name[-1] == ' ' && name[length] == '(')
        return true;
  }
  return false;
}

// The image and those whose routines it reaches. The others may need functions that no GPU has.
static Images needed_images(GwImage *image, Images *others) {
  Images needed = {0};
  list_push(&needed, image);
  for (int i = 0; i < needed.count; i++)
    for (int j = 0; j < others->count; j++) {
      GwImage *other = others->items[j];
      if (other && other != image && other->ptx && other->flags & GW_IMAGE_ROUTINES &&
          supplies(other, needed.items[i])) {
        list_push(&needed, other);
        others->items[j] = NULL;
      }
    }
  return needed;
}

static CUmodule load_joined(const Device *device, const GwImage *image, Images needed) {
  CUmodule module = NULL;
  CUlinkState link = NULL;
  void *cubin = NULL;
  Log log;
  open_log(&log);
  CUDA(device, cuLinkCreate, 2, log.options, log.values, &link);
  for (int i = 0; i < needed.count; i++) {
    const GwImage *part = needed.items[i];
    reserve_stack(device, part);
    reserve_heap(device, part);
    check_load(device, part,
               cuda.cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)part->ptx, strlen(part->ptx) + 1,
                                  part->source, 0, NULL, NULL),
               &log);
  }
  check_load(device, image, cuda.cuLinkComplete(link, &cubin, NULL), &log);
  CUDA(device, cuModuleLoadDataEx, &module, cubin, 0, NULL, NULL);
  CUDA(device, cuLinkDestroy, link);
  return module;
}

static Module *module_of(const Device *device, GwImage *image) {
  Images others = images_visible_from(image);
  bool is_open = image->flags & GW_IMAGE_OPEN;
  for (int i = 0; is_open && i < others.count; i++)
    if (others.items[i]->unit == image->unit && others.items[i]->flags & GW_IMAGE_LINKED)
      image = others.items[i];
  void **module = &image_state(image)->modules[device->number];
  if (!*module) {
    reserve_stack(device, image);
    reserve_heap(device, image);
    Module loaded = {0};
    if (image->flags & GW_IMAGE_OPEN && image->ptx) {
      loaded.parts = needed_images(image, &others);
      loaded.handle = load_joined(device, image, loaded.parts);
    } else {
      list_push(&loaded.parts, image);
      loaded.handle = load_alone(device, image);
    }
    *module = duplicate(&loaded, sizeof loaded);
  }
  free((void *)others.items);
  return *module;
}

static Function *function_of(const Device *device, const GwKernel *kernel) {
  return (Function *)__atomic_load_n(&kernel->runtime, __ATOMIC_ACQUIRE) + device->number;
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
  if (function->handle)
    return;
  gpu_enter(device);
  function->module = module_of(device, kernel->image);
  function->shared_limit = DEFAULT_SHARED_BYTES;
  gpu_check(device,
            cuda.cuModuleGetFunction(&function->handle, function->module->handle, kernel->symbol),
            phrase("finding kernel %s", kernel->symbol).text);
}

static Slot *slot_at(Module *module, CUdeviceptr address) {
  Slot *slot = (Slot *)ranges_overlap(&module->slots, address, 1);
  if (!slot) {
    slot = duplicate(&(Slot){.key = {.start = address, .size = 1}}, sizeof *slot);
    ranges_insert(&module->slots, &slot->key);
  }
  return slot;
}

// Asking the driver for a name that is not there would be an error to compute-sanitizer.
static bool mentions(const Module *module, const char *name) {
  for (int i = 0; i < module->parts.count; i++)
    for (const char *at = module->parts.items[i]->ptx; at && (at = strstr(at, name)); at++)
      if (!isdigit((unsigned char)at[strlen(name)]))
        return true;
  return false;
}

// NULL if the module does not use the global.
static Slot *slot_of(const Device *device, Module *module, const GwGlobal *global) {
  SlotOfGlobal *entry = (SlotOfGlobal *)ranges_overlap(&module->globals, (uintptr_t)global, 1);
  if (entry)
    return entry->slot;
  entry = duplicate(&(SlotOfGlobal){.key = {.start = (uintptr_t)global, .size = 1}}, sizeof *entry);
  ranges_insert(&module->globals, &entry->key);
  CUdeviceptr address = 0;
  gpu_enter(device);
  if (global->slot && mentions(module, global->slot) &&
      !cuda.cuModuleGetGlobal(&address, NULL, module->handle, global->slot))
    entry->slot = slot_at(module, address);
  return entry->slot;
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

void gpu_launch(Queue *queue, const Launch *launch) {
  Device *device = queue->device;
  Gpu *gpu = gpu_enter(device);
  Function *function = function_of(device, launch->kernel);
  fill_slots(queue, function->module, &launch->bindings);
  if (launch->shared_bytes > function->shared_limit) {
    if (cuda.cuFuncSetAttribute(function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                (int)launch->shared_bytes))
      fail(acc_error_out_of_memory, "kernel %s needs %zu bytes of shared memory, more than %s has",
           launch->kernel->symbol, launch->shared_bytes, gpu->name);
    function->shared_limit = launch->shared_bytes;
  }
  if (!gpu->first_kernel) {
    gpu->first_kernel = launch->kernel;
    gpu->first_site = launch->site;
  }
  gpu->last_kernel = launch->kernel;
  gpu->last_site = launch->site;
  if (launch->stray_count) {
    memcpy(gpu->strays, launch->strays, (size_t)launch->stray_count * sizeof(Stray));
    gpu->stray_count = launch->stray_count;
    gpu->stray_kernel = launch->kernel;
    gpu->stray_site = launch->site;
  }
  CUresult result =
      cuda.cuLaunchKernel(function->handle, (unsigned)launch->blocks, 1, 1, (unsigned)launch->lanes,
                          (unsigned)launch->rows, 1, (unsigned)launch->shared_bytes, queue->handle,
                          launch->params, NULL);
  if (result)
    gpu_check(device, result, phrase("launching kernel %s", launch->kernel->symbol).text);
}
