// A target is a kind of machine that regions are compiled for: a folder here, and a row of the
// table in target.c. Nothing outside its folder knows more of it than its row says.
#ifndef GANGWAY_TARGET_TARGET_H
#define GANGWAY_TARGET_TARGET_H

#include "gangway/abi.h"
#include "target/options.h"
#include "llvm/llvm.h"

typedef struct Target Target;

// A variable of the host that device code reaches.
typedef struct {
  const char *symbol, *source_name;
  const char *slot; // the name of the pointer to its device copy
  uint64_t bytes;
  bool written;
  int index;
} DeviceGlobal;

typedef struct {
  const char *symbol; // the function's name in every module
  VEC(DeviceGlobal *) globals;
  bool calls_out;
} Kernel;

// What the targets of one source file, or of one joined program, share.
typedef struct {
  const TargetOptions *options;
  const char *id;   // makes this file's names unique in a program
  Strings routines; // that other files may define or call
  VEC(Kernel *) kernels;
  VEC(DeviceGlobal *) globals;
  Map kernel_named, global_named;
} DeviceFile;

// One target's code for one file.
typedef struct {
  const Target *target;
  DeviceFile *file;
  LLVMModuleRef module; // its own copy of the code, until that is compiled
  // Routines that it takes from other files and defines for them, where the host's linker does not
  // see those.
  Strings imports, exports;
  int function_count;          // in its table of those that pointers may lead to
  LLVMMemoryBufferRef bitcode; // to join with other files', or NULL
  bool needs_joining;          // some of `bitcode` calls another file
  const char *listing;         // the compiled code as text, or NULL
  void *compiled;              // the target's own business
} TargetCode;

// One file's bitcode, read back from a linked program.
typedef struct {
  LLVMModuleRef module;
  bool needs_joining;
} JoinedPart;
typedef VEC(JoinedPart) JoinedParts;

struct Target {
  const char *form;      // the clone of each region that it runs; see gw-split-targets
  uint32_t devices;      // the GW_FOR_* that run its code
  const char *link_name; // in NAME.routine_for_..., which users meet in a linker's errors
  const char *listing_extension;

  // The rest of the data is for targets of kernels.
  GwCodeKind code_kind;
  int device_type; // a GW_TYPE_*
  int warp_width;  // 0 if only the runtime knows
  unsigned global_space, shared_space;
  uint64_t max_frame_bytes, arena_bytes; // of one function, for fixed arrays and for the others
  const char *library; // its part of the device library; the device supplies what that declares

  // The steps, in order. Any may be NULL, and those that return false have reported an error.

  // Specialises `module`, a copy of what the kernels reach. It may add to the host's module.
  bool (*prepare)(TargetCode *code, LLVMModuleRef host);
  // What the runtime's records say of a kernel or variable: a constant of the host, or NULL.
  LLVMValueRef (*describe_kernel)(const Kernel *kernel, LLVMModuleRef host);
  LLVMValueRef (*describe_global)(const DeviceGlobal *global, LLVMModuleRef host);
  // For code that stays in the host's module, from which the kernels are now gone.
  void (*adjust_host)(TargetCode *code, LLVMModuleRef host);
  // The long step. The host's module is being optimised meanwhile.
  bool (*compile)(TargetCode *code);
  LLVMValueRef (*describe_image)(const TargetCode *code, LLVMModuleRef host);

  // Compiles the parts together, which it consumes. Returns a host module to link in, or NULL.
  LLVMModuleRef (*join)(TargetCode *code, JoinedParts parts);
};

typedef VEC(const Target *) Targets;

// Those that a set of GW_FOR_* needs.
Targets targets_for(uint32_t devices);
Targets all_targets(void);

// What stands for a routine's code on that target, for the host's linker.
const char *routine_symbol(const Target *target, const char *routine);

extern const Target nvptx_target, sim_target, cpu_target;

#endif
