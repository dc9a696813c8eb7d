// Changes to debug information that the C API cannot make, and that go through the module's text.
// Each consumes the module and returns another, or NULL.
#ifndef GANGWAY_LLVM_DEBUG_TEXT_H
#define GANGWAY_LLVM_DEBUG_TEXT_H

#include "llvm/llvm.h"

// `maps` are as for remapped_path().
LLVMModuleRef remap_debug_paths(LLVMModuleRef module, Strings maps);

// Names gcov's files: `base` and an extension. LLVM would write them once for each compile unit, so
// the units become one.
LLVMModuleRef name_coverage_files(LLVMModuleRef module, const char *base);

#endif
