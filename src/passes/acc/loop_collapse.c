// acc-loop-collapse. One counter runs over all of an scf.parallel's dimensions, the last fastest.
#include "dialect/llvm/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/rewrite.h"

// Never negative, so that two empty dimensions do not make a positive product.
static Value *trip_count(Builder *b, Value *lower, Value *upper, Value *step) {
  Value *span = arith_binary(b, OP_ARITH_SUBI, upper, lower);
  int64_t known_span = 0, known_step = 0;
  if (match_int(span, &known_span) && match_int(step, &known_step) && known_step > 0)
    return is_int(lower, 0) && known_step == 1 && known_span >= 0
               ? upper
               : arith_int(b, span->type, known_span > 0 ? (known_span - 1) / known_step + 1 : 0);
  Value *count = is_int(step, 1) ? span : arith_binary(b, OP_ARITH_CEILDIVSI, span, step);
  return arith_binary(b, OP_ARITH_MAXSI, count, arith_int(b, span->type, 0));
}

static void collapse(Op *loop) {
  Values lowers = op_group(loop, FIELD_lowerBound), uppers = op_group(loop, FIELD_upperBound);
  Values steps = op_group(loop, FIELD_step), counts = {0};
  Block *body = op_body(loop, 0);
  const Type *type = lowers.items[0]->type;
  Builder outside = builder_before(loop), inside = builder_at_start(body, loop->loc);
  Value *total = NULL;
  VEC_FOR_EACH (lower, lowers) {
    Value *count = trip_count(&outside, lower, uppers.items[lower_index], steps.items[lower_index]);
    vec_push(&counts, count);
    total = total ? arith_binary(&outside, OP_ARITH_MULI, total, count) : count;
  }
  Value *rest = block_add_arg(body, type);
  for (int i = lowers.count - 1; i >= 0; i--) {
    Value *trip = i ? arith_binary(&inside, OP_ARITH_REMSI, rest, counts.items[i]) : rest;
    if (i)
      rest = arith_binary(&inside, OP_ARITH_DIVSI, rest, counts.items[i]);
    Value *offset = arith_binary(&inside, OP_ARITH_MULI, trip, steps.items[i]);
    value_replace(block_arg(body, i),
                  arith_binary(&inside, OP_ARITH_ADDI, offset, lowers.items[i]));
    block_erase_arg(body, i);
  }
  op_set_group(loop, FIELD_lowerBound, VALUES(arith_int(&outside, type, 0)));
  op_set_group(loop, FIELD_upperBound, VALUES(total));
  op_set_group(loop, FIELD_step, VALUES(arith_int(&outside, type, 1)));
  op_set_attr(loop, ACC_COLLAPSE_COUNT_ATTR, attr_int(I64, lowers.count));
}

void pass_acc_loop_collapse(Op *root, const PassOptions *options) {
  (void)options;
  Ops loops = ops_with_code(root, OP_SCF_PARALLEL);
  VEC_FOR_EACH (loop, loops)
    if (op_body(loop, 0)->args.count > 1 && op_enclosing(loop, OP_ACC_COMPUTE_REGION))
      collapse(loop);
}
