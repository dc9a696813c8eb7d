// Checks and simplifies atomic ops. In both dialects operand 0 is the location `x`.
#include "dialect/atomic.h"

#include "dialect/pointer_like.h"
#include "ir/builder.h"
#include "ir/verify.h"

static bool is_read(const Op *op) {
  return op->code == OP_ACC_ATOMIC_READ || op->code == OP_OMP_ATOMIC_READ;
}

static bool is_write(const Op *op) {
  return op->code == OP_ACC_ATOMIC_WRITE || op->code == OP_OMP_ATOMIC_WRITE;
}

static bool is_update(const Op *op) {
  return op->code == OP_ACC_ATOMIC_UPDATE || op->code == OP_OMP_ATOMIC_UPDATE;
}

bool verify_atomic(const Op *op) {
  if (is_read(op))
    return op_operand(op, 0) != op_operand(op, 1) ||
           plain_error(op, "read and write must not be to the same location for atomic reads");
  const Type *pointee = pointee_type(op_operand(op, 0)->type);
  if (is_write(op))
    return !pointee || pointee == op_operand(op, 1)->type ||
           plain_error(op, "address must dereference to value type");
  const Block *body = op_body(op, 0);
  if (body->args.count != 1)
    return plain_error(op, "the region must accept exactly one argument");
  return !pointee || pointee == block_arg(body, 0)->type ||
         plain_error(op, "the type of the operand must be a pointer type whose element type is the "
                         "same as that of the region argument");
}

static bool verify_capture(const Op *op) {
  const Op *first = op_body(op, 0)->first, *second = first->next;
  if (!second || !second->next || second->next->next)
    return plain_error(op, "expected three operations in atomic.capture region (one terminator, "
                           "and two atomic ops)");
  if (!(is_update(first) && is_read(second)) &&
      !(is_read(first) && (is_update(second) || is_write(second))))
    return plain_error(first, "invalid sequence of operations in the capture region");
  if (op_operand(first, 0) == op_operand(second, 0))
    return true;
  if (is_update(first))
    return plain_error(first,
                       "updated variable in atomic.update must be captured in second operation");
  return plain_error(first, "captured variable in atomic.read must be updated in second operation");
}

bool verify_atomic_body(const Op *op) {
  if (!is_update(op))
    return verify_capture(op);
  const Block *body = op_body(op, 0);
  if (body->last->operands.count != 1)
    return plain_error(op, "only updated value must be returned");
  return op_operand(body->last, 0)->type == block_arg(body, 0)->type ||
         plain_error(op, "input and yielded value must have the same type");
}

bool simplify_atomic_update(Op *op) {
  const Block *body = op_body(op, 0);
  OpCode parent = op_parent(op)->code;
  // A capture must keep its two ops, in one of its three orders.
  if (body->first != body->last || parent == OP_ACC_ATOMIC_CAPTURE ||
      parent == OP_OMP_ATOMIC_CAPTURE)
    return false;
  Value *value = op_operand(body->last, 0);
  if (value != block_arg(body, 0)) {
    Builder b = builder_before(op);
    OpCode code = op->code == OP_ACC_ATOMIC_UPDATE ? OP_ACC_ATOMIC_WRITE : OP_OMP_ATOMIC_WRITE;
    Op *write = build(&b, code, VALUES(op_operand(op, 0), value), NO_TYPES);
    if (op->operands.count > 1)
      op_add_operand(write, op_operand(op, 1));
    op_set_attr(write, FIELD_hint, op_attr(op, FIELD_hint));
    op_set_attr(write, FIELD_memory_order, op_attr(op, FIELD_memory_order));
  }
  op_erase(op);
  return true;
}
