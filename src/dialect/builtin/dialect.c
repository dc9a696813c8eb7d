// The builtin dialect.
#include "dialect/builtin/constraints.h"
#include "dialect/builtin/directives.h"

// A cast to the same type, or back to the type before.
static Fold fold_cast(const Op *op) {
  if (op->operands.count != 1 || op->results.count != 1)
    return (Fold){0};
  Value *input = op_operand(op, 0);
  const Op *inner = defined_by(input, op->code);
  if (input->type != op_result(op, 0)->type && inner && inner->operands.count == 1 &&
      inner->results.count == 1)
    input = op_operand(inner, 0);
  return (Fold){.value = input->type == op_result(op, 0)->type ? input : NULL};
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/builtin/ops.def"
    {0},
};

const Dialect builtin_dialect = {.name = "builtin",
                                 .ops = ops,
                                 .type_constraints = builtin_type_constraints,
                                 .attr_constraints = builtin_attr_constraints,
                                 .directives = builtin_directives};
