// Finds the pointers in a variable's initial value, which stays in the half of the module that is
// not imported.
#include "frontend/c/import/import.h"

#include "dialect/llvm/itanium.h"

typedef struct {
  LLVMTargetDataRef layout;
  bool is_constructed;
  InitialPointers found;
} Search;

static LLVMValueRef base_of(LLVMValueRef address) {
  if (LLVMIsAGlobalAlias(address))
    return base_of(LLVMAliasGetAliasee(address));
  return LLVMIsAConstantExpr(address) && LLVMGetConstOpcode(address) == LLVMGetElementPtr
             ? base_of(LLVMGetOperand(address, 0))
             : address;
}

// Functions and the constants of classes have the host's addresses everywhere. A constructor may
// yet set a null pointer.
static void add_pointer(Search *search, LLVMValueRef value, int64_t offset) {
  LLVMValueRef target = LLVMIsAGlobalVariable(base_of(value));
  if (target ? !names_class_constant(llvm_name(target))
             : search->is_constructed && LLVMIsNull(value))
    vec_push(&search->found, (InitialPointer){offset, target});
}

static void search_value(Search *search, LLVMValueRef value, int64_t offset);

static void search_array(Search *search, LLVMValueRef array, int64_t offset) {
  enum { MOST_CONSTRUCTED = 256 };
  LLVMTypeRef type = LLVMTypeOf(array);
  int64_t bytes = (int64_t)LLVMABISizeOfType(search->layout, LLVMGetElementType(type));
  uint64_t count = LLVMGetArrayLength2(type);
  if (!LLVMIsAConstantArray(array) && (!search->is_constructed || count > MOST_CONSTRUCTED))
    return;
  for (unsigned i = 0; i < count; i++) {
    int before = search->found.count;
    search_value(search, LLVMGetAggregateElement(array, i), offset + i * bytes);
    if (!LLVMIsAConstantArray(array) && search->found.count == before)
      return;
  }
}

static void search_value(Search *search, LLVMValueRef value, int64_t offset) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMPointerTypeKind)
    add_pointer(search, value, offset);
  else if (kind == LLVMArrayTypeKind)
    search_array(search, value, offset);
  for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
    search_value(search, LLVMGetAggregateElement(value, i),
                 offset + (int64_t)LLVMOffsetOfElement(search->layout, type, i));
}

InitialPointers find_initial_pointers(LLVMValueRef variable, bool is_constructed) {
  Search search = {LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable)), is_constructed, {0}};
  search_value(&search, LLVMGetInitializer(variable), 0);
  return search.found;
}
