// The llvm dialect.
#include "dialect/llvm/type_syntax.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/llvm/ops.def"
    {0},
};

const Dialect llvm_dialect = {
    .name = "llvm", .ops = ops, .parse_type = parse_llvm_type, .print_type = print_llvm_type};
