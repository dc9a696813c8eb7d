// acc-specialize-for-host. Outside compute constructs and device routines, loops run in order,
// atomics are plain accesses, and private variables are still private. With host fallback, the
// constructs and their data ops go as well.
#include "passes/acc/strip.h"

#include "passes/acc/arithmetic.h"
#include "passes/acc/atomics.h"
#include "passes/acc/loops.h"
#include "passes/acc/materialize.h"
#include "passes/acc/rewrite.h"

static bool is_private_clause(const Op *op) {
  return op->code == OP_ACC_PRIVATE || op->code == OP_ACC_FIRSTPRIVATE ||
         op->code == OP_ACC_REDUCTION || op->code == OP_ACC_CACHE;
}

void strip_directive(Op *op) {
  if (acc_is_data_entry(op)) {
    value_replace(op_result(op, 0), acc_var(op));
    erase_with_operands(op);
    return;
  }
  switch (op->code) {
  case OP_ACC_PARALLEL:
  case OP_ACC_SERIAL:
  case OP_ACC_KERNELS:
  case OP_ACC_DATA:
  case OP_ACC_HOST_DATA:
  case OP_ACC_DECLARE:
  case OP_ACC_KERNEL_ENVIRONMENT:
    inline_region(op_region(op, 0), NO_VALUES, op);
    erase_with_operands(op);
    return;
  case OP_ACC_DECLARE_ENTER:
    while (op_result(op, 0)->uses)
      op_erase(op_result(op, 0)->uses->user);
    op_erase(op);
    return;
  case OP_ACC_COPYOUT:
  case OP_ACC_DELETE:
  case OP_ACC_DETACH:
  case OP_ACC_UPDATE_HOST:
  case OP_ACC_ENTER_DATA:
  case OP_ACC_EXIT_DATA:
  case OP_ACC_UPDATE:
  case OP_ACC_DECLARE_EXIT:
  case OP_ACC_INIT:
  case OP_ACC_SHUTDOWN:
  case OP_ACC_SET:
  case OP_ACC_WAIT:
    erase_with_operands(op);
    return;
  default:
    return;
  }
}

// Each step sees what the one before it left: a loop needs its clauses' ops to make its copies.
static void specialize(Ops ops, bool strips_directives) {
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_ACC_LOOP || (strips_directives && acc_is_compute(op)))
      materialize_on_host(op);
  VEC_FOR_EACH (op, ops) {
    if (!op->block)
      continue;
    if (op->code == OP_ACC_LOOP)
      lower_host_loop(op);
    else if (is_atomic_construct(op))
      lower_atomic_plainly(op);
    else if (strips_directives)
      strip_directive(op);
  }
  VEC_FOR_EACH (op, ops)
    if (op->block && is_private_clause(op)) {
      bool serves_construct = false;
      FOR_EACH_USE (use, op_result(op, 0))
        serves_construct |= acc_is_compute(use->user);
      if (!serves_construct)
        strip_directive(op);
    }
}

void strip_for_host(Op *root) {
  specialize(ops_where(root, acc_is_op), true);
}

static bool is_in_host_function(const Op *op) {
  const Op *function = acc_is_op(op) ? enclosing_function(op) : NULL;
  return function && !op_attr(function, ACC_SPECIALIZED_ROUTINE_ATTR);
}

static bool is_orphan(const Op *op) {
  return is_in_host_function(op) && !is_device_code(op);
}

void pass_acc_specialize_for_host(Op *root, const PassOptions *options) {
  bool is_fallback = option_bool(options, "enable-host-fallback");
  specialize(ops_where(root, is_fallback ? is_in_host_function : is_orphan), is_fallback);
  merge_constants(root);
}
