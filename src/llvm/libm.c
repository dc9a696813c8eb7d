// One table of libm's functions gives LLVM's intrinsic and libdevice's routine for each.
#include "llvm/libm.h"

#include <string.h>

#define PLAIN(name) {name, NULL, 0, NULL}
#define INTRINSIC(name, traits) {name, name, traits, NULL}

static const MathFunction math_functions[] = {
    INTRINSIC("acos", 0),
    PLAIN("acosh"),
    INTRINSIC("asin", 0),
    PLAIN("asinh"),
    INTRINSIC("atan", 0),
    INTRINSIC("atan2", 0),
    PLAIN("atanh"),
    PLAIN("cbrt"),
    INTRINSIC("ceil", MATH_INSTRUCTION),
    INTRINSIC("copysign", MATH_INSTRUCTION),
    INTRINSIC("cos", MATH_HAS_FAST),
    INTRINSIC("cosh", 0),
    PLAIN("erf"),
    PLAIN("erfc"),
    INTRINSIC("exp", MATH_HAS_FAST),
    INTRINSIC("exp10", MATH_HAS_FAST),
    INTRINSIC("exp2", 0),
    PLAIN("expm1"),
    INTRINSIC("fabs", MATH_INSTRUCTION),
    PLAIN("fdim"),
    INTRINSIC("floor", MATH_INSTRUCTION),
    INTRINSIC("fma", MATH_INSTRUCTION),
    {"fmax", "maxnum", MATH_INSTRUCTION, NULL},
    {"fmin", "minnum", MATH_INSTRUCTION, NULL},
    PLAIN("fmod"),
    INTRINSIC("frexp", MATH_BY_POINTER),
    PLAIN("hypot"),
    PLAIN("ilogb"),
    PLAIN("j0"),
    PLAIN("j1"),
    PLAIN("jn"),
    INTRINSIC("ldexp", 0),
    PLAIN("lgamma"),
    INTRINSIC("llrint", 0),
    INTRINSIC("llround", 0),
    INTRINSIC("log", MATH_HAS_FAST),
    INTRINSIC("log10", MATH_HAS_FAST),
    PLAIN("log1p"),
    INTRINSIC("log2", MATH_HAS_FAST),
    PLAIN("logb"),
    {"lrint", "lrint", 0, "llrint"},
    {"lround", "lround", 0, "llround"},
    INTRINSIC("modf", MATH_BY_POINTER),
    {"nan", NULL, MATH_BY_POINTER, NULL},
    INTRINSIC("nearbyint", MATH_INSTRUCTION),
    PLAIN("nextafter"),
    INTRINSIC("pow", MATH_HAS_FAST),
    PLAIN("remainder"),
    {"remquo", NULL, MATH_BY_POINTER, NULL},
    INTRINSIC("rint", MATH_INSTRUCTION),
    INTRINSIC("round", MATH_INSTRUCTION),
    PLAIN("scalbn"),
    INTRINSIC("sin", MATH_HAS_FAST),
    INTRINSIC("sincos", MATH_BY_POINTER | MATH_HAS_FAST),
    INTRINSIC("sinh", 0),
    INTRINSIC("sqrt", MATH_INSTRUCTION),
    INTRINSIC("tan", MATH_HAS_FAST),
    INTRINSIC("tanh", 0),
    PLAIN("tgamma"),
    INTRINSIC("trunc", MATH_INSTRUCTION),
    PLAIN("y0"),
    PLAIN("y1"),
    PLAIN("yn"),
    {"__builtin_powi", "powi", 0, "powi"},
};

static const char INTRINSIC_PREFIX[] = "llvm.";

const MathFunction *find_math_function(const char *name) {
  static Map by_name;
  for (int i = by_name.count ? COUNT_OF(math_functions) : 0; i < COUNT_OF(math_functions); i++) {
    const MathFunction *math = &math_functions[i];
    map_put(&by_name, intern(math->name), math);
    map_put(&by_name, intern(format("%sf", math->name)), math);
    if (math->intrinsic)
      map_put(&by_name, intern(format("%s%s", INTRINSIC_PREFIX, math->intrinsic)), math);
  }
  size_t length = strlen(name);
  if (starts_with(name, INTRINSIC_PREFIX))
    length = strlen(INTRINSIC_PREFIX) + strcspn(name + strlen(INTRINSIC_PREFIX), ".");
  return map_get(&by_name, intern_bytes(name, length));
}

const MathFunction *math_called_by(LLVMValueRef instruction) {
  LLVMValueRef callee = direct_callee(instruction);
  if (!callee || !LLVMIsDeclaration(callee) || !LLVMIsACallInst(instruction))
    return NULL;
  return find_math_function(llvm_name(callee));
}

// The intrinsic with the call's own signature, or NULL.
static LLVMValueRef intrinsic_for(LLVMValueRef call, const MathFunction *math) {
  LLVMTypeRef type = LLVMTypeOf(call);
  bool uniform = math->intrinsic && is_float_or_double(type);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    uniform &= LLVMTypeOf(LLVMGetOperand(call, i)) == type;
  if (!uniform)
    return NULL;
  const char *name = format("%s%s", INTRINSIC_PREFIX, math->intrinsic);
  LLVMValueRef intrinsic =
      LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(direct_callee(call)),
                                  LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
  return LLVMCountParams(intrinsic) == LLVMGetNumArgOperands(call) ? intrinsic : NULL;
}

void make_math_call_pure(LLVMValueRef instruction) {
  const MathFunction *math = math_called_by(instruction);
  if (!math || (math->traits & MATH_BY_POINTER) || LLVMGetIntrinsicID(direct_callee(instruction)))
    return;
  LLVMValueRef intrinsic = intrinsic_for(instruction, math);
  if (intrinsic) {
    LLVMValueRef call = build_call_to(llvm_builder_before(instruction), intrinsic,
                                      call_arguments(instruction).items);
    LLVMSetFastMathFlags(call, LLVMGetFastMathFlags(instruction));
    replace_instruction(instruction, call);
    return;
  }
  // For `memory`, 0 means none.
  static const char *const promises[] = {"memory", "nounwind", "willreturn"};
  for (int i = 0; i < COUNT_OF(promises); i++)
    LLVMAddCallSiteAttribute(
        instruction, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(LLVMGetValueContext(instruction), attribute_kind(promises[i]), 0));
}
