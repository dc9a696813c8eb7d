// Simplifies acc ops.
#include "dialect/acc/hooks.h"
#include "dialect/llvm/build.h"

// Data ops act for their directive, so they go when it does.
static void erase_clause(Op *entry) {
  if (!acc_is_data_entry(entry) || !entry->block)
    return;
  FOR_EACH_USE (use, op_result(entry, 0))
    if (!acc_is_data_exit(use->user))
      return;
  while (op_result(entry, 0)->uses)
    op_erase(op_result(entry, 0)->uses->user);
  op_erase(entry);
}

// Without its condition, the body of host_data sees the host's addresses.
static void inline_host_data(Op *op) {
  Values devices = op_group(op, "dataClauseOperands");
  VEC_FOR_EACH (device, devices)
    value_replace_inside(device, op_value(device->op, "var"), op);
  Block *body = op_body(op, 0);
  if (body)
    ops_move(body->first, body->last, op->block, op);
}

bool acc_fold_condition(Op *op) {
  const Value *condition = op_value(op, "ifCond");
  int64_t is_true = 0;
  if (!condition || !match_int(condition, &is_true))
    return false;
  if (is_true) {
    op_set_group(op, "ifCond", NO_VALUES);
    return true;
  }
  if (op->code == OP_ACC_HOST_DATA) {
    if (op_region(op, 0)->first != op_region(op, 0)->last)
      return false;
    inline_host_data(op);
  }
  Values clauses = op_group(op, "dataClauseOperands");
  op_erase(op);
  VEC_FOR_EACH (clause, clauses)
    erase_clause(clause->op);
  return true;
}

bool acc_drop_empty_environment(Op *op) {
  if (op_body(op, 0)->first)
    return false;
  AccEntries waits = acc_entries(op, ACC_CLAUSE_WAIT);
  if (waits.count) {
    Builder b = builder_before(op);
    acc_set_entries(build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES), ACC_CLAUSE_WAIT, waits);
  }
  op_erase(op);
  return true;
}

bool acc_prune_inputs(Op *op) {
  Block *body = op_body(op, 0);
  OperandSpan span = op_group_span(op, "inputArgs");
  Map arguments = {0};
  for (int i = span.start; i < span.start + span.count; i++) {
    Value *earlier = map_get(&arguments, op_operand(op, i));
    if (earlier)
      value_replace(block_arg(body, i), earlier);
    else
      map_put(&arguments, op_operand(op, i), block_arg(body, i));
  }
  Values kept = {0};
  for (int i = span.start; i < span.start + span.count; i++)
    if (block_arg(body, i)->uses)
      vec_push(&kept, op_operand(op, i));
  if (kept.count == span.count)
    return false;
  for (int i = span.start + span.count - 1; i >= span.start; i--)
    if (!block_arg(body, i)->uses)
      block_erase_arg(body, i);
  op_set_group(op, "inputArgs", kept);
  return true;
}
