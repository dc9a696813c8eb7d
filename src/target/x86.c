// Libraries such as Eigen compute with the host's vector instructions, even in small fixed types.
// Clang gives most of those as plain vector code. Here the common others become that too, lane by
// lane. What is left is refused later.
#include "target/device.h"

#include "llvm/data.h"

#include <llvm-c/Target.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LlvmValues arguments;
  LLVMTypeRef element; // of the result
  int variant;
} Call;

// NULL if the call is of a kind that is not known.
typedef LLVMValueRef LaneBuilder(const Call *call, unsigned lane);

static unsigned lane_count(LLVMValueRef vector) {
  return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMValueRef lane_of(const Call *c, int argument, unsigned lane) {
  return LLVMBuildExtractElement(c->builder, c->arguments.items[argument],
                                 const_i32(c->module, lane), "");
}

static unsigned bits_in(const Call *c, LLVMTypeRef type) {
  return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(c->module), type);
}

static LLVMValueRef call_intrinsic(const Call *c, const char *name, LlvmValues arguments) {
  LLVMTypeRef type = LLVMTypeOf(arguments.items[0]);
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  return build_call_to(c->builder, LLVMGetIntrinsicDeclaration(c->module, id, &type, 1),
                       arguments.items);
}

static LLVMValueRef has_sign(const Call *c, LLVMValueRef value) {
  LLVMTypeRef word =
      LLVMIntTypeInContext(LLVMGetModuleContext(c->module), bits_in(c, LLVMTypeOf(value)));
  return LLVMBuildICmp(c->builder, LLVMIntSLT, LLVMBuildBitCast(c->builder, value, word, ""),
                       LLVMConstNull(word), "");
}

// With a NaN, the second operand wins.
static LLVMValueRef extreme(const Call *c, unsigned lane) {
  LLVMValueRef a = lane_of(c, 0, lane), b = lane_of(c, 1, lane);
  return LLVMBuildSelect(
      c->builder, LLVMBuildFCmp(c->builder, (LLVMRealPredicate)c->variant, a, b, ""), a, b, "");
}

static LLVMValueRef first_extreme(const Call *c, unsigned lane) {
  return lane ? lane_of(c, 0, lane) : extreme(c, lane);
}

static LLVMValueRef fused(const Call *c, unsigned lane) {
  return call_intrinsic(c, "llvm.fma",
                        LLVM_VALUES(lane_of(c, 0, lane), lane_of(c, 1, lane), lane_of(c, 2, lane)));
}

static LLVMValueRef reciprocal(const Call *c, unsigned lane) {
  LLVMValueRef value = lane_of(c, 0, lane);
  return LLVMBuildFDiv(c->builder, LLVMConstReal(c->element, 1),
                       c->variant ? call_intrinsic(c, "llvm.sqrt", LLVM_VALUES(value)) : value, "");
}

// A device always rounds to the nearest, unless it is told otherwise.
static LLVMValueRef rounded(const Call *c, unsigned lane) {
  enum { DIRECTION = 3, CURRENT_DIRECTION = 4, SCALED = 16 };
  static const char *const ways[] = {"llvm.rint", "llvm.floor", "llvm.ceil", "llvm.trunc"};
  uint64_t mode = LLVMConstIntGetZExtValue(c->arguments.items[1]);
  return mode >= SCALED ? NULL
                        : call_intrinsic(c, ways[mode & CURRENT_DIRECTION ? 0 : mode & DIRECTION],
                                         LLVM_VALUES(lane_of(c, 0, lane)));
}

// What does not fit becomes the least integer.
static LLVMValueRef to_integer(const Call *c, unsigned lane) {
  if (lane >= lane_count(c->arguments.items[0]))
    return LLVMConstNull(c->element);
  LLVMValueRef value =
      call_intrinsic(c, c->variant ? "llvm.trunc" : "llvm.rint", LLVM_VALUES(lane_of(c, 0, lane)));
  LLVMValueRef fits =
      LLVMBuildFCmp(c->builder, LLVMRealOLT, call_intrinsic(c, "llvm.fabs", LLVM_VALUES(value)),
                    LLVMConstReal(LLVMTypeOf(value), -(double)INT32_MIN), "");
  return LLVMBuildSelect(c->builder, fits, LLVMBuildFPToSI(c->builder, value, c->element, ""),
                         const_i32(c->module, (uint32_t)INT32_MIN), "");
}

static LLVMValueRef narrowed(const Call *c, unsigned lane) {
  return lane >= lane_count(c->arguments.items[0])
             ? LLVMConstNull(c->element)
             : LLVMBuildFPTrunc(c->builder, lane_of(c, 0, lane), c->element, "");
}

// A long shift leaves only zeros, or the sign.
static LLVMValueRef shifted(const Call *c, unsigned lane) {
  LLVMValueRef most = const_i32(c->module, bits_in(c, c->element) - 1);
  LLVMValueRef count = call_intrinsic(c, "llvm.umin", LLVM_VALUES(c->arguments.items[1], most));
  LLVMValueRef value =
      LLVMBuildBinOp(c->builder, (LLVMOpcode)c->variant, lane_of(c, 0, lane),
                     LLVMBuildIntCast2(c->builder, count, c->element, false, ""), "");
  LLVMValueRef is_long = LLVMBuildICmp(c->builder, LLVMIntUGT, c->arguments.items[1], most, "");
  return c->variant == LLVMAShr
             ? value
             : LLVMBuildSelect(c->builder, is_long, LLVMConstNull(c->element), value, "");
}

static LLVMValueRef blended(const Call *c, unsigned lane) {
  return LLVMBuildSelect(c->builder, has_sign(c, lane_of(c, 2, lane)), lane_of(c, 1, lane),
                         lane_of(c, 0, lane), "");
}

// Within each 16 bytes come the first operand's pairs, and then the second's.
static LLVMValueRef of_pair(const Call *c, unsigned lane) {
  enum { PART_BITS = 128 };
  unsigned width = PART_BITS / bits_in(c, c->element), place = lane % width * 2;
  unsigned first = lane - lane % width + place % width;
  int argument = place >= width;
  return LLVMBuildBinOp(c->builder, (LLVMOpcode)c->variant, lane_of(c, argument, first),
                        lane_of(c, argument, first + 1), "");
}

static LLVMValueRef alternating(const Call *c, unsigned lane) {
  return LLVMBuildBinOp(c->builder, lane % 2 ? LLVMFAdd : LLVMFSub, lane_of(c, 0, lane),
                        lane_of(c, 1, lane), "");
}

static LLVMValueRef permuted(const Call *c, unsigned lane) {
  LLVMValueRef index = lane_of(c, 1, lane), source = c->arguments.items[0];
  LLVMValueRef last = LLVMConstInt(LLVMTypeOf(index), lane_count(source) - 1, false);
  return LLVMBuildExtractElement(c->builder, source, LLVMBuildAnd(c->builder, index, last, ""), "");
}

// Its result is one number.
static LLVMValueRef signs(const Call *c, unsigned lane) {
  LLVMValueRef mask = LLVMConstNull(c->element);
  for (; lane < lane_count(c->arguments.items[0]); lane++) {
    LLVMValueRef bit = LLVMBuildZExt(c->builder, has_sign(c, lane_of(c, 0, lane)), c->element, "");
    mask = LLVMBuildOr(c->builder, mask,
                       LLVMBuildShl(c->builder, bit, const_i32(c->module, lane), ""), "");
  }
  return mask;
}

typedef struct {
  const char *names; // without the instruction set and the width
  LaneBuilder *build;
  int variant;
} Operation;

static const Operation operations[] = {
    {"min.ps min.pd", extreme, LLVMRealOLT},
    {"max.ps max.pd", extreme, LLVMRealOGT},
    {"min.ss min.sd", first_extreme, LLVMRealOLT},
    {"max.ss max.sd", first_extreme, LLVMRealOGT},
    {"rcp.ps rcp14.ps rcp14.pd", reciprocal, false},
    {"rsqrt.ps rsqrt14.ps rsqrt14.pd", reciprocal, true},
    {"round.ps round.pd mask.rndscale.ps mask.rndscale.pd", rounded, 0},
    {"cvtps2dq cvtpd2dq cvt.ps2dq cvt.pd2dq mask.cvtps2dq mask.cvtpd2dq", to_integer, false},
    {"cvttps2dq cvttpd2dq cvtt.ps2dq cvtt.pd2dq mask.cvttps2dq mask.cvttpd2dq", to_integer, true},
    {"cvtpd2ps cvt.pd2.ps mask.cvtpd2ps", narrowed, 0},
    {"pslli.w pslli.d pslli.q", shifted, LLVMShl},
    {"psrli.w psrli.d psrli.q", shifted, LLVMLShr},
    {"psrai.w psrai.d psrai.q", shifted, LLVMAShr},
    {"blendvps blendvpd blendv.ps blendv.pd pblendvb", blended, 0},
    {"hadd.ps hadd.pd", of_pair, LLVMFAdd},
    {"hsub.ps hsub.pd", of_pair, LLVMFSub},
    {"phadd.w phadd.d", of_pair, LLVMAdd},
    {"addsub.ps addsub.pd", alternating, 0},
    {"permps permd permvar.sf permvar.si permvar.df permvar.di", permuted, 0},
    {"movmsk.ps movmsk.pd pmovmskb pmovmsk", signs, 0},
};

static void replace_by_lanes(LLVMValueRef instruction, Operation operation, LlvmValues arguments) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
  Call call = {LLVMGetGlobalParent(function_holding(instruction)), llvm_builder_before(instruction),
               arguments, is_vector ? LLVMGetElementType(type) : type, operation.variant};
  LLVMValueRef result = is_vector ? LLVMGetPoison(type) : operation.build(&call, 0);
  for (unsigned lane = 0; is_vector && lane < LLVMGetVectorSize(type); lane++) {
    LLVMValueRef value = operation.build(&call, lane);
    if (!value)
      return;
    result = LLVMBuildInsertElement(call.builder, result, value, const_i32(call.module, lane), "");
  }
  replace_instruction(instruction, result);
}

// AVX-512 adds a mask of lanes, which is narrower than an int, and a way of rounding.
static bool has_plain_options(LlvmValues arguments, const char *name) {
  enum { CURRENT_DIRECTION = 4 };
  bool takes_number = strstr(name, "rndscale") || name[0] == 'p';
  VEC_FOR_EACH (argument, arguments) {
    LLVMTypeRef type = LLVMTypeOf(argument);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || (takes_number && argument_index == 1))
      continue;
    int64_t plain = LLVMGetIntTypeWidth(type) < 32 ? -1 : CURRENT_DIRECTION;
    if (!LLVMIsAConstantInt(argument) || LLVMConstIntGetSExtValue(argument) != plain)
      return false;
  }
  return true;
}

static void replace_intrinsic(LLVMValueRef call, const char *full_name) {
  const char *name = strchr(full_name, '.') ? strchr(full_name, '.') + 1 : full_name;
  if (ends_with(name, ".128") || ends_with(name, ".256") || ends_with(name, ".512"))
    name = arena_string(name, strlen(name) - strlen(".128"));
  if (starts_with(full_name, "avx512") && !has_plain_options(call_arguments(call), name))
    return;
  for (int i = 0; i < COUNT_OF(operations); i++)
    if (has_word(operations[i].names, name))
      replace_by_lanes(call, operations[i], call_arguments(call));
}

// ---- Assembly, which libraries use to steer the host's compiler

// The value that each operand of the text has on entry, or NULL.
static LlvmValues entry_values(LLVMValueRef call, const char *constraints) {
  LlvmValues values = {0};
  unsigned next = 0;
  for (const char *at = constraints; *at && *at != '~'; at += strcspn(at, ","), at += *at == ',') {
    bool has_argument = *at != '=' || at[1] == '*';
    vec_push(&values, has_argument ? LLVMGetOperand(call, next++) : NULL);
    if (isdigit((unsigned char)*at))
      values.items[strtol(at, NULL, 10)] = vec_last(&values);
  }
  return values;
}

// Libraries keep -ffast-math from moving arithmetic across such a statement.
static LLVMValueRef fenced(LLVMValueRef call, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  Call c = {.module = LLVMGetGlobalParent(function_holding(call)),
            .builder = llvm_builder_before(call)};
  return is_float_or_double(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type)
                                                                        : type)
             ? call_intrinsic(&c, "llvm.arithmetic.fence", LLVM_VALUES(value))
             : value;
}

// Its outputs are its inputs.
static void remove_empty_assembly(LLVMValueRef call, LlvmValues values) {
  LLVMTypeRef type = LLVMTypeOf(call);
  LLVMValueRef result = NULL;
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
    result = LLVMGetPoison(type);
    for (unsigned i = 0; result && i < LLVMCountStructElementTypes(type); i++)
      result = values.items[i] && LLVMTypeOf(values.items[i]) == LLVMStructGetTypeAtIndex(type, i)
                   ? LLVMBuildInsertValue(llvm_builder_before(call), result, values.items[i], i, "")
                   : NULL;
  } else if (values.count && values.items[0] && LLVMTypeOf(values.items[0]) == type) {
    result = fenced(call, values.items[0]);
  }
  if (result)
    replace_instruction(call, result);
  else if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
    LLVMInstructionEraseFromParent(call);
}

// In the text the result comes last. `sources` lists the operands in the order of the arguments.
static void replace_one_instruction(LLVMValueRef call, const char *text, LlvmValues values) {
  static const struct {
    Operation operation;
    const char *sources;
  } instructions[] = {
      {{"minps minpd vminps vminpd", extreme, LLVMRealOLT}, "10"},
      {{"maxps maxpd vmaxps vmaxpd", extreme, LLVMRealOGT}, "10"},
      {{"vfmadd231ps vfmadd231pd", fused, 0}, "012"},
  };
  LlvmValues operands = {0}, arguments = {0};
  char *rest = (char *)text + strcspn(text, " ");
  const char *name = arena_string(text, (size_t)(rest - text));
  for (long number; *(rest += strspn(rest, ", ")) == '$';) {
    number = strtol(rest + 1, &rest, 10);
    vec_push(&operands, number < values.count ? values.items[number] : NULL);
  }
  for (int i = 0; !*rest && i < COUNT_OF(instructions); i++) {
    if (!has_word(instructions[i].operation.names, name))
      continue;
    for (const char *source = instructions[i].sources; *source; source++) {
      LLVMValueRef value = *source - '0' < operands.count ? operands.items[*source - '0'] : NULL;
      if (!value || LLVMTypeOf(value) != LLVMTypeOf(call))
        return;
      vec_push(&arguments, value);
    }
    replace_by_lanes(call, instructions[i].operation, arguments);
  }
}

// One that only says that memory may change is as good on a GPU.
static void replace_assembly(LLVMValueRef call, LLVMValueRef assembly) {
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
  text = arena_string(length ? text : "", length);
  const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
  LlvmValues values = entry_values(call, arena_string(length ? constraints : "", length));
  if (*text ? *text == '#' && !strchr(text, '\n') : values.count)
    remove_empty_assembly(call, values);
  else if (*text)
    replace_one_instruction(call, text, values);
}

void replace_host_instructions(LLVMModuleRef module) {
  static const char prefix[] = "llvm.x86.";
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (call, instructions) {
    LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
    if (callee && LLVMIsAInlineAsm(callee))
      replace_assembly(call, callee);
    else if (callee && starts_with(llvm_name(callee), prefix))
      replace_intrinsic(call, llvm_name(callee) + strlen(prefix));
    else if (callee && starts_with(llvm_name(callee), "llvm.prefetch."))
      LLVMInstructionEraseFromParent(call);
  }
}
