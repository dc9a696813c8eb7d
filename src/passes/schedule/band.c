// Forming, reordering and copying bands.
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "passes/schedule/schedule.h"

Band band_of(Op *head) {
  Band band = {.loops = {head}, .depth = 1};
  for (; band.depth < op_int_attr(head, GW_BAND, 1); band.depth++)
    band.loops[band.depth] = op_body(band.loops[band.depth - 1], 0)->last->prev;
  return band;
}

// Whether the value can be computed before the band. `surely_runs` allows a division.
static bool is_invariant(const Value *value, const Op *head, bool surely_runs, int budget) {
  if (!value_is_inside(value, head))
    return true;
  if (!value->op || !budget || !(surely_runs ? is_pure : is_speculatable)(value->op) ||
      value->op->regions.count)
    return false;
  VEC_FOR_EACH (use, value->op->operands)
    if (!is_invariant(use.value, head, surely_runs, budget - 1))
      return false;
  return true;
}

static void hoist(Value *value, Op *head) {
  if (!value_is_inside(value, head))
    return;
  VEC_FOR_EACH (use, value->op->operands)
    hoist(use.value, head);
  op_move_before(value->op, head);
}

// The result of `inner` that continues the outer loop's reduction, or NULL if the outer body adds
// to it too.
static Value *continuing_result(const Op *outer, int index, const Op *inner) {
  Value *total = for_carried(outer, index), *result = for_yielded(outer, index);
  ReductionKind kind = loop_reduction(outer, index);
  if (!value_has_one_use(total) || !value_has_one_use(result))
    return NULL;
  Op *step = defined_by(result, OP_GW_COMBINE);
  if (step) {
    if (op_operand(step, 0) != total && op_operand(step, 1) != total)
      return NULL;
    result = op_operand(step, op_operand(step, 0) == total);
  }
  if (result->op != inner || !value_has_one_use(result) ||
      loop_reduction(inner, result->index) != kind)
    return NULL;
  Value *init = for_init(inner, result->index);
  return (step ? is_identity(init, kind) : init == total) ? result : NULL;
}

bool continues_reductions(const Op *outer, const Op *inner) {
  bool continues = inner->results.count == outer->results.count;
  for (int i = 0; continues && i < outer->results.count; i++)
    continues = continuing_result(outer, i, inner);
  return continues;
}

// Whether everything else in the outer body may run again in each inner iteration.
static bool can_sink_around(Op *outer, Op *inner) {
  MemoryAccesses inside = memory_accesses(inner);
  FOR_EACH_OP (op, op_body(outer, 0)) {
    if (op == inner || op == op->block->last)
      continue;
    if (op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY || is_loop(op) ||
        loops_in(op).count)
      return false;
    MemoryAccesses accesses = memory_accesses(op);
    VEC_FOR_EACH (access, accesses) {
      if (access.writes)
        return false;
      VEC_FOR_EACH (other, inside)
        if (other.writes && objects_may_alias(access, other))
          return false;
    }
  }
  return true;
}

// Has the inner loop carry the outer loop's totals, in the same order.
static void thread_reductions(Op *outer, Op *inner, Values results) {
  int count = results.count;
  Block *body = op_body(inner, 0);
  VEC_FOR_EACH (result, results) {
    Op *step = defined_by(for_yielded(outer, result_index), OP_GW_COMBINE);
    int added = for_add_carried(inner, for_carried(outer, result_index));
    op_set_operand(body->last, added, for_yielded(inner, result->index));
    value_replace(for_carried(inner, result->index), for_carried(inner, added));
    op_set_operand(op_body(outer, 0)->last, result_index, op_result(inner, added));
    if (step)
      op_erase(step);
  }
  while (count--)
    for_erase_carried(inner, 0);
  op_set_attr(inner, GW_REDUCTIONS, op_attr(outer, GW_REDUCTIONS));
}

bool band_extend(Band *band, Op *inner) {
  enum { MAX_BOUND_DEPTH = 12 };
  Op *outer = band_innermost(*band);
  Value *bound = op_operand(inner, FOR_UPPER);
  if (band->depth == MAX_BAND_DEPTH || op_parent(inner) != outer ||
      !continues_reductions(outer, inner) || !can_sink_around(outer, inner) ||
      !is_invariant(bound, band->loops[0], op_attr(inner, GW_COLLAPSED), MAX_BOUND_DEPTH))
    return false;
  Values results = {0};
  for (int i = 0; i < outer->results.count; i++)
    vec_push(&results, continuing_result(outer, i, inner));
  thread_reductions(outer, inner, results);
  for (int i = 0; i < FOR_INITS; i++)
    hoist(op_operand(inner, i), band->loops[0]);
  Block *body = op_body(inner, 0);
  ops_move(inner->block->first, inner, body, body->first);
  ops_move(inner->next, inner->block->last, body, body->last);
  band->loops[band->depth++] = inner;
  return true;
}

static void swap_loops(Op *a, Op *b) {
  Value *bound = op_operand(a, FOR_UPPER), spare = {0};
  op_set_operand(a, FOR_UPPER, op_operand(b, FOR_UPPER));
  op_set_operand(b, FOR_UPPER, bound);
  value_replace(for_index(a), &spare);
  value_replace(for_index(b), for_index(a));
  value_replace(&spare, for_index(b));
  Loc loc = a->loc;
  a->loc = b->loc;
  b->loc = loc;
}

void band_make_innermost(Band band, int index) {
  for (int i = index; i + 1 < band.depth; i++)
    swap_loops(band.loops[i], band.loops[i + 1]);
}

Values band_clone_body(Builder *b, Band band, Values indices, Values carried) {
  Op *innermost = band_innermost(band);
  Map mapping = {0};
  VEC_FOR_EACH (index, indices)
    map_put(&mapping, for_index(band.loops[index_index]), index);
  VEC_FOR_EACH (total, carried)
    map_put(&mapping, for_carried(innermost, total_index), total);
  for (Op *op = op_body(innermost, 0)->first; op->next; op = op->next)
    build_clone(b, op, &mapping);
  Values yielded = {0};
  for (int i = 0; i < carried.count; i++)
    vec_push(&yielded, mapped(&mapping, for_yielded(innermost, i)));
  return yielded;
}
