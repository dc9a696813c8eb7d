// A GPU reserves the same stack for every thread that it can hold, so the stack must be small. An
// array of run-time size stays on it only if it fits its share; a larger one goes to the heap,
// until the stack is cut back past it. runtime/devlib/nvidia/spill.c does the work.
#include "link/device.h"

#include <llvm-c/Target.h>

enum { RECORD_BYTES = 16, ARRAY_BYTES_PER_FUNCTION = OPEN_ENDED_STACK_BYTES / 4 * 3 };

typedef struct {
  LLVMModuleRef module;
  LLVMTypeRef pointer, i64;
  LLVMValueRef newest; // the function's variable that lists its spilled arrays
  LLVMValueRef limit;
} Spiller;

bool is_dynamic_alloca(LLVMValueRef instruction) {
  return LLVMIsAAllocaInst(instruction) &&
         (!LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) ||
          LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(instruction)));
}

static void spill_array(const Spiller *spiller, LLVMValueRef array) {
  LLVMTypeRef i64 = spiller->i64;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(spiller->module);
  LLVMBuilderRef builder = llvm_builder_before(array);
  LLVMValueRef bytes = LLVMBuildMul(
      builder, LLVMBuildZExt(builder, LLVMGetOperand(array, 0), i64, ""),
      LLVMConstInt(i64, LLVMABISizeOfType(layout, LLVMGetAllocatedType(array)), false), "");
  LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULE, bytes, spiller->limit, "");
  LLVMValueRef space = LLVMBuildArrayAlloca(
      builder, LLVMInt8TypeInContext(LLVMGetTypeContext(i64)),
      LLVMBuildSelect(builder, fits, bytes, LLVMConstInt(i64, RECORD_BYTES, false), ""), "");
  LLVMSetAlignment(space, RECORD_BYTES);
  LLVMTypeRef parameters[] = {spiller->pointer, spiller->pointer, i64, i64};
  LLVMValueRef arguments[] = {spiller->newest, space, bytes, spiller->limit};
  LLVMValueRef spill =
      declare_function(spiller->module, "__gw_spill",
                       LLVMFunctionType(spiller->pointer, parameters, COUNT_OF(parameters), false));
  LLVMValueRef memory = build_call_to(builder, spill, arguments);
  LlvmValues users = users_of(array);
  VEC_FOR_EACH (user, users) {
    if (direct_callee(user) && starts_with(llvm_name(direct_callee(user)), "llvm.lifetime."))
      LLVMInstructionEraseFromParent(user);
  }
  replace_instruction(array, memory);
}

static void unspill_before(const Spiller *spiller, LLVMValueRef instruction, LLVMValueRef top) {
  LLVMTypeRef parameters[] = {spiller->pointer, spiller->pointer};
  LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(spiller->module));
  LLVMValueRef arguments[] = {spiller->newest, top};
  build_call_to(
      llvm_builder_before(instruction),
      declare_function(spiller->module, "__gw_unspill",
                       LLVMFunctionType(nothing, parameters, COUNT_OF(parameters), false)),
      arguments);
}

// The heap aligns no further than the record.
static bool may_spill(LLVMValueRef instruction) {
  return is_dynamic_alloca(instruction) && LLVMGetAlignment(instruction) <= RECORD_BYTES;
}

static bool spill_in_function(Spiller *spiller, LLVMValueRef function) {
  LlvmValues instructions = instructions_of(function);
  LlvmValues arrays = {0};
  VEC_FOR_EACH (instruction, instructions) {
    if (may_spill(instruction))
      vec_push(&arrays, instruction);
  }
  if (!arrays.count)
    return false;
  LLVMBuilderRef builder = llvm_builder_at_entry(function);
  spiller->newest = LLVMBuildAlloca(builder, spiller->pointer, "");
  LLVMBuildStore(builder, LLVMConstNull(spiller->pointer), spiller->newest);
  spiller->limit =
      LLVMConstInt(spiller->i64, ARRAY_BYTES_PER_FUNCTION / (unsigned)arrays.count, false);
  LLVMValueRef everything = LLVMConstIntToPtr(LLVMConstAllOnes(spiller->i64), spiller->pointer);
  VEC_FOR_EACH (instruction, instructions) {
    LLVMValueRef callee = direct_callee(instruction);
    if (LLVMIsAReturnInst(instruction))
      unspill_before(spiller, instruction, everything);
    else if (callee && starts_with(llvm_name(callee), "llvm.stackrestore"))
      unspill_before(spiller, instruction, LLVMGetOperand(instruction, 0));
  }
  VEC_FOR_EACH (array, arrays)
    spill_array(spiller, array);
  return true;
}

bool spill_large_arrays(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  Spiller spiller = {.module = module,
                     .pointer = LLVMPointerTypeInContext(context, 0),
                     .i64 = LLVMInt64TypeInContext(context)};
  bool any = false;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    any |= spill_in_function(&spiller, function);
  return any;
}
