// gw-structurize: leaves scf.if, scf.while, and scf.for that counts from 0 by 1, as the only
// control flow in compute regions. A loop that the user calls parallel is only gw.independent from
// here on, until gw-parallelize has dealt with what it carries.
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

static void normalize_for(Op *loop) {
  Value *lower = op_operand(loop, FOR_LOWER);
  Value *step = op_operand(loop, FOR_STEP);
  if (is_int(lower, 0) && is_int(step, 1) && lower->type == I64)
    return;
  const Type *type = lower->type;
  bool is_unsigned = op_attr(loop, FIELD_unsignedCmp);
  Value *(*widen)(Builder *, Value *, const Type *) =
      is_unsigned ? llvm_resize_unsigned : llvm_resize;
  Builder b = builder_before(loop);
  lower = widen(&b, lower, I64);
  step = widen(&b, step, I64);
  Value *count = llvm_sub(&b, widen(&b, op_operand(loop, FOR_UPPER), I64), lower);
  if (!is_int(step, 1))
    count = llvm_ceil_div(&b, llvm_max(&b, count, llvm_i64(&b, 0)), step);
  op_splice_operands(loop, 0, FOR_INITS, VALUES(llvm_i64(&b, 0), count, llvm_i64(&b, 1)));
  op_set_attr(loop, FIELD_unsignedCmp, NULL);

  b = builder_at_start(op_body(loop, 0), loop->loc);
  Value *index = for_index(loop);
  Value *placeholder = llvm_undef(&b, type);
  value_replace(index, placeholder);
  index->type = I64;
  Value *wide = llvm_add(&b, lower, llvm_mul(&b, index, step));
  op_replace(placeholder->op, VALUES(llvm_resize(&b, wide, type)));
}

static void move_body(Op *from, int region, Op *to, int side) {
  Block *body = op_body(from, region);
  ops_move(body->first, body->last, op_body(to, side), op_body(to, side)->last);
  scf_set_yield(to, side, op_operands(body->last));
}

static void replace_switch(Op *op) {
  Attrs cases = op_attr(op, FIELD_cases)->elements;
  for (int i = cases.count - 1; i >= 0; i--) {
    Builder b = builder_before(op_body(op, 0)->last);
    Value *key = op_operand(op, 0);
    Op *end_of_rest = op_body(op, 0)->last->prev;
    Op *rest = op_body(op, 0)->first;
    Value *matches = llvm_icmp(&b, EQ, key, llvm_int(&b, key->type, cases.items[i]->integer));
    Op *branch = scf_if(&b, matches, value_types(op->results));
    move_body(op, 1 + i, branch, 0);
    if (end_of_rest)
      ops_move(rest, end_of_rest->next, op_body(branch, 1), op_body(branch, 1)->last);
    scf_set_yield(branch, 1, op_operands(op_body(op, 0)->last));
    scf_set_yield(op, 0, branch->results);
  }
  replace_with_body(op, 0, NO_VALUES);
}

static void structurize(Op *region) {
  Ops ops = ops_postorder(region);
  VEC_FOR_EACH (op, ops) {
    if (op_attr(op, GW_PARALLEL)) {
      op_set_attr(op, GW_PARALLEL, NULL);
      op_set_attr(op, GW_REDUCTIONS, NULL);
      op_set_attr(op, GW_INDEPENDENT, attr_unit());
    }
    if (op->code == OP_SCF_EXECUTE_REGION)
      structurize_cfg(op);
    else if (op->code == OP_SCF_INDEX_SWITCH)
      replace_switch(op);
    else if (op->code == OP_SCF_FOR)
      normalize_for(op);
  }
}

void pass_gw_structurize(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, structurize);
}
