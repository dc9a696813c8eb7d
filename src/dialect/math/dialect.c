// The math dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/math/ops.def"
    {0},
};

const Dialect math_dialect = {.name = "math", .ops = ops};
