// Addresses on the host the parts of derived types that stay the same throughout a construct, as
// `mesh%blocks(k)%u` does. Each becomes a variable of the construct, with a clause of its own.
#include "frontend/fortran/fir/host_values.h"
#include "frontend/fortran/passes/usage.h"

// ---- Components

typedef struct {
  Lowering *lowering;
  Op *construct;
  Map has_private_copy, is_used_whole, changes_descriptor; // sets of variables
  bool has_calls;
  Map changes_in_parallel; // other than by a pointer assignment that the host gets back
  Map hoisted;             // from variables to their addresses
} Hoisting;

static void survey(Hoisting *hoisting, Value *value) {
  Usage usage = {0};
  note_usage(hoisting->lowering, &usage, value, hoisting->construct);
  const Variable *variable = variable_of(hoisting->lowering, value);
  if (usage.is_used_whole)
    set_add(&hoisting->is_used_whole, variable);
  if (usage.changes_descriptor)
    set_add(&hoisting->changes_descriptor, variable);
  if (usage.changes_descriptor && !is_associated_in_order(value, hoisting->construct))
    set_add(&hoisting->changes_in_parallel, variable);
}

// Walks from a component to the record outside the construct that holds it, adding up offsets.
// Returns NULL if the way there is not the same everywhere in the construct.
static Value *outer_record(Hoisting *hoisting, const Op *component, int64_t *offset,
                           bool *is_mapped) {
  Lowering *lowering = hoisting->lowering;
  for (const Op *op = component;; op = op_operand(op, 0)->op) {
    Value *from = op_operand(op, 0);
    const FirType *type = fir_type_of(from);
    const Variable *variable = variable_of(lowering, from);
    if (fir_data(type)->kind != FIR_RECORD || !fir_data(type)->llvm ||
        set_has(&hoisting->has_private_copy, variable) ||
        set_has(&hoisting->changes_descriptor, variable))
      return NULL;
    const Op *visible = visible_clause(lowering, hoisting->construct, variable);
    const Op *own = clause_on(lowering, hoisting->construct, variable);
    if ((own || visible) && clause_kind(own ? own : visible) == ACC_DATA_DEVICEPTR)
      return NULL;
    *is_mapped |= own || set_has(&hoisting->is_used_whole, variable);
    if (fir_component(op) >= 0)
      *offset += llvm_member_offset(fir_data(type)->llvm, fir_component(op));
    if (!value_is_inside(from, hoisting->construct))
      return from;
    if (!from->op || fir_referenced_box(type) ||
        (fir_component(from->op) < 0 &&
         !is_op(from->op, "fir.load fir.box_addr fir.convert fir.embox fir.rebox")))
      return NULL;
  }
}

static bool callees_name(const Op *code, const Op *global, Map *seen) {
  Ops ops = ops_named(code, "fir.call fir.declare");
  VEC_FOR_EACH (op, ops) {
    const Op *callee = is_op(op, "fir.call") ? symbol_lookup(op_root(op), fir_callee(op)) : NULL;
    if (callee ? set_add(seen, callee) && callees_name(callee, global, seen)
               : is_op(op, "fir.declare") && op_result(op, 0)->uses && global_of(op) == global)
      return true;
  }
  return false;
}

// Another file's procedure finds a global's components only if `declare` names it.
static bool is_known_to_callees(const Op *construct, const Variable *record) {
  const Op *global =
      is_op(record->declaration, "fir.declare") ? global_of(record->declaration) : NULL;
  return record->is_global &&
         (record->is_declared || !global || callees_name(construct, global, &(Map){0}));
}

// Whether a procedure that the construct calls may find the component in its record.
static bool calls_may_reach(const Hoisting *hoisting, const Variable *component) {
  for (const Variable *outer = component->parent; outer && hoisting->has_calls;
       outer = outer->parent)
    if (is_known_to_callees(hoisting->construct, outer) || outer->is_association ||
        set_has(&hoisting->is_used_whole, outer))
      return true;
  return false;
}

// Whether the program has given the device a record of its own, which may keep what it is given.
static bool is_in_mapped_record(const Hoisting *hoisting, const Variable *component) {
  for (const Variable *outer = component->parent; outer; outer = outer->parent)
    if (outer->is_declared || clause_on(hoisting->lowering, hoisting->construct, outer) ||
        visible_clause(hoisting->lowering, hoisting->construct, outer))
      return true;
  return false;
}

static void hoist(Hoisting *hoisting, Op *op) {
  Lowering *lowering = hoisting->lowering;
  Value *inside = op_result(op, 0);
  Variable *variable = variable_of(lowering, inside);
  int64_t offset = 0;
  bool is_mapped = false;
  Value *record = outer_record(hoisting, op, &offset, &is_mapped);
  bool is_named = clause_on(lowering, hoisting->construct, variable);
  bool stands_alone =
      fir_referenced_box(fir_type_of(inside))
          ? !set_has(&hoisting->changes_descriptor, variable) ||
                (!calls_may_reach(hoisting, variable) && fir_type_of(inside)->target->is_pointer &&
                 !set_has(&hoisting->changes_in_parallel, variable))
          : !is_mapped && set_has(&hoisting->is_used_whole, variable);
  if (record && !is_named && !stands_alone && set_has(&hoisting->changes_descriptor, variable) &&
      is_associated_in_order(inside, hoisting->construct) && calls_may_reach(hoisting, variable) &&
      !is_in_mapped_record(hoisting, variable))
    diag_error(op->loc,
               "the host cannot see the new target of '%s', which a procedure that is called here "
               "may use too; associate it outside the construct",
               variable->name);
  if (!record || (!is_named && !stands_alone))
    return;
  if (!map_get(&hoisting->hoisted, variable)) {
    View view = view_at(lowering, hoisting->construct, record);
    Builder b = builder_before(hoisting->construct);
    Value *address =
        llvm_select(&b, fir_is_null(&b, view.base), view.base, llvm_offset(&b, view.base, offset));
    address = fir_build(&b, "fir.convert", VALUES(address), inside->type);
    map_put(&lowering->variables, address, variable);
    map_put(&hoisting->hoisted, variable, address);
  }
  value_replace(inside, map_get(&hoisting->hoisted, variable));
}

static void hoist_components(Lowering *lowering, Op *construct) {
  Hoisting hoisting = {
      .lowering = lowering, .construct = construct, .has_calls = calls_procedures(construct)};
  Ops ops = ops_preorder(construct), components = {0};
  VEC_FOR_EACH (op, ops) {
    if (fir_component(op) >= 0)
      vec_push(&components, op);
    if (op->code == OP_ACC_PRIVATE || op->code == OP_ACC_FIRSTPRIVATE)
      set_add(&hoisting.has_private_copy, clause_variable(lowering, op));
  }
  if (!components.count)
    return;
  Values operands = clause_operands(construct), outside = op_live_ins(construct);
  VEC_FOR_EACH (operand, operands)
    if (is_private_copy(operand->op))
      set_add(&hoisting.has_private_copy, clause_variable(lowering, operand->op));
  VEC_FOR_EACH (value, outside)
    if (fir_data(fir_type_of(value))->kind == FIR_RECORD)
      survey(&hoisting, value);
  VEC_FOR_EACH (op, components)
    survey(&hoisting, op_result(op, 0));
  VEC_FOR_EACH (op, components)
    hoist(&hoisting, op);
  fir_erase_dead_code(construct);
}

// ---- Elements

// The array outside the construct that the op takes an element of, or NULL.
static Value *outer_array(const Op *coor, const Op *construct) {
  Value *array = op_operand(coor, 0);
  while (value_is_inside(array, construct) && made_by(array, "fir.convert fir.box_addr fir.load"))
    array = op_operand(array->op, 0);
  bool has_bounds = made_by(fir_segment_value(coor, SEGMENT_SHAPE), "fir.shift fir.shape_shift");
  bool is_understood = fir_referenced_box(fir_type_of(array)) || !has_bounds;
  return is_understood && !value_is_inside(array, construct) && !is_llvm_ptr(array->type) ? array
                                                                                          : NULL;
}

// Whether the subscript is a constant, or a scalar that the construct leaves alone.
static bool is_invariant(Lowering *lowering, Value *subscript, const Op *construct) {
  const Op *load = made_by(without_converts(subscript), "fir.load");
  if (!load)
    return match_int(without_converts(subscript), NULL);
  Value *scalar = op_operand(load, 0);
  if (value_is_inside(scalar, construct))
    return false;
  FOR_EACH_USE (use, scalar)
    if (op_is_inside(use->user, construct) && !is_op(use->user, "fir.load"))
      return false;
  const Variable *variable = variable_of(lowering, scalar);
  return made_by(scalar, "fir.declare") && !variable->may_be_absent &&
         !(variable->is_global && calls_procedures(construct));
}

// Null if the subscripts are out of range, since the construct may never use them.
static Value *element_on_host(Lowering *lowering, const Op *coor, Op *construct) {
  View view = view_at(lowering, construct, outer_array(coor, construct));
  bool has_bounds = fir_referenced_box(fir_type_of(outer_array(coor, construct)));
  Builder b = builder_before(construct);
  Value *address = view.base, *is_missing = fir_is_null(&b, address);
  Values subscripts = fir_segment(coor, COOR_INDICES);
  VEC_FOR_EACH (subscript, subscripts) {
    const Dimension *dim = &view.dims[subscript_index];
    Value *value = without_converts(subscript);
    value = fir_convert(&b,
                        made_by(value, "fir.load")
                            ? read_as_construct(&b, construct, op_operand(value->op, 0))
                            : value,
                        I64);
    value = llvm_sub(&b, value, has_bounds ? dim->lower : llvm_i64(&b, 1));
    is_missing = llvm_or(&b, is_missing, llvm_icmp(&b, UGE, value, dim->extent));
    address = llvm_element(&b, view.unit, address, llvm_mul(&b, value, dim->stride));
  }
  address = llvm_select(&b, is_missing, llvm_zero(&b, PTR), address);
  return fir_build(&b, "fir.convert", VALUES(address), op_result(coor, 0)->type);
}

static bool can_hoist_element(Lowering *lowering, const Op *coor, const Op *construct) {
  const FirType *element = fir_type_of(op_result(coor, 0));
  Value *array = outer_array(coor, construct);
  if (element->kind != FIR_REFERENCE || !fir_has_descriptor(element->target) || !array ||
      fir_segment_value(coor, SEGMENT_SLICE))
    return false;
  Values subscripts = fir_segment(coor, COOR_INDICES);
  VEC_FOR_EACH (subscript, subscripts)
    if (!is_invariant(lowering, subscript, construct))
      return false;
  const Variable *variable = variable_of(lowering, array);
  const Op *clause = clause_on(lowering, construct, variable);
  clause = clause ? clause : visible_clause(lowering, construct, variable);
  Usage usage = {0};
  note_usage(lowering, &usage, array, construct);
  return usage.is_touched && !usage.changes_descriptor && !usage.has_private_copy &&
         !(clause && (is_private_copy(clause) || clause_kind(clause) == ACC_DATA_DEVICEPTR));
}

// Takes `blocks(k)` out of a construct that does not change k, so that `blocks(k)%u` can follow.
static bool hoist_elements(Lowering *lowering, Op *construct) {
  Ops coors = ops_named(construct, "fir.array_coor"), chosen = {0};
  Map must_stay = {0}, hoisted = {0};
  VEC_FOR_EACH (coor, coors) {
    if (can_hoist_element(lowering, coor, construct))
      vec_push(&chosen, coor);
    else if (fir_element(fir_type_of(op_operand(coor, 0)))->kind == FIR_RECORD)
      set_add(&must_stay, variable_of(lowering, op_operand(coor, 0)));
  }
  VEC_FOR_EACH (coor, chosen) {
    Variable *variable = variable_of(lowering, op_result(coor, 0));
    if (set_has(&must_stay, variable->parent))
      continue;
    if (!map_get(&hoisted, variable)) {
      map_put(&hoisted, variable, element_on_host(lowering, coor, construct));
      map_put(&lowering->variables, map_get(&hoisted, variable), variable);
    }
    op_replace(coor, VALUES(map_get(&hoisted, variable)));
  }
  return hoisted.count > 0;
}

void hoist_subobjects(Lowering *lowering, Op *construct) {
  do
    hoist_components(lowering, construct);
  while (hoist_elements(lowering, construct));
}
