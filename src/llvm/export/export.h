// From the llvm dialect to LLVM's IR.
#ifndef GANGWAY_LLVM_EXPORT_EXPORT_H
#define GANGWAY_LLVM_EXPORT_EXPORT_H

#include "ir/op.h"
#include "llvm/llvm.h"

// Uses the module up. The result always has lines, for messages, but describes variables and types
// only with `keeps_debug_info`. Reports a failure, as one of `source`, and returns NULL.
LLVMModuleRef export_module(Op *module, LLVMContextRef context, const char *source,
                            bool keeps_debug_info);

#endif
