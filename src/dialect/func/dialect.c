// The func dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/func/ops.def"
    {0},
};

const Dialect func_dialect = {.name = "func", .ops = ops};
