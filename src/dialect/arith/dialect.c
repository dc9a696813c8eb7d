// The arith dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/arith/ops.def"
    {0},
};

const Dialect arith_dialect = {.name = "arith", .ops = ops};
