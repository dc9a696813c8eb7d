// Flang's omp_lib binds the device routines to libomp, which knows no devices.
#include "frontend/fortran/openmp/steps.h"

#include "gangway/abi/openmp.h"

static bool is_device_routine(const char *name) {
  static const char *const names[] = {GW_OMP_DEVICE_ROUTINES, "omp_is_initial_device"};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (equals(name, names[i]))
      return true;
  return false;
}

void redirect_device_routines(Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    const char *key = op->code == OP_LLVM_FUNC   ? FIELD_sym_name
                      : op->code == OP_LLVM_CALL ? FIELD_callee
                                                 : FIELD_global_name;
    const Attr *name = op_attr(op, key);
    if (!name || !is_device_routine(name->text))
      continue;
    const char *ours = format("__gw_%s", name->text);
    op_set_attr(op, key, op->code == OP_LLVM_FUNC ? attr_string(ours) : attr_symbol(ours));
  }
}
