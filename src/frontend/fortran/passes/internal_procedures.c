// Calls from a compute construct to internal procedures. Flang gives such a procedure its host's
// variables as a tuple of addresses. The construct fills a tuple of its own, with the variables
// that its callees use, which so become variables of the construct like any other.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"
#include "ir/print.h"

static bool is_tuple(const Value *value) {
  return starts_with(type_to_text(value->type), "!fir.ref<tuple<");
}

// The member that a fir.coordinate_of selects, as a key.
static const Attr *member_key(const Op *coordinate) {
  int64_t index = 0;
  match_int(op_operand(coordinate, 1), &index);
  return attr_int(I64, index);
}

// `found` gets the members that the call needs, and the procedures that were searched.
static void find_members(const Op *call, Map *found) {
  Op *callee = symbol_lookup(op_root(call), fir_callee(call));
  if (!callee || !op_body(callee, 0) || !set_add(found, callee))
    return;
  // Each internal procedure unpacks every member.
  for (int round = 0; round < 2; round++) {
    Ops declares = ops_named(callee, "fir.declare");
    VEC_FOR_EACH (declare, declares)
      if (!op_result(declare, 0)->uses)
        op_erase(declare);
    fir_erase_dead_code(callee);
  }
  FOR_EACH_USE (use, vec_last(&op_body(callee, 0)->args)) {
    if (is_op(use->user, "fir.coordinate_of"))
      set_add(found, member_key(use->user));
    else if (is_op(use->user, "fir.call"))
      find_members(use->user, found);
  }
}

// The declaration that a procedure has made of what it loaded from its host's tuple, or NULL.
static Op *declaration_from(const Value *value) {
  FOR_EACH_USE (use, value) {
    Op *user = use->user;
    if (is_op(user, "fir.declare") && use_index(use) == 0)
      return user;
    if (is_op(user, "fir.load fir.box_addr fir.unboxchar fir.convert") &&
        (user = declaration_from(op_result(user, 0))))
      return user;
  }
  return NULL;
}

// The variable in the form that the tuple holds.
static Value *as_member(Builder *b, const Op *declare, const Type *type) {
  Value *variable = op_result(declare, 0), *shape = fir_segment_value(declare, SEGMENT_SHAPE);
  Value *length = fir_segment_value(declare, DECLARE_LENGTHS);
  if (fir_type(type)->kind == FIR_REFERENCE)
    return fir_convert(b, variable, type);
  if (fir_type(type)->kind != FIR_BOX)
    return fir_build(b, "fir.emboxchar", VALUES(variable, length), type);
  if (fir_type_of(variable)->kind == FIR_BOX) {
    Value *box =
        fir_build(b, "fir.rebox", shape ? VALUES(variable, shape) : VALUES(variable), type);
    fir_set_segments(box->op, (int32_t[]){1, shape != NULL, 0}, 3);
    return box;
  }
  return fir_embox(b, variable, shape, fir_element(fir_type(type))->llvm ? NULL : length, type);
}

// The host has stored it; another internal procedure has loaded and declared it.
static Value *value_of_member(Builder *b, const Op *member) {
  const Value *address = op_result(member, 0);
  if (address->uses && is_op(address->uses->user, "fir.store"))
    return op_operand(address->uses->user, 0);
  const Op *declare = declaration_from(address);
  return declare ? as_member(b, declare, fir_unwrap(address->type)) : NULL;
}

// Returns how many it has found.
static int copy_members(Builder *b, const Value *tuple, Value *copy, const Map *needed) {
  int count = 0;
  FOR_EACH_USE (use, tuple) {
    const Op *member = use->user;
    Value *value = is_op(member, "fir.coordinate_of") && set_has(needed, member_key(member))
                       ? value_of_member(b, member)
                       : NULL;
    if (!value)
      continue;
    Op *address = build_clone(b, member, &(Map){0});
    op_set_operand(address, 0, copy);
    fir_store(b, value, op_result(address, 0));
    count++;
  }
  return count;
}

static void pass_tuple(Op *call) {
  int last = call->operands.count - 1;
  Value *tuple = op_operand(call, last);
  Map needed = {0};
  find_members(call, &needed);
  Builder b = builder_before(call);
  Value *copy = fir_local(&b, fir_unwrap(tuple->type), NULL);
  op_set_operand(call, last, copy);
  int missing = -copy_members(&b, tuple, copy, &needed);
  for (int i = 0; i < fir_type_of(tuple)->target->fields.count; i++)
    missing += set_has(&needed, attr_int(I64, i));
  if (missing > 0 && !tuple->op)
    diag_error(call->loc, "device code cannot hand on this procedure's host variables: pass those "
                          "as arguments");
}

void pass_fortran_pass_host_variables(Op *module, const PassOptions *options) {
  (void)options;
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls)
    if (acc_enclosing_compute(call) && call->operands.count &&
        is_tuple(op_operand(call, call->operands.count - 1)))
      pass_tuple(call);
}
