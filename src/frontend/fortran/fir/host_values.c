// Repeats a construct's invariant computations on the host; see host_values.h.
#include "frontend/fortran/fir/host_values.h"

#include "dialect/acc/acc.h"
#include "dialect/omp/omp.h"
#include "frontend/fortran/fir/variable.h"

Invariants invariants_of(const Op *construct) {
  Invariants invariants = {.construct = construct, .accesses = accesses_in(construct)};
  Ops calls = ops_named(construct, "fir.call fir.dispatch");
  VEC_FOR_EACH (call, calls)
    invariants.has_impure_calls |= !fir_calls_pure(call) && !fir_calls_runtime(call);
  return invariants;
}

static bool is_named_by(const Op *directive, const Op *declare, bool as_private) {
  VEC_FOR_EACH (use, directive->operands) {
    const Op *clause = use.value->op;
    if (acc_is_data_entry(clause) && place_of(acc_var(clause)).declare == declare &&
        as_private == (clause->code == OP_ACC_PRIVATE || clause->code == OP_ACC_FIRSTPRIVATE))
      return true;
  }
  return false;
}

// An assignment does not: the host reallocates for it.
static bool changes_descriptor(Access access, Place place) {
  return access.is_descriptor && !is_op(access.op, "hlfir.assign") &&
         is_same_place(access.place, place);
}

static bool is_unchanged(const Invariants *invariants, const Value *address) {
  Place place = place_of(address);
  bool is_descriptor = fir_referenced_box(fir_type_of(address));
  if (!place.declare || op_is_inside(place.declare, invariants->construct) ||
      (!is_descriptor && invariants->has_impure_calls && global_of(place.declare)))
    return false;
  VEC_FOR_EACH (access, invariants->accesses)
    if (access.writes &&
        (is_descriptor ? changes_descriptor(access, place) : places_overlap(access.place, place)))
      return false;
  return true;
}

static bool is_whole_number(const FirType *type) {
  return (type->kind == FIR_INTEGER || type->kind == FIR_LOGICAL) && type->llvm->width <= 64;
}

bool is_known_on_host(const Invariants *invariants, const Value *value) {
  const Op *op = value->op;
  if (!value_is_inside(value, invariants->construct))
    return true;
  if (is_op(op, "fir.load")) {
    const FirType *type = fir_type_of(value);
    if ((type->kind != FIR_BOX && !is_whole_number(type)) ||
        !is_unchanged(invariants, op_operand(op, 0)))
      return false;
  } else if (!op || op->regions.count || !fir_only_computes(op) ||
             is_op(op, "fir.alloca llvm.load")) {
    return false;
  }
  VEC_FOR_EACH (use, op->operands)
    if (!is_known_on_host(invariants, use.value))
      return false;
  return true;
}

// ---- Whose value a scalar has

static bool is_firstprivate(const Op *construct, const Op *declare) {
  if (is_named_by(construct, declare, true))
    return true;
  const Op *global = global_of(declare);
  if (construct->code == OP_ACC_KERNELS || op_attr(declare, ACC_DECLARE_ATTR) ||
      (global && (op_attr(global, ACC_DECLARE_ATTR) || op_attr(global, OMP_DECLARE_TARGET))) ||
      fir_declares(declare, "optional"))
    return false;
  if (op_attr(construct, MAPS_SCALARS))
    return !op_int_attr(construct, MAPS_SCALARS, false) && !is_named_by(construct, declare, false);
  for (const Op *op = construct; op; op = op_enclosing(op, OP_ACC_DATA))
    if (is_named_by(op, declare, false))
      return false;
  return true;
}

// A local variable that no clause and no procedure is given.
static bool stays_on_host(const Op *declare) {
  if (!made_by(op_operand(declare, 0), "fir.alloca"))
    return false;
  VEC_FOR_EACH (result, declare->results)
    FOR_EACH_USE (use, result)
      if (!is_op(use->user, "fir.load hlfir.assign acc.private acc.firstprivate") &&
          !(is_op(use->user, "fir.store") && use_index(use) == 1))
        return false;
  return true;
}

static Value *unless_on_host(Builder *b, const Op *construct, Value *on_device, Value *on_host) {
  if (!acc_is_op(construct))
    return on_device;
  Value *offloads = op_value(construct, FIELD_ifCond), *stays = op_value(construct, FIELD_selfCond);
  Value *value = op_attr(construct, FIELD_selfAttr) ? on_host : on_device;
  value = stays ? llvm_select(b, stays, on_host, value) : value;
  return offloads ? llvm_select(b, offloads, value, on_host) : value;
}

Value *read_as_construct(Builder *b, const Op *construct, Value *address) {
  const Op *declare = place_of(address).declare;
  if (address->op == declare && (stays_on_host(declare) || is_firstprivate(construct, declare)))
    return fir_load(b, address);
  const Type *number = fir_type_of(address)->target->llvm;
  Value *value = fir_call(
      b, "__gw_fortran_current_value", I64,
      VALUES(fir_convert(b, address, fir_wrap("ref", I8)), llvm_i64(b, llvm_size_of(number))));
  value = unless_on_host(b, construct, fir_convert(b, value, number),
                         fir_convert(b, fir_load(b, address), number));
  return fir_convert(b, value, fir_unwrap(address->type));
}

Value *build_on_host(Builder *b, const Op *construct, Value *value, Map *copies) {
  Op *op = value->op;
  if (!value_is_inside(value, construct) || map_get(copies, value))
    return mapped(copies, value);
  VEC_FOR_EACH (use, op->operands)
    build_on_host(b, construct, use.value, copies);
  if (is_op(op, "fir.load") && fir_type_of(value)->kind != FIR_BOX)
    map_put(copies, value, read_as_construct(b, construct, mapped(copies, op_operand(op, 0))));
  else
    build_clone(b, op, copies);
  return mapped(copies, value);
}

// ---- Whether an op runs

// What decides whether the op's body runs: a condition, or first, last and step for each index.
static Values controls_of(const Op *op) {
  if (op->code != OP_ACC_LOOP)
    return is_op(op, "fir.if") ? op_operands(op)
                               : (Values){.items = op_operands(op).items, .count = 3};
  Values first = op_group(op, FIELD_lowerbound), controls = {0};
  for (int k = 0; k < first.count; k++) {
    vec_push(&controls, first.items[k]);
    vec_push(&controls, op_group(op, FIELD_upperbound).items[k]);
    vec_push(&controls, op_group(op, FIELD_step).items[k]);
  }
  return controls;
}

bool is_path_known_on_host(const Invariants *invariants, const Op *op) {
  const Op *parent = op_parent(op);
  if (op->block != op->block->region->first)
    return false;
  if (parent == invariants->construct)
    return true;
  if (!is_op(parent, "fir.if fir.do_loop acc.loop"))
    return false;
  Values controls = controls_of(parent);
  VEC_FOR_EACH (control, controls)
    if (!is_known_on_host(invariants, control))
      return false;
  return is_path_known_on_host(invariants, parent);
}

static Value *has_iterations(Builder *b, Values controls) {
  Value *holds = llvm_int(b, I1, 1);
  for (int k = 0; k < controls.count; k += 3) {
    Value *first = fir_convert(b, controls.items[k], I64);
    Value *last = fir_convert(b, controls.items[k + 1], I64);
    Value *ascends = llvm_icmp(b, SGT, fir_convert(b, controls.items[k + 2], I64), llvm_i64(b, 0));
    holds = llvm_and(
        b, holds,
        llvm_select(b, ascends, llvm_icmp(b, SLE, first, last), llvm_icmp(b, SGE, first, last)));
  }
  return holds;
}

Builder follow_path_on_host(Op *construct, const Op *op, Map *copies) {
  const Op *parent = op_parent(op);
  if (parent == construct) {
    Builder b = builder_before(construct);
    b.loc = op->loc;
    return b;
  }
  Builder b = follow_path_on_host(construct, parent, copies);
  Values controls = controls_of(parent);
  for (int i = 0; i < controls.count; i++)
    controls.items[i] = build_on_host(&b, construct, controls.items[i], copies);
  bool is_branch = is_op(parent, "fir.if");
  Op *branch = fir_if(&b, is_branch ? controls.items[0] : has_iterations(&b, controls));
  b = builder_before(op_body(branch, op->block->region != op_region(parent, 0))->last);
  b.loc = op->loc;
  return b;
}
