// The compiler's last stage: from the module that the passes leave to one LLVM module of host code
// that embeds the code of the other devices. docs/objects.md describes the result.
#ifndef GANGWAY_LINK_LINK_H
#define GANGWAY_LINK_LINK_H

#include "frontend/frontend.h"
#include "target/options.h"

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

// The forms of regions that those devices need, as gw-split-targets takes them.
const char *region_forms(uint32_t devices);

// These move the kernels into embedded device code. The second and longest step does not touch the
// host's module, so that may be optimised meanwhile, and the third given the result.
typedef struct DeviceCode DeviceCode;
// NULL after an error.
DeviceCode *separate_device_code(LLVMModuleRef host, const Declarations *declarations,
                                 const TargetOptions *options);
// Whether the second step may have work to do.
bool compiles_apart(const TargetOptions *options);
// If `listing` is not NULL, code that is text is also written to that name with an extension.
bool compile_device_code(DeviceCode *code, const char *listing);
void embed_device_code(LLVMModuleRef host, const Declarations *declarations,
                       const DeviceCode *code);

// Host code to link in as well, and the options to compile it with.
typedef struct {
  LLVMModuleRef module;
  TargetOptions options;
} JoinedCode;
typedef VEC(JoinedCode) JoinedCodes;

// For each target, joins the code of the files in a linked program or library that call each other,
// inlining across them.
JoinedCodes join_device_code(const char *program, const char *listing);

// Reports the parts of an object, program or shared library that are of an older ABI.
bool refuse_older_code(const char *path, const char *shown_as);

#endif
