// Induction variables: recognising them, and their closed form.
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

// Takes one op off `next`, adding to the step; returns what is left, or NULL.
static Value *peel(const Op *loop, const Type *type, Value *next, Induction *induction) {
  const Op *op = next->op;
  if (op->operands.count == 0)
    return NULL;
  Value *rest = op_operand(op, 0);
  if (op->code == OP_LLVM_GETELEMENTPTR) {
    for (int i = 1; i < op->operands.count; i++) {
      if (value_is_inside(op_operand(op, i), loop))
        return NULL;
    }
    induction->step = polynomial_add(induction->step, polynomial_of_step(next));
    return rest;
  }
  if (next->type->kind != TYPE_INTEGER || next->type->width < type->width)
    return NULL;
  if (op->code != OP_LLVM_SEXT && !(op_int_attr(op, FIELD_overflowFlags, 0) & NO_SIGNED_WRAP))
    induction->wrapping = MAY_WRAP;
  if (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT || op->code == OP_LLVM_TRUNC)
    return rest;
  if (op->code != OP_LLVM_ADD && op->code != OP_LLVM_SUB)
    return NULL;
  Value *amount = op_operand(op, 1);
  if (op->code == OP_LLVM_ADD && value_is_inside(amount, loop)) {
    amount = rest;
    rest = op_operand(op, 1);
  }
  if (value_is_inside(amount, loop))
    return NULL;
  induction->step = (op->code == OP_LLVM_ADD ? polynomial_add : polynomial_sub)(
      induction->step, polynomial_of(amount));
  return rest;
}

bool match_induction(const Op *loop, const Value *current, Value *next, Induction *induction) {
  const Type *type = current->type;
  if (!is_llvm_ptr(type) && (type->kind != TYPE_INTEGER || type->width < 8 || type->width > 64))
    return false;
  *induction = (Induction){.wrapping = NEVER_WRAPS_SIGNED};
  while (next && next != current) {
    if (loop->code == OP_SCF_WHILE && !next->op && next->block == op_body(loop, 1))
      next = op_operand(op_body(loop, 0)->last, 1 + next->index);
    else
      next = next->op && value_is_inside(next, loop) ? peel(loop, type, next, induction) : NULL;
  }
  return next && !induction->step.is_unknown;
}

Value *build_advanced(Builder *b, Value *start, Induction induction, Value *count) {
  if (polynomial_is_zero(induction.step))
    return start;
  Value *distance = llvm_binary(b, OP_LLVM_MUL, count, build_polynomial(b, induction.step, NULL));
  if (is_llvm_ptr(start->type))
    return llvm_element(b, I8, start, distance);
  bool is_unsigned = induction.wrapping == NEVER_WRAPS_UNSIGNED;
  Value *wide = (is_unsigned ? llvm_resize_unsigned : llvm_resize)(b, start, I64);
  Value *sum = llvm_binary(b, OP_LLVM_ADD, wide, distance);
  if (start->type == I64)
    return sum;
  Op *narrow = build(b, OP_LLVM_TRUNC, VALUES(sum), TYPES(start->type));
  if (induction.wrapping != MAY_WRAP)
    op_set_attr(narrow, FIELD_overflowFlags,
                attr_int(I32, is_unsigned ? NO_UNSIGNED_WRAP : NO_SIGNED_WRAP));
  return op_result(narrow, 0);
}

void replace_induction(Op *loop, int index, Induction induction) {
  Value *start = for_init(loop, index);
  Builder b = builder_at_start(op_body(loop, 0), loop->loc);
  value_replace(for_carried(loop, index), build_advanced(&b, start, induction, for_index(loop)));
  b = builder_after(loop);
  Value *count = llvm_max(&b, op_operand(loop, FOR_UPPER), llvm_i64(&b, 0));
  value_replace(op_result(loop, index), build_advanced(&b, start, induction, count));
  for_erase_carried(loop, index);
}
