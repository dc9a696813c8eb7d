// mlir-translate, the bridge between LLVM's IR and the llvm dialect. Loading it takes longer than
// translating a small file, so a caller that knows it will be needed starts it early.
#ifndef GANGWAY_LLVM_BRIDGE_H
#define GANGWAY_LLVM_BRIDGE_H

#include "ir/op.h"
#include "llvm/llvm.h"

void expect_import(void);
void expect_export(void);

// These report a failure, as one of `source`, and return NULL.
Op *import_from_llvm(LLVMModuleRef module, const char *source);
LLVMModuleRef export_to_llvm(const Op *module, LLVMContextRef context, const char *source);

#endif
