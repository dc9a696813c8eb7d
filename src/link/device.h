// The steps that make device code from the host's LLVM module, in order:
//
//   extract.c  copies what the kernels and exported routines reach
//   globals.c  sends their accesses to host variables through pointer slots
//   nvidia.c, sim.c  specialise and optimise a copy for each device
//   spill.c    moves large local arrays from the GPU's stack to its heap
//   check.c    refuses what is left that a GPU cannot do
//   image.c    puts the result, and the records that describe it, into the host's module
#ifndef GANGWAY_LINK_DEVICE_H
#define GANGWAY_LINK_DEVICE_H

#include "link/link.h"
#include "llvm/llvm.h"

// String attributes of functions.
#define KERNEL_MARK "gw-kernel"
#define ROUTINE_MARK "gw-routine"

// For each thread of a kernel whose need is not known before it runs.
enum { OPEN_ENDED_STACK_BYTES = 16 * 1024 };

typedef struct {
  const char *symbol, *source_name, *slot;
  uint64_t bytes;
  bool written;
  int index;
} DeviceGlobal;

typedef struct {
  const char *symbol; // the function's name in every module
  VEC(DeviceGlobal *) globals;
  bool calls_out;
} Kernel;

struct DeviceCode {
  const LinkOptions *options;
  LLVMModuleRef for_nvidia; // until it is compiled
  const char *id;           // makes this file's names unique in a program
  VEC(Kernel *) kernels;
  VEC(DeviceGlobal *) globals;
  Map kernel_named, global_named;
  Strings imports, exports; // the routines of the GPU code that cross files
  bool has_exports;         // for any device
  const char *ptx;
  const char *cubin; // the PTX assembled, or NULL
  size_t cubin_bytes;
  LLVMMemoryBufferRef bitcode; // of the GPU code, if it has imports or exports
  uint64_t stack_bytes;
  bool allocates; // from the GPU's heap
};

bool is_kernel(LLVMValueRef function);
// A routine that this file defines for others, or one that it takes from them.
bool is_exported(LLVMValueRef function);
bool is_imported(LLVMValueRef function);

LLVMModuleRef extract_device_module(LLVMModuleRef host);
// Adds the portable device library, folds the tests for the device, and removes what they guard.
bool specialise_for_device(LLVMModuleRef module, int device_type);
void route_globals(LLVMModuleRef module, DeviceCode *code, bool for_gpu);
// The kernels whose code can come to use `value`.
LlvmValues kernels_reaching(LLVMValueRef value);

// `provided` names functions that the device supplies although the module only declares them.
bool check_device_module(LLVMModuleRef module, const Map *provided);

bool is_dynamic_alloca(LLVMValueRef instruction);
// Returns whether it added calls of the GPU's library.
bool spill_large_arrays(LLVMModuleRef module);

// Sets `for_nvidia`.
bool retarget_for_nvidia(LLVMModuleRef module, DeviceCode *code);
// Both consume the module.
bool build_for_nvidia(LLVMModuleRef module, DeviceCode *code);
bool build_for_sim(LLVMModuleRef module, DeviceCode *code, LLVMModuleRef host);

// For join.c: optimises modules that build_for_nvidia() made, and sets the PTX.
bool compile_joined_module(LLVMModuleRef module, DeviceCode *code);
// The names of the functions that a GPU has without libdevice.
Map nvidia_functions(LLVMContextRef context);

// The host's symbols for a kernel's entry and a variable's slot on sim.
const char *sim_entry_name(const Kernel *kernel);
const char *sim_slot_name(const DeviceGlobal *global);

// The records of the kernels and variables, which name the image that emit_image() defines.
void emit_records(LLVMModuleRef host, const DeviceCode *code);
// `flags` is a set of GW_IMAGE_*.
void emit_image(LLVMModuleRef host, const DeviceCode *code, const char *source, uint32_t flags);
void embed_bitcode(LLVMModuleRef host, const DeviceCode *code);

#endif
