// Turns LLVM's constrained intrinsics into plain instructions, and back; see strict.h.
#include "llvm/strict.h"

#include <string.h>

#define CONSTRAINED "llvm.experimental.constrained."

static const char WAS_STRICT[] = "gw.strict", STRICT[] = "strictfp";

static const struct {
  const char *name;
  LLVMOpcode opcode;
  bool converts;
} instructions[] = {
    {"fadd", LLVMFAdd, false},    {"fsub", LLVMFSub, false},    {"fmul", LLVMFMul, false},
    {"fdiv", LLVMFDiv, false},    {"frem", LLVMFRem, false},    {"fptrunc", LLVMFPTrunc, true},
    {"fpext", LLVMFPExt, true},   {"sitofp", LLVMSIToFP, true}, {"uitofp", LLVMUIToFP, true},
    {"fptosi", LLVMFPToSI, true}, {"fptoui", LLVMFPToUI, true},
};

// By LLVMRealPredicate. The first and the last have no intrinsic.
static const char *const predicates[] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno", "ueq", "ugt", "uge", "ult", "ule", "une", ""};

// "fadd" for "fadd.f64".
static const char *first_part(const char *name) {
  return arena_string(name, strcspn(name, "."));
}

static unsigned intrinsic_named(const char *name) {
  return LLVMLookupIntrinsicID(name, strlen(name));
}

// The types that the intrinsic's name ends with.
static int overloads(const char *operation, LLVMTypeRef result, LlvmValues operands,
                     LLVMTypeRef types[2]) {
  types[0] = starts_with(operation, "fcmp") ? LLVMTypeOf(operands.items[0]) : result;
  types[1] = LLVMTypeOf(vec_last(&operands));
  return types[0] == types[1] ? 1 : 2;
}

// ---- To plain instructions

static LLVMRealPredicate predicate_of(LLVMValueRef call) {
  unsigned length;
  const char *text = LLVMGetMDString(LLVMGetOperand(call, 2), &length);
  int found = 0;
  while (!equals(predicates[found], arena_string(text, length)))
    found++;
  return (LLVMRealPredicate)found;
}

static LLVMValueRef build_plain(LLVMBuilderRef builder, LLVMValueRef call, const char *operation,
                                LlvmValues operands) {
  LLVMValueRef *x = operands.items;
  if (starts_with(operation, "fcmp"))
    return LLVMBuildFCmp(builder, predicate_of(call), x[0], x[1], "");
  for (int i = 0; i < COUNT_OF(instructions); i++)
    if (equals(instructions[i].name, operation))
      return instructions[i].converts
                 ? LLVMBuildCast(builder, instructions[i].opcode, x[0], LLVMTypeOf(call), "")
                 : LLVMBuildBinOp(builder, instructions[i].opcode, x[0], x[1], "");
  LLVMTypeRef types[2];
  int count = overloads(operation, LLVMTypeOf(call), operands, types);
  LLVMValueRef plain = LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(function_holding(call)),
                                                   intrinsic_named(format("llvm.%s", operation)),
                                                   types, (size_t)count);
  return build_call_to(builder, plain, x);
}

static void relax_call(LLVMValueRef call, const char *operation) {
  LLVMBuilderRef builder = llvm_builder_before(call);
  LlvmValues operands = call_arguments(call);
  while (LLVMGetTypeKind(LLVMTypeOf(vec_last(&operands))) == LLVMMetadataTypeKind)
    operands.count--;
  // Constants alone would be folded, in the default rounding.
  bool is_constant = true;
  VEC_FOR_EACH (operand, operands)
    is_constant &= LLVMIsConstant(operand);
  if (is_constant)
    operands.items[0] = LLVMBuildFreeze(builder, operands.items[0], "");
  replace_instruction(call, build_plain(builder, call, operation, operands));
}

static void relax_function(LLVMValueRef function) {
  remove_attribute(function, STRICT);
  set_string_attribute(function, WAS_STRICT, "");
  LlvmValues all = instructions_of(function);
  VEC_FOR_EACH (call, all) {
    if (!LLVMIsACallInst(call) && !LLVMIsAInvokeInst(call))
      continue;
    LLVMRemoveCallSiteEnumAttribute(call, WHOLE_FUNCTION, attribute_kind(STRICT));
    const char *name = direct_callee(call) ? llvm_name(direct_callee(call)) : NULL;
    if (name && starts_with(name, CONSTRAINED))
      relax_call(call, first_part(name + strlen(CONSTRAINED)));
  }
}

void relax_floating_point(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (!LLVMIsDeclaration(function) && has_attribute(function, STRICT))
      relax_function(function);
}

static bool was_strict(LLVMValueRef function) {
  return string_attribute(function, WAS_STRICT) != NULL;
}

const char *simplify_branches(LLVMValueRef function) {
  return was_strict(function) ? "simplifycfg<no-speculate-blocks>" : "simplifycfg";
}

// ---- And back

// NULL if the instruction does no arithmetic. Only a test for order signals on any NaN.
static const char *operation_of(LLVMValueRef instruction) {
  for (int i = 0; i < COUNT_OF(instructions); i++)
    if (instructions[i].opcode == LLVMGetInstructionOpcode(instruction))
      return instructions[i].name;
  if (LLVMIsAFCmpInst(instruction)) {
    const char *predicate = predicates[LLVMGetFCmpPredicate(instruction)];
    return !*predicate ? NULL : has_word("oeq one ord uno ueq une", predicate) ? "fcmp" : "fcmps";
  }
  LLVMValueRef callee = direct_callee(instruction);
  const char *name =
      callee && LLVMGetIntrinsicID(callee) ? llvm_name(callee) + strlen("llvm.") : "";
  // x86's back end cannot select a constrained maximum or minimum. Neither rounds.
  return *name && !starts_with(name, "fpto") && !has_word("maximum minimum", first_part(name)) &&
                 intrinsic_named(format(CONSTRAINED "%s", first_part(name)))
             ? first_part(name)
             : NULL;
}

static LLVMValueRef word(LLVMContextRef context, const char *text) {
  return LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, text, strlen(text)));
}

static LLVMValueRef constrain(LLVMValueRef instruction, const char *operation) {
  LLVMContextRef context = LLVMGetValueContext(instruction);
  LlvmValues operands = {0};
  for (int i = 0; i < LLVMGetNumOperands(instruction) - !!LLVMIsACallInst(instruction); i++)
    vec_push(&operands, LLVMGetOperand(instruction, (unsigned)i));
  LLVMTypeRef types[2];
  int count = overloads(operation, LLVMTypeOf(instruction), operands, types);
  // Its exponent has one type only.
  if (equals(operation, "powi"))
    count = 1;
  LLVMValueRef strict = LLVMGetIntrinsicDeclaration(
      LLVMGetGlobalParent(function_holding(instruction)),
      intrinsic_named(format(CONSTRAINED "%s", operation)), types, (size_t)count);
  if (LLVMIsAFCmpInst(instruction))
    vec_push(&operands, word(context, predicates[LLVMGetFCmpPredicate(instruction)]));
  if ((int)LLVMCountParams(strict) == operands.count + 2)
    vec_push(&operands, word(context, "round.dynamic"));
  vec_push(&operands, word(context, "fpexcept.strict"));
  LLVMValueRef call = build_call_to(llvm_builder_before(instruction), strict, operands.items);
  replace_instruction(instruction, call);
  return call;
}

static void constrain_function(LLVMValueRef function) {
  add_attribute(function, STRICT);
  LLVMAttributeRef strict =
      LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind(STRICT), 0);
  LlvmValues all = instructions_of(function);
  VEC_FOR_EACH (instruction, all) {
    const char *operation = operation_of(instruction);
    if (operation)
      instruction = constrain(instruction, operation);
    if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
      LLVMAddCallSiteAttribute(instruction, WHOLE_FUNCTION, strict);
  }
}

void constrain_floating_point(LLVMModuleRef module, bool everywhere) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (!LLVMIsDeclaration(function) && (everywhere || was_strict(function)))
      constrain_function(function);
}
