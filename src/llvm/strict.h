// Floating point that heeds the rounding mode and the exception flags. LLVM has separate intrinsics
// for it, which neither MLIR nor a GPU takes. So they become plain instructions on the way in, and
// the host's code gets them again on the way out.
#ifndef GANGWAY_LLVM_STRICT_H
#define GANGWAY_LLVM_STRICT_H

#include "llvm/llvm.h"

void relax_floating_point(LLVMModuleRef module);
// LLVM's simplifycfg pass, which in a function that was strict computes nothing ahead of its test.
const char *simplify_branches(LLVMValueRef function);
// Makes strict the functions that were, or all.
void constrain_floating_point(LLVMModuleRef module, bool everywhere);

#endif
