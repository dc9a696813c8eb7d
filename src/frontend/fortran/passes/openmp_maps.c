// The items of a target construct that Flang maps wrongly: optional arguments, arrays of assumed
// size, and descriptors of data that is on the device already.
#include "dialect/omp/omp.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"

static void make_by_copy(Op *map, Value *variable) {
  op_set_group(map, FIELD_var_ptr, VALUES(variable));
  op_set_group(map, FIELD_bounds, NO_VALUES);
  op_set_attr(map, FIELD_var_type, attr_type(fir_unwrap(variable->type)));
  op_set_attr(map, FIELD_map_type, enum_attr(&omp_map_flags, OMP_MAP_IMPLICIT));
  op_set_attr(map, FIELD_map_capture_type, enum_attr(&omp_captures, OMP_BY_COPY));
  op_result(map, 0)->type = variable->type;
}

static Value *stored(Builder *b, Value *value) {
  Value *variable = fir_temporary(b, value->type);
  fir_store(b, value, variable);
  return variable;
}

static Value *load_at_start(Op *target, Value *variable) {
  Builder b = builder_at_start(op_body(target, 0), target->loc);
  return fir_load(&b, variable);
}

// Returns the value as the region has it.
static Value *pass_value(Op *target, Value *value) {
  Builder b = builder_before(target);
  Value *variable = stored(&b, value);
  Op *map = build(&b, OP_OMP_MAP_INFO, NO_VALUES, TYPES(variable->type));
  make_by_copy(map, variable);
  return load_at_start(target, omp_add_clause_operand(target, "map_vars", op_result(map, 0)));
}

// ---- Optional arguments

// Flang puts a descriptor in a variable to map it, if the argument is present.
static Op *store_of_descriptor(const Value *variable) {
  FOR_EACH_USE (use, variable)
    if (made_by(variable, "fir.alloca") && is_op(use->user, "fir.store") && use_index(use) == 1 &&
        fir_referenced_box(fir_type_of(variable)) && is_op(op_parent(use->user), "fir.if"))
      return use->user;
  return NULL;
}

static bool is_optional(const Value *value) {
  const Op *declare = place_of(value).declare;
  return declare && fir_declares(declare, "optional");
}

// Zeros read as the descriptor of nothing.
static void clear_descriptor(Op *store) {
  Builder b = builder_before(op_parent(store));
  Value *variable = op_operand(store, 1);
  llvm_store(&b, llvm_zero(&b, fir_type_of(variable)->target->llvm),
             fir_convert(&b, variable, PTR));
}

static Value *test_presence(Builder *b, const Value *argument) {
  return fir_build(b, "fir.is_present", VALUES(op_result(place_of(argument).declare, 0)), I1);
}

// For a variable that is copied whether or not it is there.
static Value *or_zeros(Builder b, Value *variable) {
  const FirType *type = fir_type_of(variable);
  if (type->kind != FIR_REFERENCE || !type->target->llvm)
    return variable;
  Value *zeros = fir_temporary(&b, fir_unwrap(variable->type));
  llvm_store(&b, llvm_zero(&b, type->target->llvm), fir_convert(&b, zeros, PTR));
  return fir_build(&b, "arith.select", VALUES(test_presence(&b, variable), variable, zeros),
                   variable->type);
}

static void tell_presence(Value *inside, Value *is_present) {
  FOR_EACH_USE (use, inside) {
    Op *user = use->user;
    Builder b = builder_before(user);
    if (is_op(user, "fir.is_present")) {
      op_replace(user, VALUES(is_present));
    } else if (is_op(user, "fir.call") && !fir_calls_runtime(user)) {
      Value *absent = fir_build(&b, "fir.absent", NO_VALUES, inside->type);
      use_set(use, fir_build(&b, "arith.select", VALUES(is_present, inside, absent), inside->type));
    } else if (is_op(user, "fir.declare") && use_index(use) == 0) {
      tell_presence(op_result(user, 0), is_present);
    }
  }
}

static void pass_presence(Op *target, const Value *argument, Value *inside) {
  if (!inside->uses)
    return;
  Builder b = builder_before(target);
  Value *flag = pass_value(target, fir_convert(&b, test_presence(&b, argument), I32));
  b = builder_after_value(flag);
  tell_presence(inside, llvm_icmp(&b, NE, flag, llvm_i32(&b, 0)));
}

static void pass_optional(Op *target, Op *map, Value *inside) {
  Value *variable = op_value(map, FIELD_var_ptr);
  const Op *store = store_of_descriptor(variable);
  Value *argument = store ? op_operand(store, 0) : variable;
  if (!is_optional(argument) || op_value(map, FIELD_var_ptr_ptr))
    return;
  if (!store &&
      enum_value(&omp_captures, op_attr(map, FIELD_map_capture_type), OMP_BY_REF) == OMP_BY_COPY)
    op_set_group(map, FIELD_var_ptr, VALUES(or_zeros(builder_before(map), variable)));
  pass_presence(target, argument, inside);
}

static void pass_optional_privates(Op *target) {
  Values variables = op_group(target, FIELD_private_vars);
  VEC_FOR_EACH (variable, variables) {
    if (!is_optional(variable))
      continue;
    pass_presence(target, variable, omp_clause_args(target, "private_vars").items[variable_index]);
    variables.items[variable_index] = or_zeros(builder_before(target), variable);
  }
  op_set_group(target, FIELD_private_vars, variables);
}

// ---- Arrays whose size the loops must tell

static bool is_unsized(const Value *inside, const Op *target) {
  const Op *declare = value_has_one_use(inside) ? inside->uses->user : NULL;
  return is_op(declare, "fir.declare") && lacks_true_size(op_result(declare, 0), target);
}

// It is then like a pointer in C.
static void pass_address(Op *target, Op *map, Value *inside) {
  Builder b = builder_before(map);
  const Type *type = inside->type;
  Value *address = fir_convert(&b, op_value(map, FIELD_var_ptr), fir_wrap("llvm_ptr", I8));
  make_by_copy(map, stored(&b, address));
  Use *use = inside->uses;
  inside->type = op_result(map, 0)->type;
  b = builder_before(use->user);
  use_set(use, fir_convert(&b, load_at_start(target, inside), type));
}

static bool is_implicit_dummy(const Op *map) {
  const Op *declare = made_by(op_value(map, FIELD_var_ptr), "fir.declare");
  return omp_map_flags_of(map) & OMP_MAP_IMPLICIT && declare && !op_operand(declare, 0)->op;
}

static Value *device_of(Builder *b, const Op *target) {
  Value *number = op_value(target, FIELD_device);
  return number ? fir_convert(b, number, I32)
                : fir_call(b, "omp_get_default_device", I32, NO_VALUES);
}

static void check_size_one(Op *target, Op *map, const Value *inside) {
  const Op *declare = value_has_one_use(inside) ? inside->uses->user : NULL;
  if (!is_op(declare, "fir.declare"))
    return;
  Ops elements = elements_past_size_one(op_result(declare, 0), target);
  if (!elements.count)
    return;
  Builder b = builder_before(target);
  Value *array = op_result(op_value(map, FIELD_var_ptr)->op, 0);
  check_subscripts(elements,
                   pass_value(target, address_if_cut_short(&b, array, device_of(&b, target))));
}

// ---- has_device_addr

// Like any other descriptor, it gets its data as a member.
static void describe_device_data(Op *map) {
  Value *variable = op_value(map, FIELD_var_ptr);
  if (!fir_referenced_box(fir_type_of(variable)) || op_value(map, FIELD_members))
    return;
  Builder b = builder_before(map);
  const Type *type = fir_wrap("llvm_ptr", I8);
  Op *data = build(&b, OP_OMP_MAP_INFO, NO_VALUES, TYPES(type));
  op_set_group(data, FIELD_var_ptr, VALUES(variable));
  b = builder_before(data);
  op_set_group(data, FIELD_var_ptr_ptr, VALUES(fir_convert(&b, variable, fir_wrap("ref", type))));
  op_set_attr(data, FIELD_var_type, attr_type(I8));
  op_set_attr(data, FIELD_map_type, op_attr(map, FIELD_map_type));
  op_set_attr(data, FIELD_map_capture_type, enum_attr(&omp_captures, OMP_BY_REF));
  op_set_attr(map, FIELD_map_capture_type, op_attr(data, FIELD_map_capture_type));
  op_set_group(map, FIELD_members, data->results);
  op_set_attr(map, FIELD_members_index, attr_array(ATTRS(attr_array(ATTRS(attr_int(I64, 0))))));
}

// Flang's last stage would move a deferred construct's private copies to the heap, by functions
// whose names collide.
static void hide_nowait(Op *target) {
  op_set_attr(target, HIDDEN_NOWAIT, op_attr(target, FIELD_nowait));
  op_set_attr(target, FIELD_nowait, NULL);
}

static void mend_target(Op *target) {
  hide_nowait(target);
  Values maps = op_group(target, FIELD_map_vars),
         addresses = op_group(target, FIELD_has_device_addr_vars);
  VEC_FOR_EACH (address, addresses)
    describe_device_data(address->op);
  VEC_FOR_EACH (map, maps) {
    Value *inside = omp_clause_args(target, "map_vars").items[map_index];
    if (is_implicit_dummy(map->op) && is_unsized(inside, target)) {
      pass_address(target, map->op, inside);
      continue;
    }
    if (is_implicit_dummy(map->op))
      check_size_one(target, map->op, inside);
    pass_optional(target, map->op, inside);
  }
  pass_optional_privates(target);
}

void mend_openmp_maps(Op *module) {
  Map seen = {0};
  Ops maps = ops_with_code(module, OP_OMP_MAP_INFO), targets = ops_with_code(module, OP_OMP_TARGET);
  VEC_FOR_EACH (map, maps) {
    Value *variable = op_value(map, FIELD_var_ptr);
    if (!set_add(&seen, variable) || !store_of_descriptor(variable))
      continue;
    FOR_EACH_USE (use, variable)
      if (is_op(use->user, "fir.store") && is_optional(op_operand(use->user, 0)) &&
          is_op(op_parent(use->user), "fir.if"))
        clear_descriptor(use->user);
  }
  VEC_FOR_EACH (target, targets)
    mend_target(target);
  // Flang takes the routines of its own library for the user's, which some file would define.
  FOR_EACH_OP (function, op_body(module, 0))
    if (op_attr(function, FIELD_fir_runtime))
      op_set_attr(function, OMP_DECLARE_TARGET, NULL);
}
