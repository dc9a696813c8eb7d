#include "dialect/gw/compute.h"

#include "dialect/llvm/build.h"
#include "dialect/simt/simt.h"

Value *compute_operand_of(const Value *value) {
  const Op *owner = value->block && value->block->region ? value->block->region->op : NULL;
  return owner && owner->code == OP_ACC_COMPUTE_REGION ? op_operand(owner, value->index) : NULL;
}

Value *compute_pass_in(Op *region, Value *host_value) {
  OperandSpan ins = op_group_span(region, FIELD_inputArgs);
  for (int i = ins.start; i < ins.start + ins.count; i++)
    if (op_operand(region, i) == host_value)
      return block_arg(op_body(region, 0), i);
  op_add_to_group(region, FIELD_inputArgs, host_value);
  return block_add_arg(op_body(region, 0), host_value->type);
}

// A division that the device would have skipped must not trap on the host.
static bool may_trap_only_on_host(const Op *region, const Op *op) {
  return op_has_trait(op, MAY_TRAP) && op->block != op_body(region, 0) &&
         !(op->operands.count == 2 && defined_by(op_operand(op, 1), OP_LLVM_CONSTANT));
}

static bool is_division(const Op *op) {
  return (op->code == OP_LLVM_SDIV || op->code == OP_LLVM_SREM || op->code == OP_LLVM_UDIV ||
          op->code == OP_LLVM_UREM) &&
         op_result(op, 0)->type->kind == TYPE_INTEGER && op_result(op, 0)->type->width <= 64;
}

// Divides by 1 where it would trap.
static void guard_division(Op *op) {
  Builder b = builder_before(op);
  Value *divisor = op_operand(op, 1);
  const Type *type = divisor->type;
  Value *traps = llvm_icmp(&b, EQ, divisor, llvm_int(&b, type, 0));
  if (op->code == OP_LLVM_SDIV || op->code == OP_LLVM_SREM) {
    Value *least = llvm_int(&b, type, (int64_t)(UINT64_MAX << (type->width - 1)));
    Value *is_least = llvm_icmp(&b, EQ, op_operand(op, 0), least);
    Value *negates = llvm_icmp(&b, EQ, divisor, llvm_int(&b, type, -1));
    traps = llvm_or(&b, traps, llvm_and(&b, is_least, negates));
  }
  op_set_operand(op, 1, llvm_select(&b, traps, llvm_int(&b, type, 1), divisor));
}

static bool is_computable(const Op *region, const Value *value, bool may_guard, Map *seen) {
  if (!value->op)
    return value->block == op_body(region, 0);
  const Op *op = value->op;
  // A global's address differs between host and device.
  if (!op_has_trait(op, PURE) || op->regions.count || op->code == OP_LLVM_ADDRESSOF ||
      is_simt_op(op))
    return false;
  if (may_trap_only_on_host(region, op) && !(may_guard && is_division(op)))
    return false;
  if (!set_add(seen, op))
    return true;
  VEC_FOR_EACH (use, op->operands)
    if (!is_computable(region, use.value, may_guard, seen))
      return false;
  return true;
}

bool is_host_computable(const Op *region, const Value *value) {
  Map seen = {0};
  return is_computable(region, value, false, &seen);
}

bool is_host_predictable(const Op *region, const Value *value) {
  Map seen = {0};
  return is_computable(region, value, true, &seen);
}

static void repeat_on_host(Op *region, Value *value, Map *mapping) {
  if (map_get(mapping, value))
    return;
  if (!value->op) {
    map_put(mapping, value, op_operand(region, value->index));
    return;
  }
  VEC_FOR_EACH (use, value->op->operands)
    repeat_on_host(region, use.value, mapping);
  Builder b = builder_before(region);
  Op *copy = build_clone(&b, value->op, mapping);
  copy->loc = region->loc;
  if (is_division(copy) && may_trap_only_on_host(region, value->op))
    guard_division(copy);
}

Value *compute_on_host(Op *region, Value *value) {
  Map mapping = {0};
  repeat_on_host(region, value, &mapping);
  return mapped(&mapping, value);
}
