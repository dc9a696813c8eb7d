// acc-declare-gpu-module-insertion and acc-routine-to-gpu-func, which fill upstream's GPU module.
#include "passes/acc/remarks.h"
#include "passes/acc/routines.h"
#include "passes/acc/targets.h"

#define GPU_MODULE_NAME "acc_gpu_module"

static Op *gpu_module_in(Op *module) {
  Op *found = symbol_lookup(module, GPU_MODULE_NAME);
  if (found && found->code == OP_GPU_MODULE)
    return found;
  Builder b = builder_at_end(op_body(module, 0), module->loc);
  Op *made = build(&b, OP_GPU_MODULE, NO_VALUES, NO_TYPES);
  op_set_attr(made, FIELD_sym_name, attr_string(symbol_unique_name(module, GPU_MODULE_NAME)));
  region_add_block(op_region(made, 0));
  op_set_attr(module, FIELD_gpu_container_module, attr_unit());
  return made;
}

static Op *add_copy(Op *gpu_module, const Op *op) {
  Builder b = builder_at_end(op_body(gpu_module, 0), op->loc);
  return build_clone(&b, op, &(Map){0});
}

// ---- Globals

static bool is_same_definition(const Op *a, const Op *b) {
  if (a->name != b->name || a->attrs.count != b->attrs.count)
    return false;
  VEC_FOR_EACH (attr, a->attrs)
    if (op_attr(b, attr.name) != attr.value)
      return false;
  Ops in_a = ops_preorder(a), in_b = ops_preorder(b);
  VEC_FOR_EACH (op, in_a)
    if (in_a.count != in_b.count || !is_same_definition(op, in_b.items[op_index]))
      return false;
  return in_a.count == in_b.count;
}

void pass_acc_declare_gpu_module_insertion(Op *root, const PassOptions *options) {
  (void)options;
  Op *module = module_of(root), *gpu_module = NULL;
  FOR_EACH_OP (global, op_body(module, 0)) {
    const char *name = op_text_attr(global, FIELD_sym_name);
    if (!name || !op_attr(global, ACC_DECLARE_ATTR))
      continue;
    if (!gpu_module)
      gpu_module = gpu_module_in(module);
    const Op *existing = symbol_lookup(gpu_module, name);
    if (!existing)
      add_copy(gpu_module, global);
    else if (!is_same_definition(existing, global))
      diag_error(global->loc, "not yet implemented: duplicate global symbol '%s' in gpu module",
                 name);
  }
}

// ---- Routines

static void rename_references(const Op *module, const Map *new_names) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops)
    VEC_FOR_EACH (attr, op->attrs)
      if (map_get(new_names, attr.value))
        op_set_attr(op, attr.name, map_get(new_names, attr.value));
}

// A routine's device version takes back the name of the function that it was made from.
static void add_gpu_function(Op *gpu_module, const Op *function, Map *new_names) {
  const char *name = op_text_attr(function, FIELD_sym_name);
  AccSpecialized specialized = acc_specialized_of(function);
  Builder b = builder_at_end(op_body(gpu_module, 0), function->loc);
  Op *copy = build(&b, OP_GPU_FUNC, NO_VALUES, NO_TYPES);
  op_set_attr(copy, FIELD_sym_name, attr_string(specialized.routine ? specialized.function : name));
  op_set_attr(copy, FIELD_function_type, op_attr(function, FIELD_function_type));
  op_set_attr(copy, ACC_SPECIALIZED_ROUTINE_ATTR, op_attr(function, ACC_SPECIALIZED_ROUTINE_ATTR));
  region_clone(op_region(function, 0), op_region(copy, 0), &(Map){0});
  Ops exits = ops_with_code(copy, OP_FUNC_RETURN);
  VEC_FOR_EACH (exit, exits) {
    b = builder_before(exit);
    build(&b, OP_GPU_RETURN, op_operands(exit), NO_TYPES);
    op_erase(exit);
  }
  if (specialized.routine)
    map_put(new_names, attr_symbol(name), (void *)attr_symbol(specialized.function));
}

static void add_function(Op *gpu_module, const Op *function, Map *new_names) {
  if (symbol_lookup(gpu_module, op_text_attr(function, FIELD_sym_name)))
    return;
  if (op_body(function, 0))
    add_gpu_function(gpu_module, function, new_names);
  else
    add_copy(gpu_module, function);
}

// Routines get there by themselves. Of other functions, the device has only LLVM's intrinsics.
static void add_callees(Op *gpu_module, const Op *function) {
  Ops calls = ops_where(function, is_direct_call);
  VEC_FOR_EACH (call, calls) {
    const Op *callee = callee_of(call);
    const char *name = op_text_attr(call, FIELD_callee);
    if (!callee || callee->code != OP_FUNC_FUNC || symbol_lookup(gpu_module, name) ||
        acc_routines_of(callee).count || acc_specialized_of(callee).routine)
      continue;
    if (!op_body(callee, 0) && starts_with(name, "llvm."))
      add_copy(gpu_module, callee);
    else
      diag_error(call->loc, "not yet implemented: Unsupported call in acc routine");
  }
}

static void report_routine(const Op *routine, const Op *function, AccDeviceType device) {
  bool is_parallel = acc_entry_or_default(routine, ACC_CLAUSE_GANG, device) ||
                     acc_entry_or_default(routine, ACC_CLAUSE_WORKER, device) ||
                     acc_entry_or_default(routine, ACC_CLAUSE_VECTOR, device);
  emit_remark(function ? function : routine, "acc-routine-to-gpu-func",
              format("Generating%s acc routine%s",
                     op_attr(routine, FIELD_implicit) ? " implicit" : "",
                     is_parallel ? "" : " seq"));
}

void pass_acc_routine_to_gpu_func(Op *root, const PassOptions *options) {
  AccDeviceType device = device_type_option(options);
  Op *module = module_of(root);
  Ops routines = ops_with_code(module, OP_ACC_ROUTINE), spent = {0};
  Map new_names = {0};
  Op *gpu_module = routines.count ? gpu_module_in(module) : NULL;
  VEC_FOR_EACH (routine, routines) {
    if (bound_name(routine, NULL, device)) {
      vec_push(&spent, routine);
      continue;
    }
    Op *function = symbol_lookup(module, op_text_attr(routine, FIELD_func_name));
    report_routine(routine, function, device);
    if (!function || function->code != OP_FUNC_FUNC)
      continue;
    add_callees(gpu_module, function);
    add_function(gpu_module, function, &new_names);
    if (op_attr(routine, FIELD_nohost) || acc_specialized_of(function).routine)
      vec_push(&spent, function);
  }
  rename_references(module, &new_names);
  VEC_FOR_EACH (op, spent)
    if (op->block)
      op_erase(op);
}
