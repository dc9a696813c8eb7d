// The math dialect. Only the functions whose result is the same on every machine are folded.
#include "dialect/arith/arith.h"
#include "dialect/builtin/directives.h"

#include <math.h>

static Fold fold_math(const Op *op) {
  static const struct {
    OpCode code;
    double (*function)(double);
  } exact[] = {{OP_MATH_ABSF, fabs},   {OP_MATH_CEIL, ceil},           {OP_MATH_FLOOR, floor},
               {OP_MATH_ROUND, round}, {OP_MATH_ROUNDEVEN, nearbyint}, {OP_MATH_SQRT, sqrt},
               {OP_MATH_TRUNC, trunc}};
  const Attr *operand = constant_of(op_operand(op, 0));
  bool is_known = operand && !operand->text && (operand->type == F32 || operand->type == F64);
  for (int i = 0; is_known && i < COUNT_OF(exact); i++)
    if (exact[i].code == op->code && !isnan(exact[i].function(operand->real)))
      return (Fold){.constant = attr_float(operand->type, exact[i].function(operand->real))};
  return (Fold){0};
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/math/ops.def"
    {0},
};

static const AttrConstraint attr_constraints[] = {FASTMATH_CONSTRAINT, {0}};

const Dialect math_dialect = {
    .name = "math", .ops = ops, .attr_constraints = attr_constraints, .is_complete = true};
