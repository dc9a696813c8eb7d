// The arith and math dialects as llvm ops. Most have a twin, listed in one table; the rest are
// spelled out below it.
#include "passes/convert/convert.h"

#include "dialect/llvm/build.h"

#include <string.h>

// A name with no dot is a function of libm.
static const char *const twins[OP_COUNT] = {
    [OP_ARITH_ADDF] = "llvm.fadd",
    [OP_ARITH_ADDI] = "llvm.add",
    [OP_ARITH_ANDI] = "llvm.and",
    [OP_ARITH_BITCAST] = "llvm.bitcast",
    [OP_ARITH_CMPF] = "llvm.fcmp",
    [OP_ARITH_CMPI] = "llvm.icmp",
    [OP_ARITH_DIVF] = "llvm.fdiv",
    [OP_ARITH_DIVSI] = "llvm.sdiv",
    [OP_ARITH_DIVUI] = "llvm.udiv",
    [OP_ARITH_EXTF] = "llvm.fpext",
    [OP_ARITH_EXTSI] = "llvm.sext",
    [OP_ARITH_EXTUI] = "llvm.zext",
    [OP_ARITH_FPTOSI] = "llvm.fptosi",
    [OP_ARITH_FPTOUI] = "llvm.fptoui",
    [OP_ARITH_MAXIMUMF] = "llvm.intr.maximum",
    [OP_ARITH_MAXNUMF] = "llvm.intr.maxnum",
    [OP_ARITH_MAXSI] = "llvm.intr.smax",
    [OP_ARITH_MAXUI] = "llvm.intr.umax",
    [OP_ARITH_MINIMUMF] = "llvm.intr.minimum",
    [OP_ARITH_MINNUMF] = "llvm.intr.minnum",
    [OP_ARITH_MINSI] = "llvm.intr.smin",
    [OP_ARITH_MINUI] = "llvm.intr.umin",
    [OP_ARITH_MULF] = "llvm.fmul",
    [OP_ARITH_MULI] = "llvm.mul",
    [OP_ARITH_NEGF] = "llvm.fneg",
    [OP_ARITH_ORI] = "llvm.or",
    [OP_ARITH_REMF] = "llvm.frem",
    [OP_ARITH_REMSI] = "llvm.srem",
    [OP_ARITH_REMUI] = "llvm.urem",
    [OP_ARITH_SELECT] = "llvm.select",
    [OP_ARITH_SHLI] = "llvm.shl",
    [OP_ARITH_SHRSI] = "llvm.ashr",
    [OP_ARITH_SHRUI] = "llvm.lshr",
    [OP_ARITH_SITOFP] = "llvm.sitofp",
    [OP_ARITH_SUBF] = "llvm.fsub",
    [OP_ARITH_SUBI] = "llvm.sub",
    [OP_ARITH_TRUNCF] = "llvm.fptrunc",
    [OP_ARITH_TRUNCI] = "llvm.trunc",
    [OP_ARITH_UITOFP] = "llvm.uitofp",
    [OP_ARITH_XORI] = "llvm.xor",
    [OP_MATH_ABSF] = "llvm.intr.fabs",
    [OP_MATH_ACOS] = "llvm.intr.acos",
    [OP_MATH_ACOSH] = "acosh",
    [OP_MATH_ASIN] = "llvm.intr.asin",
    [OP_MATH_ASINH] = "asinh",
    [OP_MATH_ATAN] = "llvm.intr.atan",
    [OP_MATH_ATAN2] = "llvm.intr.atan2",
    [OP_MATH_ATANH] = "atanh",
    [OP_MATH_CBRT] = "cbrt",
    [OP_MATH_CEIL] = "llvm.intr.ceil",
    [OP_MATH_COPYSIGN] = "llvm.intr.copysign",
    [OP_MATH_COS] = "llvm.intr.cos",
    [OP_MATH_COSH] = "llvm.intr.cosh",
    [OP_MATH_CTPOP] = "llvm.intr.ctpop",
    [OP_MATH_ERF] = "erf",
    [OP_MATH_ERFC] = "erfc",
    [OP_MATH_EXP] = "llvm.intr.exp",
    [OP_MATH_EXP2] = "llvm.intr.exp2",
    [OP_MATH_EXPM1] = "expm1",
    [OP_MATH_FLOOR] = "llvm.intr.floor",
    [OP_MATH_FMA] = "llvm.intr.fma",
    [OP_MATH_FPOWI] = "llvm.intr.powi",
    [OP_MATH_LOG] = "llvm.intr.log",
    [OP_MATH_LOG10] = "llvm.intr.log10",
    [OP_MATH_LOG1P] = "log1p",
    [OP_MATH_LOG2] = "llvm.intr.log2",
    [OP_MATH_POWF] = "llvm.intr.pow",
    [OP_MATH_ROUND] = "llvm.intr.round",
    [OP_MATH_ROUNDEVEN] = "llvm.intr.roundeven",
    [OP_MATH_SIN] = "llvm.intr.sin",
    [OP_MATH_SINH] = "llvm.intr.sinh",
    [OP_MATH_SQRT] = "llvm.intr.sqrt",
    [OP_MATH_TAN] = "llvm.intr.tan",
    [OP_MATH_TANH] = "llvm.intr.tanh",
    [OP_MATH_TRUNC] = "llvm.intr.trunc",
};

static Value *build_twin(Builder *b, const Op *op, const char *name) {
  const Type *type = op_result(op, 0)->type;
  if (!strchr(name, '.'))
    return type == F32 || type == F64
               ? llvm_call(b, format("%s%s", name, type == F32 ? "f" : ""), type, op_operands(op))
               : NULL;
  Op *twin = build_named(b, name, op_operands(op), TYPES(type));
  op_set_attr(twin, FIELD_predicate, op_attr(op, FIELD_predicate));
  const char *overflow = op_text_attr(op, FIELD_overflowFlags),
             *fast = op_text_attr(op, FIELD_fastmath);
  if (overflow)
    op_set_attr(twin, FIELD_overflowFlags,
                attr_int(I32, (strstr(overflow, "nsw") ? NO_SIGNED_WRAP : 0) |
                                  (strstr(overflow, "nuw") ? NO_UNSIGNED_WRAP : 0)));
  if (fast && op->code != OP_ARITH_EXTF && op->code != OP_ARITH_TRUNCF)
    op_set_attr(twin, FIELD_fastmathFlags,
                attr_opaque(format("#llvm.fastmath%s", strchr(fast, '<'))));
  return op_result(twin, 0);
}

static Value *build_constant(Builder *b, const Op *op) {
  const Attr *value = op_attr(op, FIELD_value);
  const Type *type = op_result(op, 0)->type;
  Op *constant = build(b, OP_LLVM_CONSTANT, NO_VALUES, TYPES(type));
  op_set_attr(constant, FIELD_value,
              value->type == type_index() ? attr_int(I64, value->integer) : value);
  return op_result(constant, 0);
}

// A signed quotient, moved one step in `direction` if it is inexact and was rounded the other way.
static Value *rounded_quotient(Builder *b, Value *x, Value *y, int direction) {
  Value *zero = llvm_int(b, x->type, 0), *quotient = llvm_binary(b, OP_LLVM_SDIV, x, y);
  Value *is_inexact = llvm_icmp(b, NE, llvm_binary(b, OP_LLVM_SREM, x, y), zero);
  Value *falls_short =
      llvm_icmp(b, direction > 0 ? SGE : SLT, llvm_binary(b, OP_LLVM_XOR, x, y), zero);
  Value *moved = llvm_binary(b, OP_LLVM_ADD, quotient, llvm_int(b, x->type, direction));
  return llvm_select(b, llvm_and(b, is_inexact, falls_short), moved, quotient);
}

static Value *unsigned_ceiling(Builder *b, Value *x, Value *y) {
  Value *is_inexact = llvm_icmp(b, NE, llvm_binary(b, OP_LLVM_UREM, x, y), llvm_int(b, x->type, 0));
  Value *quotient = llvm_binary(b, OP_LLVM_UDIV, x, y);
  return llvm_binary(b, OP_LLVM_ADD, quotient, llvm_resize_unsigned(b, is_inexact, x->type));
}

static Value *with_flag(Builder *b, const char *name, const char *flag, const Attr *value, Value *x,
                        const Type *type) {
  Op *op = build_named(b, name, VALUES(x), TYPES(type));
  op_set_attr(op, flag, value);
  return op_result(op, 0);
}

// The masks of llvm.is.fpclass.
enum { CLASS_NAN = 0x3, CLASS_INFINITE = 0x204, CLASS_NORMAL = 0x108, CLASS_FINITE = 0x1f8 };

static Value *is_in_class(Builder *b, Value *x, int mask) {
  return with_flag(b, "llvm.intr.is.fpclass", "bit", attr_int(I32, mask), x, I1);
}

static Value *spell_out(Builder *b, const Op *op) {
  const Type *type = op_result(op, 0)->type;
  Value *x = op->operands.count > 0 ? op_operand(op, 0) : NULL;
  Value *y = op->operands.count > 1 ? op_operand(op, 1) : NULL;
  if (op->code == OP_ARITH_CONSTANT)
    return build_constant(b, op);
  if (!x || type->kind == TYPE_VECTOR)
    return NULL;
  switch (op->code) {
  case OP_ARITH_INDEX_CAST:
    return llvm_resize(b, x, type);
  case OP_ARITH_INDEX_CASTUI:
    return llvm_resize_unsigned(b, x, type);
  case OP_ARITH_CEILDIVSI:
    return rounded_quotient(b, x, y, 1);
  case OP_ARITH_FLOORDIVSI:
    return rounded_quotient(b, x, y, -1);
  case OP_ARITH_CEILDIVUI:
    return unsigned_ceiling(b, x, y);
  case OP_MATH_ABSI:
    return with_flag(b, "llvm.intr.abs", "is_int_min_poison", attr_bool(false), x, type);
  case OP_MATH_CTLZ:
    return with_flag(b, "llvm.intr.ctlz", "is_zero_poison", attr_bool(false), x, type);
  case OP_MATH_CTTZ:
    return with_flag(b, "llvm.intr.cttz", "is_zero_poison", attr_bool(false), x, type);
  case OP_MATH_RSQRT: {
    Value *root = llvm_intrinsic(b, "llvm.intr.sqrt", VALUES(x));
    return llvm_binary(b, OP_LLVM_FDIV, llvm_float(b, type, 1), root);
  }
  case OP_MATH_CLAMPF: {
    Value *raised = llvm_intrinsic(b, "llvm.intr.maximum", VALUES(x, y));
    return llvm_intrinsic(b, "llvm.intr.minimum", VALUES(raised, op_operand(op, 2)));
  }
  case OP_MATH_ISNAN:
    return is_in_class(b, x, CLASS_NAN);
  case OP_MATH_ISINF:
    return is_in_class(b, x, CLASS_INFINITE);
  case OP_MATH_ISNORMAL:
    return is_in_class(b, x, CLASS_NORMAL);
  case OP_MATH_ISFINITE:
    return is_in_class(b, x, CLASS_FINITE);
  default:
    return NULL;
  }
}

void convert_arithmetic(Op *op) {
  Builder b = builder_before(op);
  Value *value = op->results.count != 1 ? NULL
                 : twins[op->code]      ? build_twin(&b, op, twins[op->code])
                                        : spell_out(&b, op);
  if (value)
    op_replace(op, VALUES(value));
  else
    diag_error(op->loc, "'%s' cannot be compiled on these types", op->name);
}
