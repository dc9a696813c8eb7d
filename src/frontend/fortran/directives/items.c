// Reads a marker's items back from the descriptors that Flang passes; see items.h.
#include "frontend/fortran/directives/items.h"

#include "frontend/fortran/fir/fir.h"

// The BLOCK saves the stack at its start, and restores it after the last call.
Op *marker_start(const Marker *marker) {
  return op_operand(marker->call->next, 0)->op;
}

Op *marker_end(const Marker *marker) {
  return marker->call->next->next;
}

static Value *passed_by(const Op *call) {
  Value *value = op_operand(call, 0);
  while (made_by(value, "fir.convert fir.embox fir.rebox fir.rebox_assumed_rank fir.box_addr "
                        "fir.load fir.unboxchar fir.volatile_cast"))
    value = op_operand(value->op, 0);
  // A string's first result also holds its length.
  bool is_string = made_by(value, "hlfir.declare") && fir_type_of(value)->kind == FIR_OTHER;
  return is_string ? op_result(value->op, 1) : value;
}

static void erase_temporary(Op *associate) {
  FOR_EACH_USE (use, vec_last(&associate->results))
    op_erase(use->user);
  op_erase(associate);
}

// ---- Components of what may not exist

static Value *exists(Builder *b, Value *variable) {
  if (made_by(variable, "hlfir.declare"))
    return fir_build(b, "fir.is_present", VALUES(op_result(variable->op, 0)), I1);
  Value *address = fir_build(b, "fir.box_addr", VALUES(variable),
                             fir_type_of(variable)->target->kind == FIR_REFERENCE
                                 ? fir_unwrap(variable->type)
                                 : fir_wrap("ref", fir_unwrap(variable->type)));
  return llvm_not(b, fir_is_null(b, address));
}

// Runs the ops from `first` to the one that yields the variable only if `parent` exists.
static Value *guard(Value *variable, Value *parent, Op *first) {
  Builder b = builder_before(first);
  Op *branch = fir_if(&b, exists(&b, parent));
  ops_move(first, variable->op->next, op_body(branch, 0), op_body(branch, 0)->last);
  op_add_operand(op_body(branch, 0)->last, variable);
  b = builder_before(op_body(branch, 1)->last);
  op_add_operand(b.before, fir_build(&b, "fir.absent", NO_VALUES, variable->type));
  return op_add_result(branch, variable->type);
}

// A clause has no effect on a part of an absent argument, or of what is not allocated.
static Value *guard_parents(Value *variable, Op *first) {
  Value *part = variable;
  while (made_by(part, "hlfir.designate fir.box_addr fir.load")) {
    if (made_by(part, "fir.load"))
      variable = guard(variable, part, part->op->next);
    part = op_operand(part->op, 0);
  }
  bool is_optional = made_by(part, "hlfir.declare") && fir_declares(part->op, "optional");
  return is_optional && part != variable ? guard(variable, part, first) : variable;
}

// ---- Items

static Value *take_item(Op *call, Op *previous, bool is_value) {
  Value *item = passed_by(call), *argument = op_operand(call, 0);
  op_erase(call);
  while (argument != item && !argument->uses && !made_by(argument, "hlfir.declare")) {
    Op *dead = argument->op;
    argument = op_operand(dead, 0);
    op_erase(dead);
  }
  if (!made_by(item, "hlfir.associate"))
    return is_value ? NULL : guard_parents(item, previous->next);
  Value *value = op_operand(item->op, 0);
  erase_temporary(item->op);
  if (is_value)
    return made_by(value, "hlfir.no_reassoc") ? op_operand(value->op, 0) : value;
  fir_erase_if_dead(value);
  return NULL;
}

Values take_items(const Marker *marker) {
  Values items = {0};
  Op *start = marker_start(marker), *previous = start;
  for (Op *op = start->next; op != marker->call; op = op->next) {
    if (!equals(fir_callee(op), ITEM_FUNCTION))
      continue;
    // This holds our place while the ops around it come and go.
    Builder b = builder_after(op);
    Op *place = fir_index(&b, 0)->op;
    vec_push(&items, take_item(op, previous, *marker->items.items[items.count] == '('));
    op = previous = place;
  }
  op_erase(marker->call->next);
  op_erase(marker->call);
  op_erase(start);
  return items;
}

void drop_items(Values items) {
  VEC_FOR_EACH (item, items)
    if (item)
      fir_erase_if_dead(item);
}
