// The builtin dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/builtin/ops.def"
    {0},
};

const Dialect builtin_dialect = {.name = "builtin", .ops = ops};
