// A loop directive's op begins as a wrapper around its DO loop. It takes over that loop's index,
// and those of the loops that `collapse` or `tile` join to it.
#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

static bool only_computes(const Op *op) {
  return fir_only_computes(op) || (op->results.count && fir_calls_pure(op));
}

static bool stores_index_of(const Op *op, const Op *loop) {
  const Value *value = is_op(op, "fir.store") ? without_converts(op_operand(op, 0)) : NULL;
  return value && !value->op && value->block == op_body(loop, 0);
}

static bool is_statement(const Op *op, const Op *loop) {
  return !only_computes(op) && !op_has_trait(op, TERMINATOR) && !op_attr(op, INDEX_STORE) &&
         !stores_index_of(op, loop) && !is_op(op, "hlfir.declare") && !acc_is_data_entry(op);
}

// The one DO loop in the body, or NULL. Without `force`, it must be all that the body does.
static Op *only_loop(const Op *outer, bool is_forced) {
  Op *inner = NULL;
  if (op_body(outer, 0)->next)
    return NULL;
  FOR_EACH_OP (op, op_body(outer, 0))
    if (is_do_statement(op))
      raise_structured_do(op);
  FOR_EACH_OP (op, op_body(outer, 0)) {
    if (op_attr(op, UNDIRECTED_LOOP) ? inner != NULL : !is_forced && is_statement(op, outer))
      return NULL;
    inner = op_attr(op, UNDIRECTED_LOOP) ? op : inner;
  }
  return inner;
}

static bool is_stored_in(const Value *address, const Op *loop) {
  FOR_EACH_USE (use, address)
    if (is_op(use->user, "fir.store hlfir.assign") && use_index(use) == 1 &&
        op_is_inside(use->user, loop))
      return true;
  return false;
}

static bool is_invariant(const Value *value, const Op *loop) {
  const Op *op = value->op;
  if (!value_is_inside(value, loop))
    return true;
  if (!op || !(only_computes(op) || acc_is_data_entry(op)) ||
      (is_op(op, "fir.load") && is_stored_in(op_operand(op, 0), loop)))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_invariant(use.value, loop))
      return false;
  return true;
}

static void hoist(Value *value, Op *loop) {
  if (!value_is_inside(value, loop))
    return;
  VEC_FOR_EACH (use, value->op->operands)
    hoist(use.value, loop);
  op_move_before(value->op, loop);
}

static void take_operands(Op *outer, Op *inner) {
  static const char *const groups[] = {"privateOperands", "firstprivateOperands",
                                       "reductionOperands"};
  VEC_FOR_EACH (use, inner->operands)
    hoist(use.value, outer);
  VEC_FOR_EACH (index, op_body(inner, 0)->args)
    value_replace(index, add_loop_index(outer, loop_control(inner, index_index)));
  for (int i = 0; i < COUNT_OF(groups); i++) {
    Values copies = op_group(inner, groups[i]);
    VEC_FOR_EACH (copy, copies)
      op_add_to_group(outer, groups[i], copy);
  }
  if (is_concurrent_loop(inner))
    op_set_attr(outer, UNORDERED_LOOP, op_attr(inner, UNORDERED_LOOP));
}

// What stands around the inner loop runs in each of its iterations, after the indices are stored.
static void take_body(Op *outer, Op *inner) {
  Block *body = op_body(outer, 0), *first = op_body(inner, 0), *last = NULL;
  FOR_EACH_BLOCK (block, op_region(inner, 0))
    last = block->last->code == OP_ACC_YIELD ? block : last;
  FOR_EACH_OP (op, body)
    if (op_attr(op, INDEX_STORE) || op == body->last)
      op_erase(op);
  FOR_EACH_OP (op, first)
    if (stores_index_of(op, outer) && !op_operand(op, 0)->op &&
        !value_is_inside(op_operand(op, 1), outer))
      op_insert(op, body, body->first);
  if (inner->next)
    ops_move(inner->next, NULL, last, last->last);
  ops_move(first->first, NULL, body, NULL);
  while (first->next)
    block_insert(first->next, op_region(outer, 0), NULL);
  op_erase(inner);
}

static bool absorb(Op *outer, Op *inner) {
  bool is_wrapper = op_attr(outer, FIELD_unstructured);
  if (is_wrapper)
    ops_move(op_body(outer, 0)->first, inner, outer->block, outer);
  VEC_FOR_EACH (use, inner->operands)
    if (!is_invariant(use.value, outer))
      return false;
  take_operands(outer, inner);
  take_body(outer, inner);
  op_set_attr(outer, FIELD_unstructured, NULL);
  return true;
}

static int64_t associated_loops(const Op *loop) {
  int64_t count = 1;
  AccEntries collapses = acc_entries(loop, ACC_CLAUSE_COLLAPSE);
  AccEntries tiles = acc_entries(loop, ACC_CLAUSE_TILE);
  VEC_FOR_EACH (entry, collapses)
    count = entry.constant->integer > count ? entry.constant->integer : count;
  VEC_FOR_EACH (entry, tiles)
    count = entry.values.count > count ? entry.values.count : count;
  return count;
}

void join_associated_loops(Op *loop) {
  VEC(int32_t) lines = {0};
  bool is_forced = op_attr(loop, FORCED_COLLAPSE);
  op_set_attr(loop, FORCED_COLLAPSE, NULL);
  while (lines.count < associated_loops(loop)) {
    Op *inner = only_loop(loop, is_forced || !lines.count);
    if (!inner || !absorb(loop, inner))
      break;
    while (lines.count < op_body(loop, 0)->args.count)
      vec_push(&lines, (int32_t)inner->loc.line);
  }
  if (!lines.count)
    return;
  op_set_attr(loop, GW_LINES, attr_i32_array(lines.items, lines.count));
  if (lines.count < associated_loops(loop) && op_attr(loop, CARRIER))
    diag_remark(loop->loc, "only %d of the loops are collapsed", lines.count);
  else if (lines.count < associated_loops(loop))
    diag_warning(loop->loc,
                 "only %d of the loops can be joined: the others are not tightly nested, "
                 "depend on an outer index or are left by a jump",
                 lines.count);
  if (lines.count != associated_loops(loop)) {
    acc_set_entries(loop, ACC_CLAUSE_COLLAPSE, (AccEntries){0});
    acc_set_entries(loop, ACC_CLAUSE_TILE, (AccEntries){0});
  }
}
