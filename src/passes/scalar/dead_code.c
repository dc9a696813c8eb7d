// Removes all that no effect depends on, including results of scf.if and values that loops carry
// only for one another. Liveness spreads backwards from the ops that have effects.
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

typedef struct {
  const Op *region;
  Map live; // ops and values
  Values worklist;
} Liveness;

static bool is_control(const Op *op) {
  return is_loop(op) || op->code == OP_SCF_IF;
}

static Op *terminator_of(const Op *op, int region) {
  return op_body(op, region)->last;
}

static void mark_value(Liveness *l, Value *value) {
  if (set_add(&l->live, value))
    vec_push(&l->worklist, value);
}

static void mark_op(Liveness *l, Op *op) {
  for (; op != l->region && set_add(&l->live, op); op = op_parent(op)) {
    int needed = op->code == OP_SCF_FOR ? FOR_INITS : op->operands.count;
    if (op->code == OP_SCF_WHILE)
      mark_value(l, op_operand(terminator_of(op, 0), 0));
    for (int i = 0; op->code != OP_SCF_WHILE && i < needed; i++)
      mark_value(l, op_operand(op, i));
  }
}

static void mark_sources(Liveness *l, Value *value) {
  Op *op = value->op ? value->op : value->block->region->op;
  int index = value->index;
  mark_op(l, op);
  if (op->code == OP_SCF_IF) {
    mark_value(l, op_operand(terminator_of(op, 0), index));
    mark_value(l, op_operand(terminator_of(op, 1), index));
  } else if (op->code == OP_SCF_FOR && value != for_index(op)) {
    index -= !value->op;
    mark_value(l, op_result(op, index));
    mark_value(l, for_init(op, index));
    mark_value(l, for_yielded(op, index));
  } else if (op->code == OP_SCF_WHILE && !value->op && value->block == op_body(op, 0)) {
    mark_value(l, op_operand(op, index));
    mark_value(l, op_operand(terminator_of(op, 1), index));
  } else if (op->code == OP_SCF_WHILE) {
    mark_value(l, op_result(op, index));
    mark_value(l, op_operand(terminator_of(op, 0), 1 + index));
  }
}

static bool has_effect(const Op *op) {
  if (op_has_trait(op, TERMINATOR))
    return !is_control(op_parent(op));
  return !is_control(op) && !is_pure(op) && !is_plain_load(op) && op->code != OP_LLVM_ALLOCA;
}

static void drop_operand(Op *op, int index) {
  op_splice_operands(op, index, 1, NO_VALUES);
}

// Unhooks dead results and carried values from the ops that produce them.
static void drop_dead_operands(const Liveness *l, Op *op) {
  for (int i = op->results.count - 1; i >= 0; i--) {
    if (set_has(&l->live, op_result(op, i)))
      continue;
    drop_operand(terminator_of(op, 0), i + (op->code == OP_SCF_WHILE));
    if (op->code == OP_SCF_IF)
      drop_operand(terminator_of(op, 1), i);
    if (op->code == OP_SCF_FOR)
      drop_operand(op, FOR_INITS + i);
  }
  for (int i = op->operands.count - 1; op->code == OP_SCF_WHILE && i >= 0; i--) {
    if (!set_has(&l->live, block_arg(op_body(op, 0), i))) {
      drop_operand(op, i);
      drop_operand(terminator_of(op, 1), i);
    }
  }
}

static void drop_reduction_kind(Op *loop, int index) {
  Attrs kinds = op_attr(loop, GW_REDUCTIONS)->elements;
  Attrs kept = {0};
  VEC_FOR_EACH (kind, kinds) {
    if (kind_index != index)
      vec_push(&kept, kind);
  }
  op_set_attr(loop, GW_REDUCTIONS, attr_array(kept));
}

static bool drop_dead_values(const Liveness *l, Op *op) {
  bool changed = false;
  for (int i = op->results.count - 1; i >= 0; i--) {
    if (set_has(&l->live, op_result(op, i)))
      continue;
    op_erase_result(op, i);
    if (op->code == OP_SCF_FOR)
      block_erase_arg(op_body(op, 0), 1 + i);
    if (op_attr(op, GW_REDUCTIONS))
      drop_reduction_kind(op, i);
    if (op->code == OP_SCF_WHILE)
      block_erase_arg(op_body(op, 1), i);
    changed = true;
  }
  for (int i = op_body(op, 0)->args.count - 1; op->code == OP_SCF_WHILE && i >= 0; i--) {
    if (!set_has(&l->live, block_arg(op_body(op, 0), i))) {
      block_erase_arg(op_body(op, 0), i);
      changed = true;
    }
  }
  return changed;
}

bool remove_dead_code(Op *region) {
  Liveness l = {.region = region};
  Ops ops = ops_postorder(region);
  VEC_FOR_EACH (op, ops) {
    if (has_effect(op))
      mark_op(&l, op);
  }
  while (l.worklist.count > 0)
    mark_sources(&l, vec_pop(&l.worklist));

  bool changed = false;
  for (int i = ops.count - 1; i >= 0; i--) {
    Op *op = ops.items[i];
    if (!set_has(&l.live, op) && !op_has_trait(op, TERMINATOR) && op_is_inside(op, region)) {
      op_erase(op);
      changed = true;
    } else if (set_has(&l.live, op) && is_control(op)) {
      drop_dead_operands(&l, op);
    }
  }
  VEC_FOR_EACH (op, ops) {
    if (set_has(&l.live, op) && is_control(op))
      changed |= drop_dead_values(&l, op);
  }
  return changed;
}
