// The gpu dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/gpu/ops.def"
    {0},
};

const Dialect gpu_dialect = {.name = "gpu", .ops = ops};
