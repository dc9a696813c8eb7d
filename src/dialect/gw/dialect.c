// The gw dialect.
#include "ir/dialect.h"

static const OpDef ops[] = {
#define OP(CODE, NAME, ...)                                                                        \
  OP_ROW(CODE, NAME, .syntax = "(operands^)? attr-dict `:` functional-type(operands, results)",    \
         __VA_ARGS__)
#include "dialect/gw/ops.def"
    {0},
};

const Dialect gw_dialect = {.name = "gw", .ops = ops};
