// The cf dialect: branches.
#include "dialect/branch.h"
#include "dialect/builtin/directives.h"
#include "dialect/cf/branch_hooks.h"
#include "ir/parse.h"

static bool canonicalize_assert(Op *op) {
  int64_t truth = 0;
  if (!integer_of(op_operand(op, 0), &truth) || !truth)
    return false;
  op_erase(op);
  return true;
}

static bool always_take(Op *op, int successor) {
  Builder b = builder_before(op);
  build_br(&b, OP_CF_BR, op->successors.items[successor], successor_operands(op, successor));
  op_erase(op);
  return true;
}

static bool canonicalize_cond_br(Op *op) {
  int64_t truth = 0;
  if (integer_of(op_operand(op, 0), &truth))
    return always_take(op, truth ? 0 : 1);
  return op->successors.items[0] == op->successors.items[1] && op->operands.count == 1 &&
         always_take(op, 0);
}

static bool canonicalize_switch(Op *op) {
  int64_t flag = 0;
  if (op->successors.count > 1 && !integer_of(op_operand(op, 0), &flag))
    return false;
  Attrs labels = dense_integers(op_attr(op, FIELD_case_values));
  for (int i = 0; i < labels.count; i++)
    if (labels.items[i]->integer == flag)
      return always_take(op, i + 1);
  return always_take(op, 0);
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/cf/ops.def"
    {0},
};

const Dialect cf_dialect = {.name = "cf", .ops = ops, .is_complete = true};
