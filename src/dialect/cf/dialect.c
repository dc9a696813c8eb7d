// The cf dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/cf/ops.def"
    {0},
};

const Dialect cf_dialect = {.name = "cf", .ops = ops};
