// The memref dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/memref/ops.def"
    {0},
};

const Dialect memref_dialect = {.name = "memref", .ops = ops};
