// Checks omp loops and their transformations. The messages are upstream's.
#include "dialect/omp/hooks.h"

bool omp_verify_loop_nest(const Op *op) {
  Values lower = op_group(op, FIELD_loop_lower_bounds);
  for (int i = lower.count; i < op->operands.count; i++)
    if (!lower.count || op_operand(op, i)->type != lower.items[i % lower.count]->type)
      return op_error(op, "failed to verify that all of {loop_lower_bounds, loop_upper_bounds, "
                          "loop_steps} have same type");
  if (!lower.count)
    return op_error(op, "must represent at least one loop");
  const Block *body = op_body(op, 0);
  if (!body || body->args.count != lower.count)
    return op_error(op, "number of range arguments and IVs do not match");
  VEC_FOR_EACH (bound, lower)
    if (bound->type != block_arg(body, bound_index)->type)
      return op_error(op, "range argument type does not match corresponding IV type");
  if (op_int_attr(op, FIELD_collapse_num_loops, 1) > lower.count)
    return op_error(op, "collapse value is larger than the number of loops");
  const Attr *tiles = op_attr(op, FIELD_tile_sizes);
  if (tiles && tiles->elements.count > lower.count)
    return op_error(op, "too few canonical loops for tile dimensions");
  return omp_is_wrapper(op_parent(op)) || op_error(op, "expects parent op to be a loop wrapper");
}

bool omp_verify_canonical_loop(const Op *op) {
  const Block *body = op_body(op, 0);
  if (!body || body->args.count != 1)
    return op_error(op, "Canonical loop region must have exactly one argument");
  return block_arg(body, 0)->type == op_operand(op, 0)->type ||
         op_error(op, "Region argument must be the same type as the trip count");
}

// The user may not be verified yet, so this reads its segments with care.
static bool generates(const Use *use) {
  if (use->user->code != OP_OMP_TILE)
    return use->user->code == OP_OMP_CANONICAL_LOOP;
  const Attr *segments = op_attr(use->user, FIELD_operandSegmentSizes);
  return segments && segments->elements.count &&
         use_index(use) < segments->elements.items[0]->integer;
}

static bool report_pair(const Op *op, const char *role, const Op *first, const Op *second) {
  op_error(op, "CLI must have at most one %s", role);
  diag_note(first->loc, "first %s here:", role);
  diag_note(second->loc, "second %s here:", role);
  return false;
}

bool omp_verify_loop_handle(const Op *op) {
  const Op *generator = NULL, *consumer = NULL;
  FOR_EACH_USE (use, op_result(op, 0)) {
    const Op **role = generates(use) ? &generator : &consumer;
    if (*role)
      return report_pair(op, generates(use) ? "generator" : "consumer", *role, use->user);
    *role = use->user;
  }
  if (generator || !consumer)
    return true;
  op_error(op, "CLI has no generator");
  diag_note(consumer->loc, "see consumer here: ");
  return false;
}

static const Op *generator_of(const Value *handle) {
  FOR_EACH_USE (use, handle)
    if (generates(use))
      return use->user;
  return NULL;
}

static bool is_perfectly_nested(const Op *inner, const Op *outer) {
  const Block *body = op_body(outer, 0);
  return body && !body->next && body->first == inner && inner->next == body->last &&
         body->last->code == OP_OMP_TERMINATOR;
}

static bool verify_tiled_nest(const Op *op, Values handles) {
  const Op *outer = NULL, *outermost = NULL;
  VEC_FOR_EACH (handle, handles) {
    const Op *loop = generator_of(handle);
    if (outer && !is_perfectly_nested(loop, outer))
      return op_error(op, "tiled loop nest must be perfectly nested");
    if (outer && loop->operands.count && value_is_inside(op_operand(loop, 0), outermost))
      return op_error(op, "tiled loop nest must be rectangular");
    outermost = outer ? outermost : loop;
    outer = loop;
  }
  return true;
}

bool omp_verify_tile(const Op *op) {
  Values handles = op_group(op, FIELD_applyees);
  int generated = op_group_span(op, FIELD_generatees).count;
  if (!handles.count)
    return op_error(op, "must apply to at least one loop");
  if (handles.count != op_group_span(op, FIELD_sizes).count)
    return op_error(op, "there must be one tile size for each applyee");
  if (generated && generated != 2 * handles.count)
    return op_error(op, "expecting two times the number of generatees than applyees");
  VEC_FOR_EACH (handle, handles) {
    const Op *loop = generator_of(handle);
    if (!loop)
      return op_error(op, "applyee CLI has no generator");
    if (loop->code != OP_OMP_CANONICAL_LOOP)
      return op_error(op, "currently only supports omp.canonical_loop as applyee");
  }
  return verify_tiled_nest(op, handles);
}
