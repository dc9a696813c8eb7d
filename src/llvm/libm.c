// One table of libm's functions gives LLVM's intrinsic and libdevice's routine for each.
#include "llvm/libm.h"

#include <string.h>

typedef enum {
  INSTRUCTION = 1, // the GPU has the intrinsic itself
  HAS_FAST = 2,    // libdevice has __nv_fast_NAMEf
  BY_POINTER = 4,  // some results, which the intrinsic returns, go through pointer arguments
} MathTrait;

struct MathFunction {
  const char *name;
  const char *intrinsic; // after "llvm."
  unsigned traits;
  const char *libdevice; // after "__nv_", where it differs from the name
};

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
    INTRINSIC("ceil", INSTRUCTION),
    INTRINSIC("copysign", INSTRUCTION),
    INTRINSIC("cos", HAS_FAST),
    INTRINSIC("cosh", 0),
    PLAIN("erf"),
    PLAIN("erfc"),
    INTRINSIC("exp", HAS_FAST),
    INTRINSIC("exp10", HAS_FAST),
    INTRINSIC("exp2", 0),
    PLAIN("expm1"),
    INTRINSIC("fabs", INSTRUCTION),
    PLAIN("fdim"),
    INTRINSIC("floor", INSTRUCTION),
    INTRINSIC("fma", INSTRUCTION),
    {"fmax", "maxnum", INSTRUCTION, NULL},
    {"fmin", "minnum", INSTRUCTION, NULL},
    PLAIN("fmod"),
    INTRINSIC("frexp", BY_POINTER),
    PLAIN("hypot"),
    PLAIN("ilogb"),
    PLAIN("j0"),
    PLAIN("j1"),
    PLAIN("jn"),
    INTRINSIC("ldexp", 0),
    PLAIN("lgamma"),
    INTRINSIC("llrint", 0),
    INTRINSIC("llround", 0),
    INTRINSIC("log", HAS_FAST),
    INTRINSIC("log10", HAS_FAST),
    PLAIN("log1p"),
    INTRINSIC("log2", HAS_FAST),
    PLAIN("logb"),
    {"lrint", "lrint", 0, "llrint"},
    {"lround", "lround", 0, "llround"},
    INTRINSIC("modf", BY_POINTER),
    {"nan", NULL, BY_POINTER, NULL},
    INTRINSIC("nearbyint", INSTRUCTION),
    PLAIN("nextafter"),
    INTRINSIC("pow", HAS_FAST),
    PLAIN("remainder"),
    {"remquo", NULL, BY_POINTER, NULL},
    INTRINSIC("rint", INSTRUCTION),
    INTRINSIC("round", INSTRUCTION),
    PLAIN("scalbn"),
    INTRINSIC("sin", HAS_FAST),
    INTRINSIC("sincos", BY_POINTER | HAS_FAST),
    INTRINSIC("sinh", 0),
    INTRINSIC("sqrt", INSTRUCTION),
    INTRINSIC("tan", HAS_FAST),
    INTRINSIC("tanh", 0),
    PLAIN("tgamma"),
    INTRINSIC("trunc", INSTRUCTION),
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

static const MathFunction *math_called_by(LLVMValueRef instruction) {
  LLVMValueRef callee = direct_callee(instruction);
  if (!callee || !LLVMIsDeclaration(callee) || !LLVMIsACallInst(instruction))
    return NULL;
  return find_math_function(llvm_name(callee));
}

static LlvmValues arguments_of(LLVMValueRef call) {
  LlvmValues arguments = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    vec_push(&arguments, LLVMGetOperand(call, i));
  return arguments;
}

static bool is_real(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMFloatTypeKind || LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

// The intrinsic with the call's own signature, or NULL.
static LLVMValueRef intrinsic_for(LLVMValueRef call, const MathFunction *math) {
  LLVMTypeRef type = LLVMTypeOf(call);
  bool uniform = math->intrinsic && is_real(type);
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
  if (!math || (math->traits & BY_POINTER) || LLVMGetIntrinsicID(direct_callee(instruction)))
    return;
  LLVMValueRef intrinsic = intrinsic_for(instruction, math);
  if (intrinsic) {
    LLVMValueRef call =
        build_call_to(llvm_builder_before(instruction), intrinsic, arguments_of(instruction).items);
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

static LLVMValueRef call_routine(LLVMValueRef before, const char *name, LLVMTypeRef result,
                                 LlvmValues arguments) {
  LLVMTypeRef *types = NEW_ARRAY(LLVMTypeRef, arguments.count);
  for (int i = 0; i < arguments.count; i++)
    types[i] = LLVMTypeOf(arguments.items[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, (unsigned)arguments.count, false);
  LLVMValueRef routine =
      declare_function(LLVMGetGlobalParent(function_holding(before)), name, type);
  return LLVMBuildCall2(llvm_builder_before(before), type, routine, arguments.items,
                        (unsigned)arguments.count, "");
}

// For an intrinsic that returns a pair. sincos() stores both parts; the others return the first.
static LLVMValueRef call_for_pair(LLVMValueRef call, const char *name, bool stores_both) {
  LLVMTypeRef pair = LLVMTypeOf(call);
  LLVMValueRef storage = LLVMBuildAlloca(llvm_builder_at_entry(function_holding(call)), pair, "");
  LlvmValues arguments = arguments_of(call);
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
    LLVMValueRef wide = call_routine(call, name, i64, arguments_of(call));
    return LLVMBuildIntCast2(llvm_builder_before(call), wide, type, true, "");
  }
  return call_routine(call, name, type, arguments_of(call));
}

// The type that picks among a function's variants, or NULL if libdevice has none for it.
static LLVMTypeRef precision_of(LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  if (!is_real(type))
    type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
  return is_real(type) ? type : NULL;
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
      ((math->traits & INSTRUCTION) && LLVMGetIntrinsicID(direct_callee(call))))
    return false;
  bool single = LLVMGetTypeKind(precision_of(call)) == LLVMFloatTypeKind;
  bool fast = fast_math && single && (math->traits & HAS_FAST);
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
