// The compiler's last stage: from the module that the passes leave to one LLVM module of host code
// that embeds the code of the other devices. docs/objects.md describes the result.
#ifndef GANGWAY_LINK_LINK_H
#define GANGWAY_LINK_LINK_H

#include "frontend/frontend.h"

// The oldest GPU that CUDA 13 supports. Newer ones compile the same PTX when they load it.
enum { DEFAULT_COMPUTE_CAPABILITY = 75 };

typedef enum { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL } DebugLevel;

typedef struct {
  uint32_t devices;       // a set of GW_FOR_*
  int compute_capability; // 90 for sm_90; 0 for the default
  int max_registers;      // 0 for no limit
  bool fast_math;
  bool no_fma;
  bool line_info;
  DebugLevel debug;
} LinkOptions;

// What a file declares for its device code.
typedef struct {
  const char *source;
  Strings routines; // `acc routine` and `omp declare target`: other files may define or call them
  bool unified_memory;
  bool has_constructs; // so the program may run only on the devices that this file is built for
} Declarations;

// Ask before the passes run, since they add implicit routines. `module` may be NULL.
Declarations read_declarations(const Op *module, const char *source);

// Translates the module, which must hold only the llvm dialect, and joins `rest` to it.
LLVMModuleRef export_translation(const Translation *translation, const Source *source);

// These move the kernels into embedded device code. The second and longest step does not touch the
// host's module, so that may be optimised meanwhile, and the third given the result.
typedef struct DeviceCode DeviceCode;
// NULL after an error.
DeviceCode *separate_device_code(LLVMModuleRef host, const Declarations *declarations,
                                 const LinkOptions *options);

// Sets `ptx` to the GPU's, or to NULL.
bool compile_device_code(DeviceCode *code, const char **ptx);
void embed_device_code(LLVMModuleRef host, const Declarations *declarations,
                       const DeviceCode *code);

// Joins the GPU code of the files in a linked program or library that call each other, inlining
// across them. Returns a host module to link in as well; NULL if there is no need, or on an error.
LLVMModuleRef join_device_code(const char *program, LLVMContextRef context, const char **ptx);

#endif
