// Checks the acc ops that compute lowering and later passes make. The messages are upstream's.
#include "dialect/acc/hooks.h"
#include "dialect/llvm/build.h"
#include "dialect/pointer_like.h"

bool acc_verify_kernel_environment(const Op *op) {
  if (op_attr(op, FIELD_asyncOnly) && op_value(op, FIELD_asyncOperand))
    return plain_error(op, "async-only cannot appear with async operand");
  if (op_attr(op, FIELD_waitOnly) &&
      (op_value(op, FIELD_waitOperands) || op_value(op, FIELD_waitDevnum)))
    return plain_error(op, "wait-only cannot appear with wait operands or devnum");
  return true;
}

bool acc_verify_compute_region(const Op *op) {
  Values widths = op_group(op, FIELD_launchArgs);
  VEC_FOR_EACH (width, widths)
    if (!defined_by(width, OP_ACC_PAR_WIDTH))
      return op_error(op, "launch arguments must be results of acc.par_width operations");
  const Block *body = op_body(op, 0);
  int expected = widths.count + op_group_span(op, FIELD_inputArgs).count;
  if (body->args.count != expected)
    return op_error(op, "expected %d block arguments (launch + input), got %d", expected,
                    body->args.count);
  for (int i = 0; i < expected; i++)
    if (block_arg(body, i)->type != op_operand(op, i)->type)
      return op_error(op, "block argument #%d must have the type of its operand", i);
  return true;
}

bool acc_verify_predicate_region(const Op *op) {
  if (!op_body(op, 0))
    return op_error(op, "region needs to have at least one block");
  if (op_body(op, 0)->args.count)
    return op_error(op, "region cannot have any arguments");
  return op_enclosing(op, OP_ACC_COMPUTE_REGION) ||
         op_error(op, "must be nested within an acc.compute_region operation");
}

bool acc_verify_shared_memory(const Op *op) {
  static const char *const sizes[] = {"num_copies", "static_upper_bound_bytes"};
  static const char *const pair[] = {"dynamic_shared_memory_scaling_bytes",
                                     "dynamic_shared_memory_fixed_bytes"};
  for (int i = 0; i < COUNT_OF(sizes); i++)
    if (op_int_attr(op, sizes[i], 0) <= 0)
      return op_error(op, "%s must be positive", sizes[i]);
  if (!op_attr(op, pair[0]) != !op_attr(op, pair[1]))
    return op_error(op, "%s and %s must both be present or both be absent", pair[0], pair[1]);
  for (int i = 0; i < COUNT_OF(pair); i++)
    if (op_int_attr(op, pair[i], 0) < 0)
      return op_error(op, "%s must be non-negative", pair[i]);
  static const char workgroup[] = "#gpu.address_space<workgroup>";
  return op_result(op, 0)->type->memory_space == attr_opaque(workgroup) ||
         op_error(op, "result memref must use %s", workgroup);
}

static bool verify_init_yield(const Op *op, const Op *yield) {
  if (yield->operands.count != 1)
    return op_error(op, "region must yield exactly one value (private storage)");
  return op_operand(yield, 0)->type == op_operand(op, 0)->type ||
         op_error(op, "yielded value type must match var type");
}

bool acc_verify_reduction_region(const Op *op) {
  bool is_init = op->code == OP_ACC_REDUCTION_INIT;
  if (is_init && op_result(op, 0)->type != op_operand(op, 0)->type)
    return op_error(op, "failed to verify that all of {var, result} have same type");
  FOR_EACH_BLOCK (block, op_region(op, 0)) {
    const Op *end = block->last;
    if (!end || end->successors.count)
      continue;
    if (is_init && end->code == OP_ACC_YIELD && !verify_init_yield(op, end))
      return false;
    if (!is_init && (end->code != OP_ACC_YIELD || end->operands.count))
      return op_error(op, "region must be terminated by acc.yield with no operands");
  }
  return true;
}

bool acc_verify_accumulate(const Op *op) {
  if (op->code == OP_ACC_REDUCTION_ACCUMULATE) {
    const Type *pointee = pointee_type(op_value(op, FIELD_memref)->type);
    if (!pointee)
      return op_error(op, "pointer-like destination must have an element type");
    if (pointee != op_value(op, FIELD_value)->type)
      return op_error(op, "pointer-like element type must match value type");
  }
  return acc_par_dims_of(op_attr(op, FIELD_par_dims)) ||
         op_error(op, "par_dims must specify at least one parallel dimension");
}

bool acc_verify_map_info(const Op *op) {
  if (acc_has_own_var_type(op))
    return op_error(op, "varType must capture the element type of var");
  int64_t kind = enum_value(&acc_desc_kinds, op_attr(op, FIELD_descKind), ACC_DESC_NONE), bytes = 0;
  if (op_value(op, FIELD_desc) && kind == ACC_DESC_NONE)
    return op_error(op, "desc requires a descKind other than none");
  if (op_value(op, FIELD_bounds) && !(kind & ACC_DESC_OPENACC))
    return op_error(op, "bounds require descKind openacc");
  const Value *size = op_value(op, FIELD_size);
  return !size || !match_int(size, &bytes) || bytes >= -1 ||
         op_error(op, "size must be -1, 0, or a positive byte count");
}
