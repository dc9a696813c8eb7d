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
  Values devices = op_group(op, FIELD_dataClauseOperands);
  VEC_FOR_EACH (device, devices)
    value_replace_inside(device, op_value(device->op, FIELD_var), op);
  Block *body = op_body(op, 0);
  if (body)
    ops_move(body->first, body->last, op->block, op);
}

bool acc_fold_condition(Op *op) {
  const Value *condition = op_value(op, FIELD_ifCond);
  int64_t is_true = 0;
  if (!condition || !match_int(condition, &is_true))
    return false;
  if (is_true) {
    op_set_group(op, FIELD_ifCond, NO_VALUES);
    return true;
  }
  if (op->code == OP_ACC_HOST_DATA) {
    if (op_region(op, 0)->first != op_region(op, 0)->last)
      return false;
    inline_host_data(op);
  }
  Values clauses = op_group(op, FIELD_dataClauseOperands);
  op_erase(op);
  VEC_FOR_EACH (clause, clauses)
    erase_clause(clause->op);
  return true;
}

// Any other entry op may give the host's address, or one that is no copy of its variable.
static bool gives_device_copy(const Op *op) {
  return op &&
         (op->code == OP_ACC_COPYIN || op->code == OP_ACC_CREATE || op->code == OP_ACC_PRESENT);
}

static bool is_same_copy(const Value *first, const Value *second) {
  if (!gives_device_copy(first->op) || !gives_device_copy(second->op) ||
      first->type != second->type)
    return false;
  AccData x = acc_read_data(first->op), y = acc_read_data(second->op);
  if (x.var != y.var || x.var_type != y.var_type || x.var_ptr_ptr != y.var_ptr_ptr ||
      x.bounds.count != y.bounds.count)
    return false;
  VEC_FOR_EACH (bound, x.bounds)
    if (bound != y.bounds.items[bound_index])
      return false;
  return true;
}

static bool is_copied_out(const Value *copy) {
  FOR_EACH_USE (use, copy)
    if (use->user->code == OP_ACC_COPYOUT && !acc_modifiers_of(use->user))
      return true;
  return false;
}

// Our lowering carries out only the clauses that are operands, so none may go that does more than
// the one that stays.
static bool covers(const Value *kept, const Value *dropped) {
  if ((dropped->op->code != kept->op->code && dropped->op->code != OP_ACC_CREATE) ||
      acc_modifiers_of(dropped->op) || !acc_is_structured(dropped->op) ||
      acc_data_clause(dropped->op) == ACC_DATA_CREATE_ZERO ||
      acc_data_clause(dropped->op) == ACC_DATA_COPYOUT_ZERO)
    return false;
  FOR_EACH_USE (use, dropped) {
    const Op *user = use->user;
    if (acc_is_data_exit(user) && user->code != OP_ACC_DELETE &&
        (user->code != OP_ACC_COPYOUT || acc_modifiers_of(user) || !is_copied_out(kept)))
      return false;
  }
  return true;
}

// Of two operands for one section, a reduction's stays, or else the first. NULL if both must.
static Value *merged_operand(Value *first, Value *second) {
  if (!is_same_copy(first, second))
    return NULL;
  if (acc_data_clause(second->op) == ACC_DATA_REDUCTION &&
      acc_data_clause(first->op) != ACC_DATA_REDUCTION)
    return covers(second, first) ? second : NULL;
  return covers(first, second) ? first : NULL;
}

static bool merge_data_operands(Op *op) {
  Values operands = op_group(op, FIELD_dataClauseOperands), kept = {0};
  VEC_FOR_EACH (operand, operands) {
    Value *merged = NULL;
    for (int i = 0; !merged && i < kept.count; i++) {
      merged = merged_operand(kept.items[i], operand);
      if (merged) {
        value_replace_inside(merged == operand ? kept.items[i] : operand, merged, op);
        kept.items[i] = merged;
      }
    }
    if (!merged)
      vec_push(&kept, operand);
  }
  if (kept.count == operands.count)
    return false;
  op_set_group(op, FIELD_dataClauseOperands, kept);
  return true;
}

bool acc_simplify_environment(Op *op) {
  if (op_body(op, 0)->first)
    return merge_data_operands(op);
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
  OperandSpan span = op_group_span(op, FIELD_inputArgs);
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
  op_set_group(op, FIELD_inputArgs, kept);
  return true;
}
