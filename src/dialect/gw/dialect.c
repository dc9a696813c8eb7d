// The gw dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/gw/ops.def"
    {0},
};

const Dialect gw_dialect = {.name = "gw", .ops = ops};
