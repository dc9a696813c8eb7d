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

static void copy_members(Builder *b, const Value *tuple, Value *copy, const Map *needed) {
  FOR_EACH_USE (use, tuple) {
    const Op *member = use->user;
    if (!is_op(member, "fir.coordinate_of") || !set_has(needed, member_key(member)))
      continue;
    const Op *user = op_result(member, 0)->uses ? op_result(member, 0)->uses->user : NULL;
    if (!is_op(user, "fir.store"))
      continue;
    Op *address = build_clone(b, member, &(Map){0});
    op_set_operand(address, 0, copy);
    fir_store(b, op_operand(user, 0), op_result(address, 0));
  }
}

static void pass_tuple(Op *call) {
  int last = call->operands.count - 1;
  Value *tuple = op_operand(call, last);
  Map needed = {0};
  find_members(call, &needed);
  Builder b = builder_before(call);
  Value *copy = fir_local(&b, fir_unwrap(tuple->type), NULL);
  op_set_operand(call, last, copy);
  copy_members(&b, tuple, copy, &needed);
  const FirType *members = fir_type_of(tuple)->target;
  for (int i = 0; !tuple->op && i < members->fields.count; i++)
    if (set_has(&needed, attr_int(I64, i))) {
      diag_error(call->loc, "an internal procedure's device code cannot call another that uses "
                            "their host's variables: pass those as arguments");
      break;
    }
}

void pass_fortran_pass_host_variables(Op *module, const PassOptions *options) {
  (void)options;
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls)
    if (acc_enclosing_compute(call) && call->operands.count &&
        is_tuple(op_operand(call, call->operands.count - 1)))
      pass_tuple(call);
}
