#include "passes/to_threads/subscripts.h"

#include "dialect/llvm/build.h"

static bool cannot_wrap(const Op *op) {
  return op && (op_int_attr(op, FIELD_overflowFlags, 0) & NO_SIGNED_WRAP);
}

static bool is_arithmetic(const Op *op) {
  return cannot_wrap(op) &&
         (op->code == OP_LLVM_ADD || op->code == OP_LLVM_SUB || op->code == OP_LLVM_MUL);
}

// The value as an i64, built next to it; NULL unless a narrowed index is among its terms.
static Value *widened(Value *value, Map *known) {
  Op *op = value->op;
  if (cannot_wrap(op) && op->code == OP_LLVM_TRUNC && op_operand(op, 0)->type == I64)
    return op_operand(op, 0);
  if (!is_arithmetic(op))
    return NULL;
  if (map_get(known, value))
    return map_get(known, value) == value ? NULL : map_get(known, value);
  Value *lhs = widened(op_operand(op, 0), known), *rhs = widened(op_operand(op, 1), known);
  map_put(known, value, value);
  if (!lhs && !rhs)
    return NULL;
  Builder b = builder_before(op);
  lhs = lhs ? lhs : llvm_resize(&b, op_operand(op, 0), I64);
  rhs = rhs ? rhs : llvm_resize(&b, op_operand(op, 1), I64);
  Value *wide = (op->code == OP_LLVM_ADD   ? llvm_add
                 : op->code == OP_LLVM_SUB ? llvm_sub
                                           : llvm_mul)(&b, lhs, rhs);
  map_put(known, value, wide);
  return wide;
}

void widen_subscripts(Op *region) {
  Ops extensions = ops_with_code(region, OP_LLVM_SEXT);
  Map known = {0};
  Ops replaced = {0};
  Values replacements = {0};
  VEC_FOR_EACH (op, extensions) {
    Value *wide = op_result(op, 0)->type == I64 ? widened(op_operand(op, 0), &known) : NULL;
    if (wide) {
      vec_push(&replaced, op);
      vec_push(&replacements, wide);
    }
  }
  // Last first, since a replacement may be an earlier extension.
  while (replaced.count)
    op_replace(vec_pop(&replaced), VALUES(vec_pop(&replacements)));
}
