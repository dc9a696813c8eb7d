// acc-routine-lowering. A routine's device version is a clone whose body is one compute region.
//
// After gw-split-targets, device code calls most functions as they are, and only two kinds get a
// version for each target, NAME.gpu and NAME.cpu: routines above seq, which other files may call,
// and functions whose code depends on the target through `bind` or acc.on_device.
#include "passes/acc/routines.h"

#include "dialect/llvm/build.h"
#include "ir/parse.h"
#include "passes/acc/compute_region.h"
#include "passes/acc/targets.h"
#include "passes/debug/scopes.h"

#define BY_VALUE "llvm.byval"

static const AccParDim dims[] = {
    [ACC_LEVEL_SEQ] = ACC_DIM_SEQUENTIAL,    [ACC_LEVEL_GANG_DIM1] = ACC_DIM_BLOCK_X,
    [ACC_LEVEL_GANG_DIM2] = ACC_DIM_BLOCK_Y, [ACC_LEVEL_GANG_DIM3] = ACC_DIM_BLOCK_Z,
    [ACC_LEVEL_WORKER] = ACC_DIM_THREAD_Y,   [ACC_LEVEL_VECTOR] = ACC_DIM_THREAD_X,
};

static const AccEntry *level_entry(const Op *routine, AccClause clause, const char *target,
                                   AccDeviceType device) {
  if (!target)
    return acc_entry_or_default(routine, clause, device);
  AccEntries entries = entries_for_target(routine, clause, target);
  return entries.count ? entries.items : NULL;
}

static AccParLevel level_of(const Op *routine, const char *target, AccDeviceType device) {
  const AccEntry *gang = level_entry(routine, ACC_CLAUSE_GANG, target, device);
  if (gang) {
    int64_t dim = gang->constant ? gang->constant->integer : 1;
    return dim == 3 ? ACC_LEVEL_GANG_DIM3 : dim == 2 ? ACC_LEVEL_GANG_DIM2 : ACC_LEVEL_GANG_DIM1;
  }
  return level_entry(routine, ACC_CLAUSE_WORKER, target, device)   ? ACC_LEVEL_WORKER
         : level_entry(routine, ACC_CLAUSE_VECTOR, target, device) ? ACC_LEVEL_VECTOR
                                                                   : ACC_LEVEL_SEQ;
}

static Types result_types(const Op *function) {
  const Type *type = op_type_attr(function, FIELD_function_type);
  if (function->code != OP_LLVM_FUNC)
    return function_results(type);
  return (Types){.items = type->types.items, .count = !is_llvm_void(type->types.items[0])};
}

static void wrap_body(Op *function, AccParLevel level) {
  Region *body = op_region(function, 0);
  Block *entry = block_create(), *old_entry = body->first;
  Builder b = builder_at_end(entry, function->loc);
  VEC_FOR_EACH (arg, old_entry->args)
    value_replace(arg, block_add_arg(entry, arg->type));
  Op *holder = op_create("scf.execute_region", function->loc);
  region_move_blocks(body, op_add_region(holder), NULL);
  block_insert(entry, body, NULL);
  Value *width = build_par_width(&b, dims[level], NULL);
  Op *region = build_compute_region(&b, VALUES(width), op_region(holder, 0), result_types(function),
                                    "acc.routine");
  op_set_attr(region, GW_TARGET, op_attr(function, GW_TARGET));
  build(&b, function->code == OP_LLVM_FUNC ? OP_LLVM_RETURN : OP_FUNC_RETURN, region->results,
        NO_TYPES);
}

static Op *clone_version(const Op *function, Op *routine, const char *name, AccParLevel level) {
  Op *version = op_clone(function, &(Map){0});
  op_set_attr(version, FIELD_sym_name, attr_string(name));
  op_set_attr(version, ACC_ROUTINE_INFO_ATTR, NULL);
  AccSpecialized specialized = {op_text_attr(routine, FIELD_sym_name), level,
                                op_text_attr(function, FIELD_sym_name)};
  op_set_attr(version, ACC_SPECIALIZED_ROUTINE_ATTR, acc_specialized_attr(specialized));
  op_move_after(version, routine);
  return version;
}

static void lower_as_upstream(Op *module, AccDeviceType device) {
  Ops routines = ops_with_code(module, OP_ACC_ROUTINE);
  VEC_FOR_EACH (routine, routines) {
    const Op *function = symbol_lookup(module, op_text_attr(routine, FIELD_func_name));
    if (!is_function(function) || !op_body(function, 0) || bound_name(routine, NULL, device) ||
        op_attr(function, ACC_SPECIALIZED_ROUTINE_ATTR))
      continue;
    const char *name = symbol_unique_name(module, op_text_attr(function, FIELD_sym_name));
    AccParLevel level = level_of(routine, NULL, device);
    // Each version goes to the end of the module, and its routine with it.
    op_insert(routine, op_body(module, 0), NULL);
    wrap_body(clone_version(function, routine, name, level), level);
    op_set_attr(routine, FIELD_func_name, attr_symbol(name));
  }
}

// The threads that call a routine together must share one copy of a struct that is passed by value.
// So they pass its address, and the routine makes the copy.
static void copy_value_arguments(Op *function) {
  const Attr *attrs = op_attr(function, FIELD_arg_attrs);
  Block *entry = op_body(function, 0);
  for (int i = 0; attrs && entry && i < attrs->elements.count; i++) {
    const Attr *type = dictionary_get(attrs->elements.items[i], BY_VALUE);
    if (!type)
      continue;
    Builder b = builder_at_start(entry, function->loc);
    Value *copy = llvm_alloca(&b, type->type, NULL);
    op_set_attr(copy->op, FIELD_alignment, dictionary_get(attrs->elements.items[i], "llvm.align"));
    value_replace(block_arg(entry, i), copy);
    llvm_memcpy(&b, copy, block_arg(entry, i), llvm_i64(&b, llvm_size_of(type->type)));
  }
  pass_addresses_only(function);
}

void pass_addresses_only(Op *op) {
  const Attr *old = op_attr(op, FIELD_arg_attrs);
  if (!old)
    return;
  Attrs attrs = {0};
  VEC_FOR_EACH (attr, old->elements)
    vec_push(&attrs,
             dictionary_get(attr, BY_VALUE) ? attr_get((Attr){.kind = ATTR_DICTIONARY}) : attr);
  op_set_attr(op, FIELD_arg_attrs, attr_array(attrs));
}

// The functions that hold acc.on_device or call a bound routine, and their callers.
static Map target_dependent(Ops functions, const Map *routines, const char *target) {
  Map dependent = {0}, callers = {0};
  Ops pending = {0};
  VEC_FOR_EACH (function, functions) {
    Ops ops = ops_preorder(function);
    VEC_FOR_EACH (op, ops) {
      const Op *callee = is_direct_call(op) ? callee_of(op) : NULL;
      const Op *routine = callee ? map_get(routines, callee) : NULL;
      if ((op->code == OP_ACC_ON_DEVICE || (routine && bound_name(routine, target, 0))) &&
          set_add(&dependent, function))
        vec_push(&pending, function);
      if (callee && !map_get(&callers, callee))
        map_put(&callers, callee, NEW(Ops));
      if (callee)
        vec_push((Ops *)map_get(&callers, callee), function);
    }
  }
  VEC_FOR_EACH (function, pending) {
    Ops users = map_get(&callers, function) ? *(Ops *)map_get(&callers, function) : (Ops){0};
    VEC_FOR_EACH (caller, users)
      if (set_add(&dependent, caller))
        vec_push(&pending, caller);
  }
  return dependent;
}

static void lower_for_target(Op *module, Ops functions, const Map *routines, const char *target) {
  Map dependent = target_dependent(functions, routines, target);
  VEC_FOR_EACH (function, functions) {
    Op *routine = map_get(routines, function);
    AccParLevel level = level_of(routine, target, 0);
    const char *name = device_version_name(op_text_attr(function, FIELD_sym_name), target);
    if ((level == ACC_LEVEL_SEQ && !set_has(&dependent, function)) ||
        bound_name(routine, target, 0) || symbol_lookup(module, name))
      continue;
    Op *version = clone_version(function, routine, name, level);
    op_set_attr(version, GW_TARGET, attr_string(target));
    op_set_attr(version, FIELD_comdat, NULL);
    drop_debug_scopes(version);
    if (level == ACC_LEVEL_SEQ) {
      op_set_attr(version, FIELD_linkage, attr_from_text("#llvm.linkage<internal>"));
      op_set_attr(version, FIELD_visibility_, NULL);
      continue;
    }
    copy_value_arguments(version);
    if (op_body(version, 0))
      wrap_body(version, level);
  }
}

void pass_acc_routine_lowering(Op *root, const PassOptions *options) {
  Op *module = module_of(root);
  Strings targets = built_targets(module);
  if (!targets.count) {
    lower_as_upstream(module, device_type_option(options));
    return;
  }
  Map routines = routines_by_function(module);
  Ops functions = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (map_get(&routines, op))
      vec_push(&functions, op);
  VEC_FOR_EACH (target, targets)
    lower_for_target(module, functions, &routines, target);
}
