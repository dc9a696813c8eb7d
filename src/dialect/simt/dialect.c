#include "dialect/simt/simt.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/types.h"
#include "ir/dialect.h"
#include "ir/verify.h"

static bool is_plain_pointer(const Type *type) {
  return type == PTR;
}

static const TypeConstraint type_constraints[] = {
    {"Pointer", "an LLVM pointer", is_plain_pointer, "!llvm.ptr"},
    {0},
};

// Only a team's barrier has a meaning on the CPU.
static bool verify_place(const Op *op) {
  if (!op_enclosing(op, OP_LLVM_FUNC))
    return op_error(op, "must be inside a function");
  return op->code == OP_SIMT_TEAM_BARRIER || !is_for_target(op, "cpu") ||
         op_error(op, "cannot be in code for the cpu");
}

static const OpDef ops[] = {
#define OP(CODE, NAME, ...) OP_ROW(CODE, NAME, .verify = verify_place, __VA_ARGS__)
#include "dialect/simt/ops.def"
    {0},
};

const Dialect simt_dialect = {
    .name = "simt", .ops = ops, .type_constraints = type_constraints, .is_complete = true};

bool is_simt_op(const Op *op) {
  return dialect_of(op->name) == &simt_dialect;
}

Value *build_simt(Builder *b, OpCode code, Values operands) {
  const char *results = op_def(code)->results;
  if (!results) {
    build(b, code, operands, NO_TYPES);
    return NULL;
  }
  return op_result(build(b, code, operands, TYPES(ends_with(results, ":I32") ? I32 : PTR)), 0);
}
