// Tells a module that has just been loaded the host's addresses of functions and classes, and where
// the device has its copies of them.
#include "device/nvidia/module.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(GwPtxCopy) Copies;

// Modules share the copies of the host's constants, while no library is unloaded.
typedef struct {
  int generation;
  uint64_t unloads;
  Copies copies;
} Mirrors;

static Mirrors mirrors[MAX_DEVICES];

static void upload(const Device *device, CUdeviceptr to, const void *from, size_t bytes) {
  CUDA(device, cuMemcpyHtoDAsync, to, from, bytes, NULL);
}

// Like the module, it lasts as long as the context.
static CUdeviceptr copy_to_device(const Device *device, const void *from, size_t bytes) {
  CUdeviceptr address = 0;
  CUDA(device, cuMemAlloc, &address, bytes);
  upload(device, address, from, bytes);
  return address;
}

// A linked image holds the variables of other images.
static bool fill_words(const Device *device, const Module *module, const GwImage *image) {
  const GwPtxWord *word = ptx_code(image) ? ptx_code(image)->words : NULL;
  bool has_any = false;
  CUdeviceptr variable = 0;
  for (const char *name = ""; word && word->variable; name = word++->variable) {
    if (strcmp(name, word->variable) != 0)
      variable = variable_address(device, module, word->variable);
    if (variable)
      upload(device, variable + word->offset, (const void *)&word->value, sizeof word->value);
    has_any |= variable != 0;
  }
  return has_any;
}

static int compare_copies(const void *a, const void *b) {
  uint64_t left = ((const GwPtxCopy *)a)->host, right = ((const GwPtxCopy *)b)->host;
  return (left > right) - (left < right);
}

// A map is never empty, which saves the device a test.
static void publish(const Device *device, CUdeviceptr variable, Copies copies) {
  list_push(&copies, (GwPtxCopy){0});
  qsort(copies.items, (size_t)copies.count, sizeof(GwPtxCopy), compare_copies);
  GwPtxMap map = {copy_to_device(device, copies.items, (size_t)copies.count * sizeof(GwPtxCopy)),
                  (uint64_t)copies.count};
  upload(device, variable, &map, sizeof map);
  free(copies.items);
}

static void add_functions(const Device *device, const Module *module, const GwPtxCode *code,
                          Copies *copies) {
  size_t bytes = code->function_count * sizeof(GwFunction);
  GwFunction *rows = allocate(bytes);
  CUDA(device, cuMemcpyDtoHAsync, rows, variable_address(device, module, code->functions), bytes,
       NULL);
  CUDA(device, cuStreamSynchronize, NULL);
  for (uint64_t i = 0; i < code->function_count; i++)
    list_push(copies, (GwPtxCopy){(uintptr_t)rows[i].host, 1, (uintptr_t)rows[i].device});
  free(rows);
}

static Copies function_copies(const Device *device, const Module *module) {
  Copies copies = {0};
  for (int i = 0; i < module->parts.count; i++)
    if (ptx_code(module->parts.items[i])->function_count)
      add_functions(device, module, ptx_code(module->parts.items[i]), &copies);
  return copies;
}

// The copy starts where the segment's page does, so that it is aligned as the original is.
static GwPtxCopy mirror_of(const Device *device, Range segment) {
  enum { ALIGNMENT = 256 };
  Copies *known = &mirrors[device->number].copies;
  uintptr_t start = segment.start / ALIGNMENT * ALIGNMENT;
  for (int i = 0; i < known->count; i++)
    if (known->items[i].host == segment.start)
      return known->items[i];
  CUdeviceptr copy = copy_to_device(device, (const void *)start, range_end(&segment) - start);
  list_push(known, (GwPtxCopy){segment.start, segment.size, copy + (segment.start - start)});
  return known->items[known->count - 1];
}

static Copies constant_copies(const Device *device) {
  ConstantSegments found = constant_segments();
  Mirrors *own = &mirrors[device->number];
  if (own->generation != device->generation || own->unloads != found.unloads)
    own->copies.count = 0;
  own->generation = device->generation;
  own->unloads = found.unloads;
  Copies copies = {0};
  for (int i = 0; i < found.ranges.count; i++)
    list_push(&copies, mirror_of(device, found.ranges.items[i]));
  free(found.ranges.items);
  return copies;
}

void tell_host_addresses(const Device *device, const Module *module, Images visible) {
  bool has_words = false;
  for (int i = 0; i < visible.count; i++)
    has_words |= fill_words(device, module, visible.items[i]);
  CUdeviceptr functions = variable_address(device, module, GW_FUNCTION_MAP);
  CUdeviceptr constants = variable_address(device, module, GW_CONSTANT_MAP);
  if (functions)
    publish(device, functions, function_copies(device, module));
  if (constants)
    publish(device, constants, constant_copies(device));
  if (has_words || functions || constants)
    CUDA(device, cuStreamSynchronize, NULL);
}
