// acc-bind-routine. A call in device code goes to the name that `bind` gives its callee, and from
// there to the target's own version if acc-routine-lowering made one.
#include "passes/acc/routines.h"

#include "passes/acc/targets.h"

const char *device_version_name(const char *name, const char *target) {
  return intern(format("%s.%s", name, target));
}

const char *bound_name(const Op *routine, const char *target, AccDeviceType device) {
  if (!target) {
    const AccEntry *entry = acc_entry_or_default(routine, ACC_CLAUSE_BIND, device);
    return entry ? entry->constant->text : NULL;
  }
  AccEntries entries = entries_for_target(routine, ACC_CLAUSE_BIND, target);
  if (!entries.count)
    return NULL;
  // The default `bind` is for devices other than the host, unless the host has no other version.
  const AccEntry *plain = acc_find_entry(routine, ACC_CLAUSE_BIND, ACC_DEVICE_NONE);
  if (equals(target, "cpu") && plain && plain->constant == entries.items[0].constant &&
      !op_attr(routine, FIELD_nohost))
    return NULL;
  return entries.items[0].constant->text;
}

static void declare_like(Builder b, const Op *function, const char *name) {
  b.loc.full = NULL;
  Op *declaration = build(&b, function->code, NO_VALUES, NO_TYPES);
  static const char *const kept[] = {"function_type", "arg_attrs", "res_attrs", "CConv"};
  for (int i = 0; i < COUNT_OF(kept); i++)
    op_set_attr(declaration, kept[i], op_attr(function, kept[i]));
  op_set_attr(declaration, FIELD_sym_name, attr_string(name));
  if (function->code == OP_FUNC_FUNC)
    op_set_attr(declaration, FIELD_sym_visibility, attr_string("private"));
}

static void redirect(Op *call, const Map *routines, AccDeviceType device) {
  Op *callee = callee_of(call), *module = module_of(call);
  if (!callee)
    return;
  if (callee->code != OP_LLVM_FUNC && acc_routines_of(callee).count > 1) {
    diag_error(call->loc, "not yet implemented: multiple `acc routine`s");
    return;
  }
  const char *target = target_of(call), *name = op_text_attr(callee, FIELD_sym_name);
  const Op *routine = map_get(routines, callee);
  if (routine && bound_name(routine, target, device)) {
    name = bound_name(routine, target, device);
    const Op *bound = symbol_lookup(module, name);
    if (!bound)
      declare_like(builder_after(callee), callee, name);
    else if (op_attr(bound, FIELD_function_type) != op_attr(callee, FIELD_function_type))
      diag_error(call->loc, "'%s' is bound to '%s', which has another type",
                 op_text_attr(callee, FIELD_sym_name), name);
  }
  const Op *version = target ? symbol_lookup(module, device_version_name(name, target)) : NULL;
  if (version)
    name = device_version_name(name, target);
  if (version && acc_specialized_of(version).level != ACC_LEVEL_SEQ)
    pass_addresses_only(call);
  op_set_attr(call, FIELD_callee, attr_symbol(name));
}

void pass_acc_bind_routine(Op *root, const PassOptions *options) {
  AccDeviceType device = device_type_option(options);
  Map routines = routines_by_function(module_of(root));
  Ops calls = ops_where(root, is_direct_call);
  VEC_FOR_EACH (call, calls)
    if (is_device_code(call))
      redirect(call, &routines, device);
}

void pass_acc_materialize_routine_bind_targets(Op *root, const PassOptions *options) {
  (void)options;
  Map routines = routines_by_function(module_of(root));
  Ops calls = ops_where(root, is_direct_call);
  VEC_FOR_EACH (call, calls) {
    Op *callee = is_device_code(call) ? callee_of(call) : NULL;
    const Op *routine = callee ? map_get(&routines, callee) : NULL;
    AccEntries binds = routine ? acc_entries(routine, ACC_CLAUSE_BIND) : (AccEntries){0};
    VEC_FOR_EACH (bind, binds)
      if (!symbol_lookup(module_of(call), bind.constant->text))
        declare_like(builder_at_end(callee->block, callee->loc), callee, bind.constant->text);
  }
}
