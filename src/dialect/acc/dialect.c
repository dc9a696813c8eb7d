// The acc dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/acc/ops.def"
    {0},
};

const Dialect acc_dialect = {.name = "acc", .ops = ops};
