// acc-implicit-routine: section 2.15.1 of the standard. A function that a compute construct or a
// routine calls is a routine itself.
#include "passes/acc/routines.h"

#include "ir/verify.h"
#include "passes/acc/targets.h"

bool is_direct_call(const Op *op) {
  return (op->code == OP_LLVM_CALL || op->code == OP_LLVM_INVOKE || op->code == OP_FUNC_CALL) &&
         op_attr(op, FIELD_callee);
}

bool passes_pointer(const Use *use) {
  const Attr *all = op_attr(use->user, FIELD_arg_attrs);
  const Attr *own = all && is_direct_call(use->user) && use_index(use) < all->elements.count
                        ? all->elements.items[use_index(use)]
                        : NULL;
  return own && dictionary_get(own, "llvm.noundef") && !dictionary_get(own, "llvm.dereferenceable");
}

Op *callee_of(const Op *call) {
  Op *callee = symbol_resolve(call, op_attr(call, FIELD_callee));
  return is_function(callee) ? callee : NULL;
}

static Op *function_of(const Op *routine) {
  Op *function = symbol_resolve(routine, op_attr(routine, FIELD_func_name));
  return is_function(function) ? function : NULL;
}

Map routines_by_function(const Op *module) {
  Map routines = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_ACC_ROUTINE && function_of(op))
      map_put(&routines, function_of(op), op);
  return routines;
}

typedef struct {
  Op *module;
  Map routines;
  Ops pending; // routines whose calls are still to be followed
  int count;
} Routines;

static void add_routine(Routines *state, Op *function, Loc loc) {
  Builder b = builder_before(function);
  b.loc = (Loc){loc.file, loc.line, loc.column, NULL};
  const char *name;
  do
    name = intern(format("acc_routine_%d", state->count++));
  while (symbol_lookup(state->module, name));
  Op *routine = build(&b, OP_ACC_ROUTINE, NO_VALUES, NO_TYPES);
  op_set_attr(routine, FIELD_sym_name, attr_string(name));
  op_set_attr(routine, FIELD_func_name, attr_symbol(op_text_attr(function, FIELD_sym_name)));
  op_set_attr(routine, FIELD_implicit, attr_unit());
  acc_add_routine_info(function, name);
  map_put(&state->routines, function, routine);
  vec_push(&state->pending, routine);
}

static void follow_calls(Routines *state, const Op *code) {
  Ops calls = ops_where(code, is_direct_call);
  VEC_FOR_EACH (call, calls) {
    Op *callee = callee_of(call);
    if (callee && !map_get(&state->routines, callee) && !op_attr(callee, ACC_ROUTINE_INFO_ATTR) &&
        !op_attr(callee, ACC_SPECIALIZED_ROUTINE_ATTR) && callee->code != OP_GPU_FUNC)
      add_routine(state, callee, call->loc);
  }
}

void pass_acc_implicit_routine(Op *root, const PassOptions *options) {
  AccDeviceType device = device_type_option(options);
  Routines state = {.module = module_of(root),
                    .routines = routines_by_function(module_of(root)),
                    .pending = ops_with_code(root, OP_ACC_ROUTINE)};
  state.count = state.pending.count;
  Ops constructs = ops_where(root, acc_is_compute);
  VEC_FOR_EACH (construct, constructs)
    follow_calls(&state, construct);
  // A bound routine's own body never runs on the device.
  VEC_FOR_EACH (routine, state.pending)
    if (function_of(routine) &&
        (function_of(routine)->code == OP_LLVM_FUNC || !bound_name(routine, NULL, device)))
      follow_calls(&state, function_of(routine));
}
