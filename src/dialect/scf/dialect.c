// The scf dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/scf/ops.def"
    {0},
};

const Dialect scf_dialect = {.name = "scf", .ops = ops};
