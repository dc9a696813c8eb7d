// Follows addresses back to declarations; see places.h.
#include "frontend/fortran/fir/places.h"

#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/variable.h"

#include <string.h>

static bool is_address(const Value *value) {
  FirKind kind = fir_type_of(value)->kind;
  return kind == FIR_REFERENCE || kind == FIR_BOX;
}

static const char *component_of(const Op *op) {
  if (fir_component(op) < 0)
    return is_op(op, "hlfir.designate") ? op_text_attr(op, FIELD_component) : NULL;
  const FirType *record = fir_data(fir_type_of(op_operand(op, 0)));
  return fir_component(op) < record->field_names.count
             ? record->field_names.items[fir_component(op)]
             : NULL;
}

Place place_of(const Value *address) {
  const Op *op = address->op;
  if (is_op(op, "hlfir.declare fir.declare")) {
    Place selector = place_of(op_operand(op, 0));
    // The variables of an equivalence have pointer types.
    bool may_alias = fir_declares(op, "pointer") || fir_declares(op, "target") ||
                     fir_type_of(op_operand(op, 0))->is_pointer;
    return selector.declare ? selector : (Place){op, "", may_alias};
  }
  if (!op || !op->operands.count || !(derives_address(op) || is_op(op, "hlfir.designate")))
    return (Place){0};
  Place place = place_of(op_operand(op, 0));
  if (place.declare && component_of(op))
    place.components = format("%s%s%%", place.components, component_of(op));
  place.may_alias |= fir_declares(op, "pointer") || fir_type_of(address)->is_pointer;
  return place;
}

bool is_same_place(Place a, Place b) {
  return a.declare && a.declare == b.declare && equals(a.components, b.components);
}

bool places_overlap(Place a, Place b) {
  return (a.may_alias && b.may_alias) ||
         (a.declare && a.declare == b.declare &&
          (starts_with(a.components, b.components) || starts_with(b.components, a.components)));
}

const char *place_name(Place place) {
  if (!place.declare)
    return "a temporary";
  const char *name =
      format("%s%%%s", source_name(op_text_attr(place.declare, FIELD_uniq_name)), place.components);
  return arena_string(name, strlen(name) - 1);
}

// ---- Accesses

// The declaration of the dummy argument, if the callee is in this file.
static const Op *dummy_of(const Op *call, int index) {
  const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
  const Block *body = callee ? op_body(callee, 0) : NULL;
  if (!body || index >= body->args.count)
    return NULL;
  FOR_EACH_USE (use, block_arg(body, index))
    if (is_op(use->user, "hlfir.declare fir.declare"))
      return use->user;
  return NULL;
}

static bool is_imported_as_out(const Op *call, int index) {
  const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
  return callee && index < MAX_OUT_ARGUMENTS && op_int_attr(callee, OUT_ARGUMENTS, 0) >> index & 1;
}

static bool is_pure_function(const Op *call) {
  return call->results.count && fir_calls_pure(call);
}

static void judge_argument(Access *access, int index) {
  const Op *call = access->op, *dummy = dummy_of(call, index);
  const char *name = fir_callee(call);
  bool is_defined = dummy ? fir_declares(dummy, "intent_out") : is_imported_as_out(call, index);
  access->reads = !is_defined;
  access->writes = !is_pure_function(call) && !(dummy && fir_declares(dummy, "intent_in"));
  access->is_guess = access->writes && !dummy && !is_defined;
  if (!fir_calls_runtime(call))
    return;
  // The runtime's first argument is its result, if it has one in memory.
  bool reads_input = starts_with(name, "_FortranAioInput");
  access->writes = reads_input || (index == 0 && (access->is_descriptor || !call->results.count));
  access->reads = !access->is_descriptor || index > 0;
  access->is_guess = false;
}

static void judge(Access *access, int index) {
  const Op *op = access->op;
  if (is_op(op, "fir.call")) {
    judge_argument(access, index);
  } else if (is_op(op, "fir.store hlfir.assign fir.copy fir.save_result")) {
    // A variable whose address is stored may be read and written through that.
    access->reads = index == 0;
    access->writes = index == 1 || is_op(op, "fir.store");
    access->is_guess = access->reads && access->writes;
  } else {
    access->reads = true;
    access->writes =
        !is_op(op, "fir.load") && !(starts_with(op->name, "hlfir.") && op->results.count);
  }
}

static bool touches_no_data(const Op *op) {
  return derives_address(op) || acc_is_data_entry(op) || acc_is_data_exit(op) ||
         is_op(op, "hlfir.declare hlfir.designate fir.box_dims fir.box_elesize fir.is_present "
                   "fir.freemem");
}

Accesses accesses_of(Op *op) {
  Accesses accesses = {0};
  for (int i = 0; i < op->operands.count && !touches_no_data(op); i++) {
    Value *address = op_operand(op, i);
    Access access = {.op = op, .address = address};
    if (!(is_address(address) || is_llvm_ptr(address->type) || made_by(address, "fir.emboxchar")) ||
        !(access.place = place_of(address)).declare)
      continue;
    access.is_descriptor = fir_referenced_box(fir_type_of(address)) != NULL;
    judge(&access, i);
    vec_push(&accesses, access);
  }
  return accesses;
}

Accesses accesses_in(const Op *scope) {
  Accesses all = {0};
  Ops ops = ops_preorder(scope);
  VEC_FOR_EACH (op, ops) {
    Accesses own = accesses_of(op);
    VEC_FOR_EACH (access, own)
      vec_push(&all, access);
  }
  return all;
}

bool is_addressed_once(const Op *address) {
  Ops all = ops_named(op_root(address), "fir.address_of");
  VEC_FOR_EACH (other, all)
    if (other != address && op_attr(other, FIELD_symbol) == op_attr(address, FIELD_symbol))
      return false;
  return true;
}

bool is_local_variable(const Op *declare) {
  Value *storage = op_operand(declare, 0);
  if (fir_declares(declare, "target") || fir_declares(declare, "pointer"))
    return false;
  if (!made_by(storage, "fir.address_of"))
    return made_by(storage, "fir.alloca fir.allocmem") ||
           defined_by(without_converts(storage), OP_LLVM_ALLOCA);
  const Op *global = global_of(storage->op);
  const char *linkage = global ? op_text_attr(global, FIELD_linkName) : NULL;
  return linkage && equals(linkage, "internal") && is_addressed_once(storage->op);
}
