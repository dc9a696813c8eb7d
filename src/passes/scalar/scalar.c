// Helpers that several scalar passes use.
#include "passes/scalar/scalar.h"

#include "analysis/alias.h"
#include "dialect/llvm/build.h"

static void add_missing_else_blocks(const Op *region) {
  Ops branches = ops_with_code(region, OP_SCF_IF);
  VEC_FOR_EACH (branch, branches) {
    if (op_body(branch, 1))
      continue;
    Builder b = builder_at_end(region_add_block(op_region(branch, 1)), branch->loc);
    build(&b, OP_SCF_YIELD, NO_VALUES, NO_TYPES);
  }
}

void for_each_compute_region(Op *root, void (*transform)(Op *region)) {
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  remember_host_variables();
  VEC_FOR_EACH (region, regions) {
    add_missing_else_blocks(region);
    transform(region);
  }
  forget_host_variables();
}

void replace_with_body(Op *op, int region, Values args) {
  Block *body = op_body(op, region);
  VEC_FOR_EACH (arg, args) {
    value_replace(block_arg(body, arg_index), arg);
  }
  ops_move(body->first, body->last, op->block, op);
  op_replace(op, op_operands(body->last));
}

void copy_loop_attributes(const Op *from, Op *to) {
  VEC_FOR_EACH (attr, from->attrs) {
    if (!equals(attr.name, "no_inline"))
      op_set_attr(to, attr.name, attr.value);
  }
}

Value *slot_before(Op *op, Value *initial) {
  Builder b = builder_before(op);
  Value *slot = llvm_alloca(&b, initial->type, NULL);
  llvm_store(&b, initial, slot);
  return slot;
}
