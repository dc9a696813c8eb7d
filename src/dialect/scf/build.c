#include "dialect/scf/build.h"

Builder builder_in(Op *op, int region) {
  Block *body = op_body(op, region);
  bool is_terminated = body->last && op_has_trait(body->last, TERMINATOR);
  return (Builder){body, is_terminated ? body->last : NULL, op->loc};
}

void scf_set_yield(Op *op, int region, Values values) {
  Op *yield = op_body(op, region)->last;
  op_splice_operands(yield, 0, yield->operands.count, values);
}

static Values add_args(Block *block, Values like) {
  Values args = {0};
  VEC_FOR_EACH (value, like)
    vec_push(&args, block_add_arg(block, value->type));
  return args;
}

static void end_with_yield(Op *op, Block *block, Values values) {
  Builder b = builder_at_end(block, op->loc);
  build(&b, OP_SCF_YIELD, values, NO_TYPES);
}

Op *scf_if(Builder *b, Value *condition, Types results) {
  Op *op = build(b, OP_SCF_IF, VALUES(condition), results);
  VEC_FOR_EACH (region, op->regions)
    end_with_yield(op, region_add_block(region), NO_VALUES);
  return op;
}

Op *scf_for(Builder *b, Value *lower, Value *upper, Value *step, Values inits) {
  Op *loop = build(b, OP_SCF_FOR, VALUES(lower, upper, step), value_types(inits));
  op_splice_operands(loop, FOR_INITS, 0, inits);
  Block *body = region_add_block(op_region(loop, 0));
  block_add_arg(body, lower->type);
  end_with_yield(loop, body, add_args(body, inits));
  return loop;
}

int for_add_carried(Op *loop, Value *init) {
  Block *body = op_body(loop, 0);
  op_add_operand(loop, init);
  op_add_operand(body->last, block_add_arg(body, init->type));
  return op_add_result(loop, init->type)->index;
}

void for_erase_carried(Op *loop, int index) {
  Block *body = op_body(loop, 0);
  op_splice_operands(body->last, index, 1, NO_VALUES);
  op_splice_operands(loop, FOR_INITS + index, 1, NO_VALUES);
  block_erase_arg(body, 1 + index);
  op_erase_result(loop, index);
}

Op *scf_do_while(Builder *b, Values inits) {
  Op *loop = build(b, OP_SCF_WHILE, inits, value_types(inits));
  add_args(region_add_block(op_region(loop, 0)), inits);
  Block *again = region_add_block(op_region(loop, 1));
  end_with_yield(loop, again, add_args(again, inits));
  return loop;
}

void scf_repeat_while(Op *loop, Value *condition, Values values) {
  Builder b = builder_at_end(op_body(loop, 0), loop->loc);
  op_splice_operands(build(&b, OP_SCF_CONDITION, VALUES(condition), NO_TYPES), 1, 0, values);
}
