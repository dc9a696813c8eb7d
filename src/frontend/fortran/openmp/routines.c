// Flang's omp_lib binds the device routines to libomp, which knows no devices.
#include "frontend/fortran/openmp/steps.h"

#include "gangway/abi/openmp.h"

// One that the program declares EXTERNAL has an underscore, and takes any arguments by reference.
static void add_redirection(Map *symbols, Op *module, const char *name) {
  const char *ours = intern(format("__gw_%s", name));
  const char *spellings[] = {name, format("%s_", name)};
  for (int i = 0; i < COUNT_OF(spellings); i++) {
    Op *function = symbol_lookup(module, spellings[i]);
    if (!function || op_body(function, 0) ||
        (i && op_type_attr(function, FIELD_function_type)->types.count > 1))
      continue;
    map_put(symbols, intern(spellings[i]), (void *)ours);
    if (symbol_lookup(module, ours))
      op_erase(function);
    else
      op_set_attr(function, FIELD_sym_name, attr_string(ours));
  }
}

void redirect_device_routines(Op *module) {
  static const char *const names[] = {GW_OMP_DEVICE_ROUTINES, "omp_is_initial_device"};
  Map symbols = {0};
  for (int i = 0; i < COUNT_OF(names); i++)
    add_redirection(&symbols, module, names[i]);
  Ops ops = symbols.count ? ops_preorder(module) : (Ops){0};
  VEC_FOR_EACH (op, ops) {
    const char *key = op->code == OP_LLVM_CALL ? FIELD_callee : FIELD_global_name;
    const char *ours = op_attr(op, key) ? map_get(&symbols, intern(op_attr(op, key)->text)) : NULL;
    if (ours)
      op_set_attr(op, key, attr_symbol(ours));
  }
}
