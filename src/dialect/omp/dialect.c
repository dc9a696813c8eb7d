// The omp dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/omp/ops.def"
    {0},
};

const Dialect omp_dialect = {.name = "omp", .ops = ops};
