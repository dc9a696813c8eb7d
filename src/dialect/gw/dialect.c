// The gw dialect.
#include "ir/dialect.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/types.h"

static bool accepts_reduction(const Attr *attr) {
  return reduction_from_attr(attr) != REDUCE_NONE;
}

static bool accepts_target(const Attr *attr) {
  return attr->kind == ATTR_STRING && has_word("gpu cpu", attr->text);
}

static const TypeConstraint type_constraints[] = {
    {"Pointer", "an LLVM pointer", is_llvm_ptr, NULL},
    {0},
};

static const AttrConstraint attr_constraints[] = {
    {"Reduction", "the name of a reduction's operator", .accepts = accepts_reduction},
    {"Target", "\"gpu\" or \"cpu\"", .accepts = accepts_target},
    {0},
};

static const OpDef ops[] = {
#define OP(CODE, NAME, ...)                                                                        \
  OP_ROW(CODE, NAME, .syntax = "(operands^)? attr-dict `:` functional-type(operands, results)",    \
         __VA_ARGS__)
#include "dialect/gw/ops.def"
    {0},
};

const Dialect gw_dialect = {.name = "gw",
                            .ops = ops,
                            .type_constraints = type_constraints,
                            .attr_constraints = attr_constraints,
                            .is_complete = true};
