// Identities of scf.if, scf.for and scf.while. A result that becomes unused is left for
// remove_dead_code().
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

// Ops of a branch that are worth running on both sides to be rid of it.
enum { MAX_SPECULATED_OPS = 4 };

static bool replace_if_used(Value *value, Value *replacement) {
  bool is_used = value->uses && value != replacement;
  if (is_used)
    value_replace(value, replacement);
  return is_used;
}

static bool is_costly(const Op *op) {
  if (op->code == OP_UNKNOWN || starts_with(op->name, "llvm.intr."))
    return !is_intrinsic(op, "fabs") && !is_intrinsic(op, "fmuladd") &&
           !is_intrinsic(op, "maxnum") && !is_intrinsic(op, "minnum");
  return op->code == OP_LLVM_FDIV || op->code == OP_LLVM_FREM;
}

static bool can_speculate(const Block *body) {
  int count = 0;
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (!is_speculatable(op) || is_costly(op) || ++count > MAX_SPECULATED_OPS)
      return false;
  }
  return true;
}

// Within a branch its condition is known.
static bool propagate_condition(Op *branch) {
  bool changed = false;
  FOR_EACH_USE (use, op_operand(branch, 0)) {
    if (!op_is_inside(use->user, branch))
      continue;
    Builder b = builder_before(use->user);
    use_set(use, llvm_int(&b, I1, op_ancestor_in(use->user, op_body(branch, 0)) != NULL));
    changed = true;
  }
  return changed;
}

static bool fold_if(Op *branch) {
  Value *condition = op_operand(branch, 0);
  Block *bodies[] = {op_body(branch, 0), op_body(branch, 1)};
  if (match_int(condition, NULL)) {
    replace_with_body(branch, is_int(condition, 0), NO_VALUES);
    return true;
  }
  bool changed = propagate_condition(branch);
  if (can_speculate(bodies[0]) && can_speculate(bodies[1])) {
    for (int side = 0; side < 2; side++)
      ops_move(bodies[side]->first, bodies[side]->last, branch->block, branch);
  }
  VEC_FOR_EACH (result, branch->results) {
    Value *if_true = op_operand(bodies[0]->last, result_index);
    Value *if_false = op_operand(bodies[1]->last, result_index);
    if (!result->uses || value_is_inside(if_true, branch) || value_is_inside(if_false, branch))
      continue;
    Builder b = builder_before(branch);
    changed |= replace_if_used(result, llvm_select(&b, condition, if_true, if_false));
  }
  return changed;
}

static bool fold_for(Op *loop) {
  int64_t count = 1;
  Value *upper = op_operand(loop, FOR_UPPER);
  bool changed = polynomial_is_constant(polynomial_of(upper), &count) && !match_int(upper, NULL);
  if (changed) {
    Builder b = builder_before(loop);
    op_set_operand(loop, FOR_UPPER, llvm_i64(&b, count));
  }
  VEC_FOR_EACH (result, loop->results) {
    Value *init = for_init(loop, result_index);
    Value *carried = for_carried(loop, result_index);
    Value *next = for_yielded(loop, result_index);
    if (next == carried || next == init || count <= 0) {
      changed |= replace_if_used(carried, init);
      changed |= replace_if_used(result, init);
    } else if (defined_by(next, OP_LLVM_UNDEF)) {
      changed |= replace_if_used(carried, init);
    }
  }
  return changed;
}

static bool fold_while(Op *loop) {
  Block *before = op_body(loop, 0);
  Block *after = op_body(loop, 1);
  if (is_int(op_operand(before->last, 0), 0)) {
    op_splice_operands(before->last, 0, 1, NO_VALUES);
    replace_with_body(loop, 0, op_operands(loop));
    return true;
  }
  bool changed = false;
  Map first_with = {0};
  VEC_FOR_EACH (result, loop->results) {
    Value *passed = op_operand(before->last, 1 + result_index);
    Value *twin = map_get(&first_with, passed);
    if (!value_is_inside(passed, loop)) {
      changed |= replace_if_used(result, passed);
      changed |= replace_if_used(block_arg(after, result_index), passed);
    } else if (twin) {
      changed |= replace_if_used(result, twin);
      changed |= replace_if_used(block_arg(after, result_index), block_arg(after, twin->index));
    } else {
      map_put(&first_with, passed, result);
    }
  }
  VEC_FOR_EACH (arg, before->args) {
    Value *next = op_operand(after->last, arg_index);
    if (!next->op && next->block == after)
      next = op_operand(before->last, 1 + next->index);
    if (next == arg || next == op_operand(loop, arg_index))
      changed |= replace_if_used(arg, op_operand(loop, arg_index));
  }
  return changed;
}

bool fold_control_flow(Op *op) {
  if (op->code == OP_SCF_IF)
    return fold_if(op);
  if (op->code == OP_SCF_FOR)
    return fold_for(op);
  return op->code == OP_SCF_WHILE && fold_while(op);
}
