// Removes the acc ops once launch ops stand for them.
#include "passes/launch/constructors.h"
#include "passes/launch/describe.h"

#include "dialect/launch/marks.h"

static void inline_body(Op *op) {
  Block *body = op_body(op, 0);
  Op *last = body ? body->last : NULL;
  if (last && (body->next || (op_has_trait(last, TERMINATOR) && last->code != OP_ACC_TERMINATOR))) {
    Builder b = builder_before(op);
    move_acc_body(op, op_region(build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES), 0),
                  OP_SCF_YIELD);
  } else if (last) {
    ops_move(body->first, last->code == OP_ACC_TERMINATOR ? last : NULL, op->block, op);
  }
}

static int priority_of(const Op *constructor) {
  return op_attr(constructor, GW_INITIAL) == attr_string(INITIAL_CONSTRUCTED)
             ? UINT16_MAX
             : GW_REGISTER_PRIORITY + 1;
}

// False if the op should not have come this far.
static bool keep_contents(Op *op) {
  switch (op->code) {
  case OP_ACC_KERNEL_ENVIRONMENT:
  case OP_ACC_DATA:
  case OP_ACC_DECLARE:
  case OP_ACC_HOST_DATA:
    inline_body(op);
    return true;
  case OP_ACC_GLOBAL_CTOR:
    convert_constructor(op, priority_of(op));
    return true;
  case OP_ACC_BOUNDS:
  case OP_ACC_DECLARE_ENTER:
  case OP_ACC_DECLARE_EXIT:
  case OP_ACC_ENTER_DATA:
  case OP_ACC_EXIT_DATA:
  case OP_ACC_GLOBAL_DTOR:
  case OP_ACC_INIT:
  case OP_ACC_ROUTINE:
  case OP_ACC_SET:
  case OP_ACC_SHUTDOWN:
  case OP_ACC_UPDATE:
  case OP_ACC_WAIT:
    return true;
  case OP_ACC_PAR_WIDTH:
    return !op_result(op, 0)->uses;
  default:
    if (acc_is_data_entry(op))
      value_replace(op_result(op, 0), acc_var(op));
    return acc_is_data_entry(op) || acc_is_data_exit(op) || acc_is_recipe(op);
  }
}

static bool is_in_recipe(const Op *op) {
  while (op && !acc_is_recipe(op))
    op = op_parent(op);
  return op;
}

void remove_acc_ops(Op *root) {
  Ops ops = ops_postorder(root);
  VEC_FOR_EACH (op, ops) {
    op_set_attr(op, ACC_DECLARE_ATTR, NULL);
    op_set_attr(op, ACC_ROUTINE_INFO_ATTR, NULL);
    op_set_attr(op, ACC_SPECIALIZED_ROUTINE_ATTR, NULL);
    if (!acc_is_op(op) || op_has_trait(op, TERMINATOR) || is_in_recipe(op_parent(op)))
      continue;
    if (keep_contents(op))
      op_erase(op);
    else
      diag_error(op->loc, "'%s' must be lowered before the runtime calls", op->name);
  }
}
