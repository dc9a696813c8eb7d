// A launch carries only so many bytes. A kernel that takes more reads the rest from device memory,
// where the runtime packs them; see GwPtxKernel.
#include "target/nvptx/nvptx.h"

#include "gangway/abi/nvptx.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

enum { LAUNCH_BYTES = 4096 };

static uint64_t aligned(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

static unsigned parameters_within(LLVMValueRef function, uint64_t limit) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  uint64_t end = 0;
  unsigned count = 0;
  for (; count < LLVMCountParams(function); count++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, count));
    end = aligned(end, LLVMABIAlignmentOfType(layout, type)) + LLVMABISizeOfType(layout, type);
    if (end > limit)
      break;
  }
  return count;
}

// Moves the body to a function that takes the first `count` parameters and an address.
static LLVMValueRef shorten(LLVMValueRef old, unsigned count) {
  LLVMContextRef context = LLVMGetValueContext(old);
  LLVMTypeRef *types = NEW_ARRAY(LLVMTypeRef, LLVMCountParams(old));
  LLVMGetParamTypes(LLVMGlobalGetValueType(old), types);
  types[count] = LLVMPointerTypeInContext(context, GLOBAL_SPACE);
  LLVMValueRef function =
      LLVMAddFunction(LLVMGetGlobalParent(old), "",
                      LLVMFunctionType(LLVMVoidTypeInContext(context), types, count + 1, false));
  LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(old));
  LLVMSetSubprogram(function, LLVMGetSubprogram(old));
  copy_attributes(old, function, WHOLE_FUNCTION);
  for (unsigned i = 0; i < count; i++) {
    copy_attributes(old, function, i + 1);
    LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, i));
  }
  for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(function, block);
  }
  return function;
}

// Like any pointer that a kernel is given, one that is packed points to global memory.
static LLVMValueRef load_packed(LLVMBuilderRef builder, LLVMValueRef packed, uint64_t offset,
                                LLVMTypeRef type) {
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
  LLVMValueRef address =
      LLVMBuildInBoundsGEP2(builder, LLVMInt8TypeInContext(context), packed, &index, 1, "");
  bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  LLVMValueRef value = LLVMBuildLoad2(builder, is_pointer ? LLVMTypeOf(packed) : type, address, "");
  LLVMSetAlignment(value, GW_PACKED_ALIGNMENT);
  mark_invariant(value);
  return is_pointer ? LLVMBuildPointerCast(builder, value, type, "") : value;
}

// Each use loads for itself, since so many values would not stay in registers.
static void read_from_memory(LLVMValueRef parameter, LLVMValueRef function, uint64_t offset) {
  LLVMValueRef packed = LLVMGetLastParam(function), at_entry = NULL;
  LLVMTypeRef type = LLVMTypeOf(parameter);
  for (LLVMUseRef use; (use = LLVMGetFirstUse(parameter));) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAPHINode(user) && !at_entry)
      at_entry = load_packed(llvm_builder_at_entry(function), packed, offset, type);
    LLVMValueRef value = LLVMIsAPHINode(user)
                             ? at_entry
                             : load_packed(llvm_builder_before(user), packed, offset, type);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
      if (LLVMGetOperand(user, i) == parameter)
        LLVMSetOperand(user, i, value);
  }
}

void pack_parameters(LLVMValueRef function, PtxKernel *kernel) {
  unsigned count = LLVMCountParams(function);
  if (parameters_within(function, LAUNCH_BYTES) == count)
    return;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  kernel->direct_count = parameters_within(function, LAUNCH_BYTES - sizeof(void *));
  LLVMValueRef shorter = shorten(function, kernel->direct_count);
  uint64_t offset = 0;
  for (unsigned i = kernel->direct_count; i < count; i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    read_from_memory(parameter, shorter, offset);
    vec_push(&kernel->packed_sizes, LLVMStoreSizeOfType(layout, LLVMTypeOf(parameter)));
    offset += aligned(vec_last(&kernel->packed_sizes), GW_PACKED_ALIGNMENT);
  }
  LLVMDeleteFunction(function);
  llvm_rename(shorter, kernel->symbol);
}
