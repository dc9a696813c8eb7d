// Loads an image, with those whose routines it calls.
#include "device/nvidia/module.h"

#include "core/processor.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_BYTES = 1536 };

typedef struct {
  Range key; // the GwGlobal's address
  Slot *slot;
} SlotOfGlobal;

typedef struct {
  char text[LOG_BYTES];
  CUjit_option options[3];
  void *values[3];
  unsigned count;
} Jit;

// A limit of 0 means none.
static void open_jit(Jit *jit, unsigned register_limit) {
  *jit = (Jit){"",
               {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS},
               {jit->text, (void *)(uintptr_t)(LOG_BYTES - 1), (void *)(uintptr_t)register_limit},
               register_limit ? 3 : 2};
}

static void check_load(const Device *device, const GwImage *image, CUresult result,
                       const Jit *jit) {
  if (result && *jit->text)
    fail(acc_error_other, "the NVIDIA driver cannot load the device code of %s:\n%s", image->source,
         jit->text);
  gpu_check(device, result, "loading the device code");
}

static bool lists(const char *const *names, const char *name) {
  for (; *names; names++)
    if (strcmp(*names, name) == 0)
      return true;
  return false;
}

// Asking the driver for a name that is not there would be an error to compute-sanitizer.
CUdeviceptr variable_address(const Device *device, const Module *module, const char *name) {
  CUdeviceptr address = 0;
  for (int i = 0; i < module->parts.count && !address; i++)
    if (lists(ptx_code(module->parts.items[i])->variables, name)) {
      gpu_enter(device);
      if (cuda.cuModuleGetGlobal(&address, NULL, module->handle, name))
        return 0;
    }
  return address;
}

// The driver's own heap is 8 MiB. It refuses a change once a kernel has used the heap.
static void reserve_heap(const Device *device, Images parts) {
  enum { SHARE_OF_MEMORY = 32 };
  const Gpu *gpu = device->state;
  bool allocates = false;
  for (int i = 0; i < parts.count; i++)
    allocates |= ptx_code(parts.items[i])->allocates;
  if (allocates && !gpu->has_heap_setting)
    cuda.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, device->memory / SHARE_OF_MEMORY);
}

// The device library shares the heap out among local arrays.
static void tell_heap_size(const Device *device, const Module *module) {
  CUdeviceptr variable = variable_address(device, module, "__gw_heap_bytes");
  size_t bytes = 0;
  if (!variable)
    return;
  CUDA(device, cuCtxGetLimit, &bytes, CU_LIMIT_MALLOC_HEAP_SIZE);
  CUDA(device, cuMemcpyHtoDAsync, variable, &bytes, sizeof bytes, NULL);
  CUDA(device, cuStreamSynchronize, NULL);
}

static CUmodule load_alone(const Device *device, const GwImage *image) {
  const GwPtxCode *code = ptx_code(image);
  CUmodule module = NULL;
  if (code->cubin && !cuda.cuModuleLoadDataEx(&module, code->cubin, 0, NULL, NULL))
    return module;
  Jit jit;
  open_jit(&jit, 0);
  check_load(device, image,
             cuda.cuModuleLoadDataEx(&module, code->ptx, jit.count, jit.options, jit.values), &jit);
  return module;
}

// A routine that uses more registers than its caller's block leaves it could not be linked.
static CUmodule load_joined(const Device *device, Images parts) {
  CUmodule module = NULL;
  CUlinkState link = NULL;
  void *cubin = NULL;
  unsigned register_limit = 0;
  for (int i = 0; i < parts.count; i++) {
    unsigned limit = ptx_code(parts.items[i])->register_limit;
    if (limit && (!register_limit || limit < register_limit))
      register_limit = limit;
  }
  Jit jit;
  open_jit(&jit, register_limit);
  CUDA(device, cuLinkCreate, jit.count, jit.options, jit.values, &link);
  for (int i = 0; i < parts.count; i++) {
    const GwImage *part = parts.items[i];
    const char *ptx = ptx_code(part)->ptx;
    check_load(device, part,
               cuda.cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)ptx, strlen(ptx) + 1,
                                  part->source, 0, NULL, NULL),
               &jit);
  }
  check_load(device, parts.items[0], cuda.cuLinkComplete(link, &cubin, NULL), &jit);
  CUDA(device, cuModuleLoadDataEx, &module, cubin, 0, NULL, NULL);
  CUDA(device, cuLinkDestroy, link);
  return module;
}

static GwImage *supplier_of(const char *routine, Images images) {
  for (int i = 0; i < images.count; i++)
    if (ptx_code(images.items[i]) && lists(ptx_code(images.items[i])->exports, routine))
      return images.items[i];
  return NULL;
}

static bool holds(Images images, const GwImage *image) {
  for (int i = 0; i < images.count; i++)
    if (images.items[i] == image)
      return true;
  return false;
}

// Adds the image and those whose routines it reaches. The others may need functions that no GPU
// has.
static void add_part(Module *module, GwImage *image, Images visible, Images *callers) {
  module->may_recur |= holds(*callers, image);
  if (holds(module->parts, image))
    return;
  list_push(&module->parts, image);
  list_push(callers, image);
  for (const char *const *routine = ptx_code(image)->imports; *routine; routine++) {
    GwImage *supplier = supplier_of(*routine, visible);
    if (!supplier)
      fail(acc_error_other, "%s calls the routine '%s', which nothing defines for the GPU",
           image->source, *routine);
    add_part(module, supplier, visible, callers);
  }
  callers->count--;
}

static bool calls_pointers(const GwImage *image) {
  return lists(ptx_code(image)->variables, GW_FUNCTION_MAP);
}

// A pointer may lead to any image's functions, and those may call through pointers in turn.
static void add_pointed_parts(Module *module, Images visible, Images *callers) {
  bool is_needed = false;
  for (int i = 0; i < module->parts.count; i++)
    is_needed |= calls_pointers(module->parts.items[i]);
  for (int i = 0; is_needed && i < visible.count; i++)
    if (ptx_code(visible.items[i]) && ptx_code(visible.items[i])->function_count)
      add_part(module, visible.items[i], visible, callers);
  for (int i = 1; i < module->parts.count; i++)
    module->may_recur |= calls_pointers(module->parts.items[i]);
}

static Module *load(const Device *device, GwImage *image, Images visible) {
  Module module = {.generation = device->generation};
  Images callers = {0};
  add_part(&module, image, visible, &callers);
  add_pointed_parts(&module, visible, &callers);
  free((void *)callers.items);
  reserve_heap(device, module.parts);
  module.handle =
      module.parts.count > 1 ? load_joined(device, module.parts) : load_alone(device, image);
  tell_heap_size(device, &module);
  tell_host_addresses(device, &module, visible);
  CUdeviceptr output = variable_address(device, &module, "__gw_output");
  if (output)
    gpu_connect_output(device, output);
  return duplicate(&module, sizeof module);
}

// The kernels of a file that calls others are also in its unit's linked image, if there is one.
static GwImage *best_image(GwImage *image, Images visible) {
  for (int i = 0; *ptx_code(image)->imports && i < visible.count; i++) {
    GwImage *other = visible.items[i];
    if (other->unit == image->unit && other->flags & GW_IMAGE_LINKED && ptx_code(other))
      return other;
  }
  return image;
}

Module *module_of(const Device *device, GwImage *image) {
  if (!ptx_code(image))
    fail(acc_error_wrong_device_type, "%s has no code for this GPU", image->source);
  Images visible = images_visible_from(image);
  image = best_image(image, visible);
  void **module = &image_state(image)->loaded[GW_CODE_NVPTX][device->number];
  if (!*module || ((Module *)*module)->generation != device->generation) {
    uint64_t traps = hold_traps();
    *module = load(device, image, visible);
    resume_traps(traps);
  }
  free((void *)visible.items);
  return *module;
}

// The routines that an image imports may belong to a library that is yet to be opened.
void gpu_load_code(Device *device, size_t most_bytes) {
  Images images = all_images();
  for (int i = 0; i < images.count; i++) {
    const GwPtxCode *code = ptx_code(images.items[i]);
    if (!code || *code->imports || !code->has_kernels)
      continue;
    size_t bytes = strnlen(code->ptx, most_bytes);
    if (bytes == most_bytes)
      break;
    most_bytes -= bytes;
    gpu_visit(device);
    module_of(device, images.items[i]);
  }
  free((void *)images.items);
}

static Slot *slot_at(Module *module, CUdeviceptr address) {
  Slot *slot = (Slot *)ranges_overlap(&module->slots, address, 1);
  if (!slot) {
    slot = duplicate(&(Slot){.key = {.start = address, .size = 1}}, sizeof *slot);
    ranges_insert(&module->slots, &slot->key);
  }
  return slot;
}

Slot *slot_of(const Device *device, Module *module, const GwGlobal *global) {
  SlotOfGlobal *entry = (SlotOfGlobal *)ranges_overlap(&module->globals, (uintptr_t)global, 1);
  if (entry)
    return entry->slot;
  entry = duplicate(&(SlotOfGlobal){.key = {.start = (uintptr_t)global, .size = 1}}, sizeof *entry);
  ranges_insert(&module->globals, &entry->key);
  const char *name = global->code[GW_CODE_NVPTX];
  CUdeviceptr address = name ? variable_address(device, module, name) : 0;
  if (address)
    entry->slot = slot_at(module, address);
  return entry->slot;
}

const GwImage *gpu_image_too_new(int capability, int *needed) {
  Images images = all_images();
  const GwImage *found = NULL;
  for (int i = 0; i < images.count && !found; i++) {
    const GwPtxCode *code = ptx_code(images.items[i]);
    if (code && (int)code->compute_capability > capability) {
      found = images.items[i];
      *needed = (int)code->compute_capability;
    }
  }
  free((void *)images.items);
  return found;
}
