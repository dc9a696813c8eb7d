// Writing C's records and arrays as constants of an LLVM module.
#ifndef GANGWAY_LLVM_DATA_H
#define GANGWAY_LLVM_DATA_H

#include "llvm/llvm.h"

LLVMTypeRef pointer_type_in(LLVMModuleRef module);
LLVMValueRef const_i32(LLVMModuleRef module, uint64_t value);
LLVMValueRef const_i64(LLVMModuleRef module, uint64_t value);
// The address, or a null pointer for NULL.
LLVMValueRef address_or_null(LLVMModuleRef module, LLVMValueRef address);

#define CONST_RECORD(module, ...)                                                                  \
  LLVMConstStructInContext(LLVMGetModuleContext(module), (LLVMValueRef[]){__VA_ARGS__},            \
                           sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef), false)

// These add an internal variable, and return its address.
LLVMValueRef add_data(LLVMModuleRef module, const char *name, LLVMValueRef value);
LLVMValueRef add_bytes(LLVMModuleRef module, const char *name, const char *bytes, size_t size);
// A null pointer if there are no items.
LLVMValueRef add_table(LLVMModuleRef module, const char *name, LlvmValues items);

#endif
