// NVIDIA's code in the images. module.c loads it, and kernel.c launches its kernels.
#ifndef GANGWAY_DEVICE_NVIDIA_MODULE_H
#define GANGWAY_DEVICE_NVIDIA_MODULE_H

#include "core/image.h"
#include "device/nvidia/nvidia.h"
#include "gangway/abi/nvptx.h"

// The pointer through which a module reaches a global. Keyed by its address on the device.
typedef struct {
  Range key;
  void *value;
} Slot;

typedef struct {
  CUmodule handle;
  int generation; // the device's, when it was loaded
  Images parts;   // the first holds the kernels, and the others routines that they call
  bool may_recur; // through the routines of several parts
  Ranges slots, globals;
} Module;

static inline const GwPtxCode *ptx_code(const GwImage *image) {
  return image->code[GW_CODE_NVPTX];
}

// The module that holds the kernels of an image. Loads it if need be.
Module *module_of(const Device *device, GwImage *image);
// 0 if the module has no such variable.
CUdeviceptr variable_address(const Device *device, const Module *module, const char *name);
void tell_host_addresses(const Device *device, const Module *module, Images visible);
// NULL if the module does not use the global.
Slot *slot_of(const Device *device, Module *module, const GwGlobal *global);

// An image with code that a GPU of that compute capability cannot run, and what it needs; or NULL.
const GwImage *gpu_image_too_new(int capability, int *needed);
// What the report of a fault says of the stack, if recursion may have overflowed it.
Phrase gpu_stack_phrase(const Device *device);
// Gives back the memory that recursion was given. Returns whether there was any.
bool gpu_shrink_stack(const Device *device);

#endif
