// A GPU has no `long double`, but libraries compute constants in it, as <random> does with the
// logarithm of an engine's range. LLVM folds that arithmetic, but not such calls.
#include "target/device.h"

#include <math.h>

static const struct {
  const char *names;
  long double (*compute)(long double);
} functions[] = {
    {"logl llvm.log.f80", logl}, {"log2l llvm.log2.f80", log2l}, {"log10l llvm.log10.f80", log10l},
    {"expl llvm.exp.f80", expl}, {"sqrtl llvm.sqrt.f80", sqrtl}, {"sinl llvm.sin.f80", sinl},
    {"cosl llvm.cos.f80", cosl}, {"acosl llvm.acos.f80", acosl}, {"atanl llvm.atan.f80", atanl},
};

static void fold_call(LLVMValueRef call, long double (*compute)(long double)) {
  LLVMValueRef argument = LLVMIsAConstantFP(LLVMGetOperand(call, 0));
  LLVMBool is_inexact = true;
  double value = argument ? LLVMConstRealGetDouble(argument, &is_inexact) : 0;
  if (!is_inexact && isfinite(compute(value)))
    replace_instruction(call,
                        LLVMConstRealOfString(LLVMTypeOf(call), format("%La", compute(value))));
}

// Returns whether there were any, folded or not.
static bool fold_calls(LLVMModuleRef module) {
  bool has_any = false;
  LlvmValues declared = functions_of(module);
  VEC_FOR_EACH (function, declared)
    for (int i = 0; LLVMIsDeclaration(function) && i < COUNT_OF(functions); i++) {
      LlvmValues calls =
          has_word(functions[i].names, llvm_name(function)) ? calls_of(function) : (LlvmValues){0};
      VEC_FOR_EACH (call, calls)
        fold_call(call, functions[i].compute);
      has_any |= calls.count > 0;
    }
  return has_any;
}

// Returns 0 for any other value.
static double whole_power_of_two(LLVMValueRef value) {
  LLVMBool is_inexact = true;
  double number = LLVMIsAConstantFP(value) ? LLVMConstRealGetDouble(value, &is_inexact) : 0;
  int exponent;
  return !is_inexact && number >= 1 && frexp(number, &exponent) == 0.5 ? number : 0;
}

// `x *= 0x1p32L` only moves the exponent, so double precision gives the same bits. <random> does it
// in a loop that is too big to unroll when it holds a large engine.
static void narrow_scaling(LLVMValueRef result) {
  LLVMValueRef product = LLVMIsAFPTruncInst(result) ? LLVMGetOperand(result, 0) : NULL;
  if (!product || !LLVMIsABinaryOperator(product) ||
      LLVMGetInstructionOpcode(product) != LLVMFMul ||
      LLVMGetTypeKind(LLVMTypeOf(product)) != LLVMX86_FP80TypeKind)
    return;
  LLVMValueRef widened = LLVMIsAFPExtInst(LLVMGetOperand(product, 0));
  double factor = whole_power_of_two(LLVMGetOperand(product, 1));
  if (!widened || factor == 0)
    return;
  LLVMBuilderRef builder = llvm_builder_before(result);
  LLVMTypeRef real = LLVMDoubleTypeInContext(LLVMGetTypeContext(LLVMTypeOf(result)));
  LLVMValueRef value = LLVMBuildFPCast(builder, LLVMGetOperand(widened, 0), real, "");
  value = LLVMBuildFMul(builder, value, LLVMConstReal(real, factor), "");
  replace_instruction(result, LLVMBuildFPCast(builder, value, LLVMTypeOf(result), ""));
}

// The constants may count the trips of a loop that makes further ones.
void fold_extended_constants(LLVMModuleRef module) {
  enum { ROUNDS = 2 };
  for (int round = 0; round < ROUNDS && fold_calls(module); round++) {
    mark_for_inlining(module);
    run_llvm_passes(module,
                    "always-inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,"
                    "loop(loop-rotate,indvars,loop-unroll-full),instcombine<no-verify-fixpoint>,"
                    "simplifycfg),globaldce",
                    NULL);
  }
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions)
    narrow_scaling(instruction);
}
