// Atomic operations on NVIDIA's GPUs.
#include "target/nvptx/nvptx.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

// Only this GPU's threads share its memory, and atomics for the whole system are slower.
static void narrow_atomic(LLVMValueRef instruction) {
  LLVMContextRef context = LLVMGetValueContext(instruction);
  if (LLVMIsAtomic(instruction) &&
      LLVMGetAtomicSyncScopeID(instruction) == LLVMGetSyncScopeID(context, "", 0))
    LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(context, "device", strlen("device")));
}

// LLVM 22 leaves the ordering of a read-modify-write out of the PTX.
static void fence_atomic(LLVMValueRef instruction) {
  LLVMAtomicOrdering order = LLVMIsAAtomicRMWInst(instruction) ? LLVMGetOrdering(instruction)
                                                               : LLVMAtomicOrderingMonotonic;
  if (order == LLVMAtomicOrderingMonotonic)
    return;
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(instruction));
  unsigned scope = LLVMGetAtomicSyncScopeID(instruction);
  LLVMPositionBuilderBefore(builder, instruction);
  if (order != LLVMAtomicOrderingAcquire)
    LLVMBuildFenceSyncScope(builder, order, scope, "");
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
  if (order != LLVMAtomicOrderingRelease)
    LLVMBuildFenceSyncScope(builder, order, scope, "");
  LLVMDisposeBuilder(builder);
}

void scope_atomic(LLVMValueRef instruction) {
  narrow_atomic(instruction);
  fence_atomic(instruction);
}

// The GPU's own sum flushes subnormal numbers, except in shared memory.
static bool may_flush(LLVMValueRef instruction) {
  return LLVMIsAAtomicRMWInst(instruction) &&
         !string_attribute(function_holding(instruction), FLUSHES_FLOATS) &&
         LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd &&
         LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFloatTypeKind &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) != SHARED_SPACE;
}

void keep_subnormal_sums(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (sum, instructions) {
    if (!may_flush(sum))
      continue;
    LLVMBuilderRef builder = llvm_builder_before(sum);
    LLVMValueRef address =
        LLVMBuildPointerCast(builder, LLVMGetOperand(sum, 0), pointer_type_in(module), "");
    replace_instruction(sum, build_call_named(builder, "__gw_add_float", LLVMTypeOf(sum),
                                              LLVM_VALUES(address, LLVMGetOperand(sum, 1))));
  }
}

static bool may_be_on_stack(LLVMValueRef address, Map *seen) {
  unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(address));
  LLVMValueRef base = base_address(address);
  if (space || !set_add(seen, base))
    return space == LOCAL_SPACE;
  if (LLVMIsAArgument(base))
    return !is_kernel(LLVMGetParamParent(base));
  if (!LLVMIsAAddrSpaceCastInst(base) && !LLVMIsAPHINode(base) && !LLVMIsASelectInst(base))
    return !LLVMIsAConstant(base);
  for (int i = LLVMIsASelectInst(base) ? 1 : 0; i < LLVMGetNumOperands(base); i++)
    if (may_be_on_stack(LLVMGetOperand(base, (unsigned)i), seen))
      return true;
  return false;
}

static LlvmValues operands_of(LLVMValueRef instruction) {
  LlvmValues operands = {0};
  for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
    vec_push(&operands, LLVMGetOperand(instruction, i));
  return operands;
}

// An empty function, to be inlined, that takes what the instruction takes.
static LLVMValueRef function_like(LLVMValueRef instruction) {
  LlvmValues operands = operands_of(instruction);
  LLVMValueRef function =
      LLVMAddFunction(LLVMGetGlobalParent(function_holding(instruction)), "atomic",
                      function_type_for(LLVMTypeOf(instruction), operands));
  make_internal(function);
  add_attribute(function, "alwaysinline");
  return function;
}

static void return_copy(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef function) {
  LLVMValueRef copy = LLVMInstructionClone(instruction);
  LLVMInstructionSetDebugLoc(copy, NULL);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    LLVMSetOperand(copy, i, LLVMGetParam(function, i));
  LLVMInsertIntoBuilder(builder, copy);
  LLVMBuildRet(builder, copy);
}

static LLVMValueRef plain_version(LLVMValueRef atomic) {
  LLVMValueRef function = function_like(atomic);
  return_copy(llvm_builder_at_entry(function), atomic, function);
  run_llvm_passes_on(function, "lower-atomic");
  return function;
}

static LLVMValueRef guarded_version(LLVMValueRef atomic) {
  LLVMContextRef context = LLVMGetValueContext(atomic);
  LLVMValueRef plain = plain_version(atomic), function = function_like(atomic), parameters[3];
  LLVMGetParams(function, parameters);
  LLVMBuilderRef builder = llvm_builder_at_entry(function);
  LLVMBasicBlockRef on_stack = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMBasicBlockRef elsewhere = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMValueRef test = build_call_named(builder, "llvm.nvvm.isspacep.local",
                                       LLVMInt1TypeInContext(context), LLVM_VALUES(parameters[0]));
  LLVMBuildCondBr(builder, test, on_stack, elsewhere);
  LLVMPositionBuilderAtEnd(builder, on_stack);
  LLVMBuildRet(builder, build_call_to(builder, plain, parameters));
  LLVMPositionBuilderAtEnd(builder, elsewhere);
  return_copy(builder, atomic, function);
  return function;
}

void guard_stack_atomics(LLVMModuleRef module, bool has_other_callers) {
  LlvmValues instructions = all_instructions(module), atomics = {0};
  bool has_stack = has_other_callers;
  VEC_FOR_EACH (instruction, instructions) {
    has_stack |= LLVMIsAAllocaInst(instruction) != NULL;
    if ((LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) &&
        may_be_on_stack(LLVMGetOperand(instruction, 0), &(Map){0}))
      vec_push(&atomics, instruction);
  }
  for (int i = 0; has_stack && i < atomics.count; i++) {
    LLVMValueRef atomic = atomics.items[i];
    bool is_sure = LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(atomic, 0))) == LOCAL_SPACE;
    LLVMValueRef version = is_sure ? plain_version(atomic) : guarded_version(atomic);
    replace_instruction(
        atomic, build_call_to(llvm_builder_before(atomic), version, operands_of(atomic).items));
  }
}
