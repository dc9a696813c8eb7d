// The llvm dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/llvm/ops.def"
    {0},
};

const Dialect llvm_dialect = {.name = "llvm", .ops = ops};
