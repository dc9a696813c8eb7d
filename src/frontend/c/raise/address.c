// Clang computes a member's address anew at each mention, so addresses are compared by structure.
#include "frontend/c/raise/address.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"

static bool fixed_step(const Op *gep, int64_t *bytes) {
  if (!gep || gep->code != OP_LLVM_GETELEMENTPTR || op_attr(gep, GW_VARIABLE))
    return false;
  const Type *type = op_type_attr(gep, FIELD_elem_type);
  int next_operand = 1;
  *bytes = 0;
  VEC_FOR_EACH (raw, op_attr(gep, FIELD_rawConstantIndices)->elements) {
    int64_t index = raw->integer;
    if (index == GEP_DYNAMIC && !match_int(op_operand(gep, next_operand++), &index))
      return false;
    if (raw_index == 0) {
      *bytes += index * llvm_size_of(type);
    } else if (is_llvm_aggregate(type)) {
      *bytes += llvm_member_offset(type, index);
      type = llvm_member_type(type, index);
    } else {
      return false;
    }
  }
  return true;
}

bool is_fixed_step(const Op *op) {
  int64_t bytes;
  return fixed_step(op, &bytes);
}

Address split_address(Value *pointer) {
  Address address = {pointer, 0};
  for (int64_t bytes; fixed_step(address.base->op, &bytes);)
    address = (Address){op_operand(address.base->op, 0), address.offset + bytes};
  return address;
}

bool same_address(Value *a, Value *b) {
  Address first = split_address(a), second = split_address(b);
  return first.offset == second.offset && same_value(first.base, second.base);
}

bool same_value(Value *a, Value *b) {
  if (a == b)
    return true;
  if (!a->op || !b->op || a->op->name != b->op->name || a->type != b->type ||
      a->op->operands.count != b->op->operands.count)
    return false;
  if (a->op->code == OP_LLVM_LOAD)
    return same_address(op_operand(a->op, 0), op_operand(b->op, 0));
  if (!op_has_trait(a->op, PURE) || acc_is_op(a->op))
    return false;
  VEC_FOR_EACH (attr, a->op->attrs)
    if (op_attr(b->op, attr.name) != attr.value)
      return false;
  for (int i = 0; i < a->op->operands.count; i++)
    if (!same_value(op_operand(a->op, i), op_operand(b->op, i)))
      return false;
  return true;
}
