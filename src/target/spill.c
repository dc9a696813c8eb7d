// A GPU reserves the same stack for every thread that it can hold, so a frame must be small, and of
// a size that is known. A function's arrays of run-time size therefore share an arena in its frame.
// What does not fit there goes to the heap, and so do the fixed arrays of a frame that is too
// large. The device library's spill.h does the work.
#include "target/device.h"

#include "llvm/data.h"

#include <llvm-c/Target.h>

enum {
  RECURRING_ARENA_BYTES = 128,
  ARENA_ALIGNMENT = 16,
  RECORD_WORDS = 2, // of the library's Spills
};

typedef struct {
  LLVMModuleRef module;
  LLVMValueRef record, arena;
  uint64_t arena_bytes;
  bool is_kernel;
} Spiller;

static bool is_dynamic_alloca(LLVMValueRef instruction) {
  return LLVMIsAAllocaInst(instruction) && !is_fixed_alloca(instruction);
}

static uint64_t element_bytes(LLVMValueRef array) {
  return LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function_holding(array))),
                           LLVMGetAllocatedType(array));
}

static uint64_t fixed_bytes(LLVMValueRef instruction) {
  if (!is_fixed_alloca(instruction))
    return 0;
  return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0)) * element_bytes(instruction);
}

uint64_t frame_bytes(LLVMValueRef function) {
  uint64_t bytes = 0;
  LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
  for (; at; at = LLVMGetNextInstruction(at))
    bytes += fixed_bytes(at);
  return bytes;
}

static bool calls_intrinsic(LLVMValueRef instruction, const char *prefix) {
  return direct_callee(instruction) && starts_with(llvm_name(direct_callee(instruction)), prefix);
}

static void spill_array(const Spiller *spiller, LLVMValueRef array) {
  LLVMModuleRef module = spiller->module;
  LLVMBuilderRef builder = llvm_builder_before(array);
  LLVMValueRef each = const_i64(module, element_bytes(array));
  LLVMValueRef count = LLVMBuildZExt(builder, LLVMGetOperand(array, 0), LLVMTypeOf(each), "");
  LLVMValueRef memory = build_call_named(builder, "__gw_spill", pointer_type_in(module),
                                         LLVM_VALUES(spiller->record, spiller->arena,
                                                     const_i64(module, spiller->arena_bytes),
                                                     LLVMBuildMul(builder, count, each, ""),
                                                     const_i64(module, LLVMGetAlignment(array)),
                                                     const_i32(module, spiller->is_kernel)));
  LlvmValues users = users_of(array);
  VEC_FOR_EACH (user, users)
    if (calls_intrinsic(user, "llvm.lifetime."))
      LLVMInstructionEraseFromParent(user);
  replace_instruction(array, memory);
}

// The record's first word stands for the stack pointer.
static void follow_stack(const Spiller *spiller, LLVMValueRef instruction) {
  bool restores = calls_intrinsic(instruction, "llvm.stackrestore");
  LLVMTypeRef pointer = pointer_type_in(spiller->module);
  if (calls_intrinsic(instruction, "llvm.stacksave")) {
    replace_instruction(instruction, LLVMBuildLoad2(llvm_builder_before(instruction), pointer,
                                                    spiller->record, ""));
  } else if (restores || LLVMIsAReturnInst(instruction)) {
    LLVMValueRef mark = restores ? LLVMGetOperand(instruction, 0) : LLVMConstNull(pointer);
    build_call_named(llvm_builder_before(instruction), "__gw_unspill", NULL,
                     LLVM_VALUES(spiller->record, mark));
    if (restores)
      LLVMInstructionEraseFromParent(instruction);
  }
}

static Spiller add_arena(LLVMValueRef function, uint64_t bytes) {
  Spiller spiller = {.module = LLVMGetGlobalParent(function),
                     .arena_bytes = bytes,
                     .is_kernel = is_kernel(function)};
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetValueContext(function));
  LLVMTypeRef record = LLVMArrayType2(pointer_type_in(spiller.module), RECORD_WORDS);
  LLVMBuilderRef builder = llvm_builder_at_entry(function);
  spiller.record = LLVMBuildAlloca(builder, record, "");
  spiller.arena = LLVMBuildAlloca(builder, LLVMArrayType2(byte, bytes), "");
  LLVMSetAlignment(spiller.arena, ARENA_ALIGNMENT);
  LLVMBuildStore(builder, LLVMConstNull(record), spiller.record);
  return spiller;
}

static bool is_among(LLVMValueRef value, LlvmValues values) {
  VEC_FOR_EACH (other, values)
    if (other == value)
      return true;
  return false;
}

// The largest go first, until the rest make a frame.
static LlvmValues oversized_arrays(LLVMValueRef function, LlvmValues instructions, uint64_t limit) {
  LlvmValues arrays = {0};
  for (uint64_t left = frame_bytes(function); left > limit;) {
    LLVMValueRef largest = NULL;
    VEC_FOR_EACH (array, instructions)
      if (fixed_bytes(array) > (largest ? fixed_bytes(largest) : 0) && !is_among(array, arrays))
        largest = array;
    vec_push(&arrays, largest);
    left -= fixed_bytes(largest);
  }
  return arrays;
}

static void spill_in_function(LLVMValueRef function, const Target *target, Map *callees) {
  LlvmValues instructions = instructions_of(function);
  LlvmValues arrays = oversized_arrays(function, instructions, target->max_frame_bytes);
  // These are taken before the first mark, which they outlive.
  LLVMValueRef start = gather_fixed_allocas(function);
  VEC_FOR_EACH (array, arrays)
    move_before(array, start);
  uint64_t arena_bytes = 0;
  VEC_FOR_EACH (instruction, instructions) {
    if (!is_dynamic_alloca(instruction))
      continue;
    vec_push(&arrays, instruction);
    if (!arena_bytes)
      arena_bytes = is_recursive(function, callees) ? RECURRING_ARENA_BYTES : target->arena_bytes;
  }
  if (!arrays.count)
    return;
  Spiller spiller = add_arena(function, arena_bytes ? arena_bytes : ARENA_ALIGNMENT);
  VEC_FOR_EACH (instruction, instructions)
    follow_stack(&spiller, instruction);
  VEC_FOR_EACH (array, arrays)
    spill_array(&spiller, array);
}

void spill_large_arrays(const TargetCode *code) {
  Map callees = {0};
  LlvmValues functions = functions_of(code->module);
  VEC_FOR_EACH (function, functions)
    if (!LLVMIsDeclaration(function))
      spill_in_function(function, code->target, &callees);
}
