#include "llvm/data.h"

LLVMTypeRef pointer_type_in(LLVMModuleRef module) {
  return LLVMPointerTypeInContext(LLVMGetModuleContext(module), 0);
}

LLVMValueRef const_i32(LLVMModuleRef module, uint64_t value) {
  return LLVMConstInt(LLVMInt32TypeInContext(LLVMGetModuleContext(module)), value, false);
}

LLVMValueRef const_i64(LLVMModuleRef module, uint64_t value) {
  return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(module)), value, false);
}

LLVMValueRef address_or_null(LLVMModuleRef module, LLVMValueRef address) {
  return address ? address : LLVMConstNull(pointer_type_in(module));
}

LLVMValueRef add_data(LLVMModuleRef module, const char *name, LLVMValueRef value) {
  LLVMValueRef variable = LLVMAddGlobal(module, LLVMTypeOf(value), name);
  LLVMSetInitializer(variable, value);
  LLVMSetAlignment(variable, sizeof(void *));
  make_internal(variable);
  return variable;
}

LLVMValueRef add_bytes(LLVMModuleRef module, const char *name, const char *bytes, size_t size) {
  LLVMValueRef variable = add_data(
      module, name, LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes, size, true));
  LLVMSetGlobalConstant(variable, true);
  return variable;
}

LLVMValueRef add_table(LLVMModuleRef module, const char *name, LlvmValues items) {
  if (!items.count)
    return address_or_null(module, NULL);
  return add_data(module, name,
                  LLVMConstArray2(LLVMTypeOf(items.items[0]), items.items, (uint64_t)items.count));
}
