// Turns the mathematics that a GPU has no instruction for into calls of CUDA's libdevice.
#include "target/nvptx/nvptx.h"

#include "llvm/libm.h"

static LLVMValueRef call_routine(LLVMValueRef before, const char *name, LLVMTypeRef result,
                                 LlvmValues arguments) {
  return build_call_named(llvm_builder_before(before), name, result, arguments);
}

// For an intrinsic that returns a pair. sincos() stores both parts; the others return the first.
static LLVMValueRef call_for_pair(LLVMValueRef call, const char *name, bool stores_both) {
  LLVMTypeRef pair = LLVMTypeOf(call);
  LLVMValueRef storage = LLVMBuildAlloca(llvm_builder_at_entry(function_holding(call)), pair, "");
  LlvmValues arguments = call_arguments(call);
  for (unsigned i = stores_both ? 0 : 1; i < 2; i++)
    vec_push(&arguments, LLVMBuildStructGEP2(llvm_builder_before(call), pair, storage, i, ""));
  LLVMTypeRef returned = stores_both ? LLVMVoidTypeInContext(LLVMGetTypeContext(pair))
                                     : LLVMStructGetTypeAtIndex(pair, 0);
  LLVMValueRef first = call_routine(call, name, returned, arguments);
  LLVMBuilderRef builder = llvm_builder_before(call);
  LLVMValueRef result = LLVMBuildLoad2(builder, pair, storage, "");
  return stores_both ? result : LLVMBuildInsertValue(builder, result, first, 0, "");
}

static LLVMValueRef libdevice_call(LLVMValueRef call, const char *name, const MathFunction *math) {
  LLVMTypeRef type = LLVMTypeOf(call);
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return call_for_pair(call, name, equals(math->name, "sincos"));
  // Fortran's NINT rounds to any kind of integer, and libdevice only to the widest.
  if (starts_with(name, "__nv_ll")) {
    LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef wide = call_routine(call, name, i64, call_arguments(call));
    return LLVMBuildIntCast2(llvm_builder_before(call), wide, type, true, "");
  }
  return call_routine(call, name, type, call_arguments(call));
}

// The type that picks among a function's variants, or NULL if libdevice has none for it.
static LLVMTypeRef precision_of(LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  if (!is_float_or_double(type))
    type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
  return is_float_or_double(type) ? type : NULL;
}

// The GPU's own remainder is inexact.
static bool lower_remainder(LLVMValueRef frem) {
  if (!precision_of(frem))
    return false;
  LLVMValueRef operands[] = {LLVMGetOperand(frem, 0), LLVMGetOperand(frem, 1)};
  bool single = LLVMGetTypeKind(LLVMTypeOf(frem)) == LLVMFloatTypeKind;
  replace_instruction(frem, call_routine(frem, single ? "__nv_fmodf" : "__nv_fmod",
                                         LLVMTypeOf(frem), (LlvmValues){operands, 2, 0}));
  return true;
}

static bool lower_math_call(LLVMValueRef call, bool fast_math) {
  const MathFunction *math = math_called_by(call);
  if (!math || !precision_of(call) ||
      ((math->traits & MATH_INSTRUCTION) && LLVMGetIntrinsicID(direct_callee(call))))
    return false;
  bool single = LLVMGetTypeKind(precision_of(call)) == LLVMFloatTypeKind;
  bool fast = fast_math && single && (math->traits & MATH_HAS_FAST);
  const char *name = format("__nv_%s%s%s", fast ? "fast_" : "",
                            math->libdevice ? math->libdevice : math->name, single ? "f" : "");
  replace_instruction(call, libdevice_call(call, name, math));
  return true;
}

bool call_libdevice(LLVMModuleRef module, bool fast_math) {
  bool called = false;
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions) {
    if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
      called |= lower_remainder(instruction);
    else
      called |= lower_math_call(instruction, fast_math);
  }
  return called;
}
