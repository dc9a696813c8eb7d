// Replaces structured control flow by its body where it is known what runs, and drops the results
// that nothing uses.
#include "dialect/builtin/directives.h"
#include "dialect/scf/build.h"
#include "dialect/scf/hooks.h"

static bool replace_by_block(Op *op, Block *block) {
  Values yielded = NO_VALUES;
  if (block) {
    yielded = op_operands(block->last);
    ops_move(block->first, block->last, op->block, op);
  }
  op_replace(op, yielded);
  return true;
}

static bool drop_unused_results(Op *op) {
  bool changed = false;
  for (int i = op->results.count - 1; i >= 0; i--) {
    if (op_result(op, i)->uses)
      continue;
    op_erase_result(op, i);
    VEC_FOR_EACH (region, op->regions)
      op_splice_operands(region->first->last, i, 1, NO_VALUES);
    changed = true;
  }
  return changed;
}

bool canonicalize_if(Op *op) {
  int64_t truth = 0;
  if (integer_of(op_operand(op, 0), &truth))
    return replace_by_block(op, op_body(op, truth ? 0 : 1));
  Block *otherwise = op_body(op, 1);
  if (otherwise && otherwise->first == otherwise->last && !op->results.count) {
    block_erase(otherwise);
    return true;
  }
  return drop_unused_results(op);
}

// -1 if unknown, and 2 for any more than one.
static int few_trips(const Op *loop) {
  int64_t lower = 0;
  int64_t upper = 0;
  int64_t step = 0;
  if (op_operand(loop, FOR_LOWER) == op_operand(loop, FOR_UPPER))
    return 0;
  if (op_attr(loop, FIELD_unsignedCmp) || for_index(loop)->type->width == 1 ||
      !integer_of(op_operand(loop, FOR_LOWER), &lower) ||
      !integer_of(op_operand(loop, FOR_UPPER), &upper))
    return -1;
  if (upper <= lower)
    return 0;
  if (!integer_of(op_operand(loop, FOR_STEP), &step) || step <= 0)
    return -1;
  return (uint64_t)upper - (uint64_t)lower <= (uint64_t)step ? 1 : 2;
}

static bool drop_invariant_values(Op *loop) {
  bool changed = false;
  for (int i = loop->results.count - 1; i >= 0; i--) {
    Value *init = for_init(loop, i);
    bool is_invariant =
        for_yielded(loop, i) == for_carried(loop, i) || for_yielded(loop, i) == init;
    if (!is_invariant && (for_carried(loop, i)->uses || op_result(loop, i)->uses))
      continue;
    value_replace(for_carried(loop, i), init);
    value_replace(op_result(loop, i), init);
    for_erase_carried(loop, i);
    changed = true;
  }
  return changed;
}

bool canonicalize_for(Op *op) {
  int trips = few_trips(op);
  if (trips == 0) {
    op_replace(op, op_group(op, FIELD_initArgs));
    return true;
  }
  // Other attributes may describe the loop and its carried values by position.
  if (op->attrs.count)
    return false;
  if (trips != 1)
    return drop_invariant_values(op);
  value_replace(for_index(op), op_operand(op, FOR_LOWER));
  for (int i = 0; i < op->results.count; i++)
    value_replace(for_carried(op, i), for_init(op, i));
  return replace_by_block(op, op_body(op, 0));
}

bool canonicalize_execute_region(Op *op) {
  Block *body = op_body(op, 0);
  return !body->next && body->last->code == OP_SCF_YIELD && !op_attr(op, FIELD_no_inline) &&
         replace_by_block(op, body);
}

bool canonicalize_index_switch(Op *op) {
  int64_t index = 0;
  if (!integer_of(op_operand(op, 0), &index))
    return drop_unused_results(op);
  Attrs cases = op_attr(op, FIELD_cases)->elements;
  for (int i = 0; i < cases.count; i++)
    if (cases.items[i]->integer == index)
      return replace_by_block(op, op_body(op, i + 1));
  return replace_by_block(op, op_body(op, 0));
}
