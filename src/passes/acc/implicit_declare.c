// acc-implicit-declare. The address of a global that can change is taken outside the compute
// construct, where acc-implicit-data maps it. Any other memref global that device code uses is
// declared `copyin`. The linker finds the LLVM globals that device code uses.
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

static bool runs_on_device(const Op *op) {
  for (const Op *parent = op_parent(op); parent; parent = op_parent(parent))
    if (acc_is_recipe(parent) || op_attr(parent, ACC_ROUTINE_INFO_ATTR))
      return true;
  return is_device_code(op);
}

void pass_acc_implicit_declare(Op *root, const PassOptions *options) {
  (void)options;
  Ops addresses = ops_where(root, takes_address);
  VEC_FOR_EACH (address, addresses) {
    Op *global = addressed_symbol(address), *construct = acc_enclosing_compute(address);
    if (!global)
      continue;
    if (construct && !has_device_address(global))
      op_move_before(address, construct);
    else if (global->code == OP_MEMREF_GLOBAL && !acc_declared_clause(global) &&
             runs_on_device(address))
      op_set_attr(global, ACC_DECLARE_ATTR, acc_declare_attr(ACC_DATA_COPYIN, false));
  }
}
