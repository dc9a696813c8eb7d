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
}
