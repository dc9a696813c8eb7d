// The code for NVIDIA's GPUs in an image. Only src/target/nvptx and runtime/device/nvidia read it.
// An image's `code` is a GwPtxCode, and a global's is the name of its slot.
#ifndef GANGWAY_ABI_NVPTX_H
#define GANGWAY_ABI_NVPTX_H

#include <stdint.h>

// What one thread needs beyond its kernel's own frame.
typedef struct {
  uint64_t bytes;         // along the deepest chain of calls
  uint64_t level_bytes;   // more for each level of recursion; 0 if there is none
  uint64_t is_open_ended; // the driver cannot work it out: there is recursion or a call by pointer
} GwPtxStack;

enum { GW_PACKED_ALIGNMENT = 8 };

typedef struct {
  const char *symbol;
  GwPtxStack stack;
  // Parameters that do not fit in a launch are packed in device memory, each aligned as above, and
  // the kernel takes the address of that after the `direct_count` others.
  uint32_t direct_count, packed_count;
  const uint32_t *packed_sizes;
} GwPtxKernel;

// An address of the host, which the runtime stores in a variable of the module.
typedef struct {
  const char *variable;
  uint64_t offset;
  const void *value;
} GwPtxWord;

typedef struct {
  uint64_t host, bytes, device;
} GwPtxCopy;

// The runtime sets these variables, in a module that has them. The copies are in the host's order.
#define GW_FUNCTION_MAP "__gw_function_map"
#define GW_CONSTANT_MAP "__gw_constant_map"
typedef struct {
  uint64_t copies, count;
} GwPtxMap;

typedef struct {
  const char *ptx;
  const void *cubin; // tried before the PTX, or NULL
  // Names, up to a NULL: the variables that the host can set, the routines that it takes from other
  // images, and those that it defines for them.
  const char *const *variables, *const *imports, *const *exports;
  const GwPtxKernel *kernels; // those that have something to say
  uint32_t kernel_count;
  uint32_t compute_capability; // the least that can run it: 90 for sm_90
  uint32_t register_limit;     // for the routines that its kernels import; 0 if there are none
  uint32_t allocates;          // it calls malloc
  uint32_t has_kernels;
  GwPtxStack routines;    // the most that one of its exports needs
  const GwPtxWord *words; // up to one without a variable, or NULL
  const char *functions;  // the name of its array of GwFunction
  uint64_t function_count;
} GwPtxCode;

#endif
