// The size of each polymorphic class that the file constructs, by its virtual table. With that, a
// construct can copy all of an object of which it knows only a base.
#include "frontend/c/import/debug_info.h"

#include "dialect/llvm/itanium.h"
#include "llvm/data.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

// Only a class's constructors and destructors store the address of its table.
static uint64_t class_bytes(LLVMValueRef address) {
  LlvmValues users = users_of(address);
  VEC_FOR_EACH (user, users) {
    DebugNode class = LLVMIsAStoreInst(user) ? debug_function_scope(function_holding(user)) : NULL;
    uint64_t bytes = class ? LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(class)) / 8
                     : LLVMIsAConstantExpr(user) ? class_bytes(user)
                                                 : 0;
    if (bytes)
      return bytes;
  }
  return 0;
}

// Of GwClass, up to a row of zeros.
static LLVMValueRef class_table(LLVMModuleRef module) {
  LlvmValues variables = variables_of(module), rows = {0};
  VEC_FOR_EACH (table, variables) {
    uint64_t bytes = names_virtual_table(llvm_name(table)) ? class_bytes(table) : 0;
    if (bytes)
      vec_push(&rows,
               CONST_RECORD(module, table,
                            const_i64(module, LLVMABISizeOfType(LLVMGetModuleDataLayout(module),
                                                                LLVMGlobalGetValueType(table))),
                            const_i64(module, bytes)));
  }
  vec_push(&rows, CONST_RECORD(module, address_or_null(module, NULL), const_i64(module, 0),
                               const_i64(module, 0)));
  return add_table(module, "gw.classes", rows);
}

void list_classes(Translation *translation) {
  LLVMModuleRef module = translation->rest;
  LLVMValueRef getter = declare_function(
      module, CLASSES_FUNCTION, function_type_for(pointer_type_in(module), (LlvmValues){0}));
  LLVMValueRef table = class_table(module);
  LLVMBuildRet(llvm_builder_at_entry(getter), table);
  vec_push(&translation->internal_names, intern(CLASSES_FUNCTION));
}
