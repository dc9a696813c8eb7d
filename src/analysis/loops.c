// Small queries that the scalar and parallel passes share.
#include "analysis/loops.h"

#include "analysis/alias.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

bool is_loop(const Op *op) {
  return op->code == OP_SCF_FOR || op->code == OP_SCF_WHILE;
}

bool is_independent(const Op *loop) {
  return op_attr(loop, GW_INDEPENDENT) || op_attr(loop, GW_PARALLEL);
}

bool is_in_parallel_loop(const Op *op) {
  const Op *loop = op_enclosing(op, OP_SCF_FOR);
  return loop && (op_attr(loop, GW_PARALLEL) || is_in_parallel_loop(loop));
}

bool is_threads_loop(const Op *op) {
  return op_attr(op, GW_THREADS) != NULL;
}

bool is_in_threads_loop(const Op *op) {
  const Op *loop = op_enclosing(op, OP_SCF_FOR);
  return loop && (is_threads_loop(loop) || is_in_threads_loop(loop));
}

bool is_across_threads(const Op *op, const Op *outer) {
  for (op = op_parent(op); op && !op_is_inside(outer, op); op = op_parent(op))
    if (is_threads_loop(op))
      return true;
  return false;
}

Ops loops_in(const Op *root) {
  Ops ops = ops_preorder(root);
  Ops loops = {0};
  VEC_FOR_EACH (op, ops) {
    if (is_loop(op))
      vec_push(&loops, op);
  }
  return loops;
}

bool runs_at_least_once(const Op *loop) {
  int64_t count = 0;
  return match_int(op_operand(loop, FOR_UPPER), &count) && count > 0;
}

Op *loop_of_index(const Value *value) {
  Op *owner = value->op ? NULL : value->block->region->op;
  return owner && owner->code == OP_SCF_FOR && value->index == 0 ? owner : NULL;
}

static bool is_invariant_within(const Value *value, Op *loop, int *budget) {
  if (!value_is_inside(value, loop) || compute_operand_of(value))
    return true;
  Op *op = value->op;
  if (!op || --*budget < 0 || (!is_pure(op) && !is_plain_load(op)))
    return false;
  VEC_FOR_EACH (use, op->operands) {
    if (!is_invariant_within(use.value, loop, budget))
      return false;
  }
  return is_pure(op) || !is_clobbered(memory_accesses(op).items[0], memory_accesses(loop));
}

bool is_loop_invariant(const Value *value, Op *loop) {
  int budget = 64;
  return is_invariant_within(value, loop, &budget);
}

bool is_visible_at(const Value *value, const Op *op) {
  const Block *block = value->op ? value->op->block : value->block;
  const Op *ancestor = block ? op_ancestor_in(op, block) : NULL;
  return ancestor &&
         (!value->op || (value->op != ancestor && op_comes_before(value->op, ancestor)));
}

bool has_operand_inside(const Op *op, const Op *scope) {
  VEC_FOR_EACH (use, op->operands) {
    if (value_is_inside(use.value, scope))
      return true;
  }
  return false;
}

bool has_origin(const Op *region, const char *construct) {
  return equals(op_text_attr(region, FIELD_origin), construct);
}
