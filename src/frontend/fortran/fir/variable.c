// Finds the variable behind a value, and what its declaration says; see variable.h.
#include "frontend/fortran/fir/variable.h"

#include "dialect/acc/acc.h"

bool derives_address(const Op *op) {
  if (is_op(op, "fir.load"))
    return fir_type_of(op_result(op, 0))->kind == FIR_BOX;
  return fir_is_addressing(op) || is_op(op, "fir.declare");
}

// The value that this one is all of, in another form; or NULL.
static Value *same_data(const Value *value) {
  const Op *op = value->op;
  if (is_op(op, "fir.embox fir.rebox"))
    return fir_segment_value(op, SEGMENT_SLICE) ? NULL : op_operand(op, 0);
  if (is_op(op, "fir.convert fir.box_addr fir.emboxchar fir.unboxchar") ||
      (is_op(op, "fir.load") && derives_address(op)))
    return op_operand(op, 0);
  // What may be absent is described only if it is present.
  if (is_op(op, "arith.select") && made_by(op_operand(op, 2), "fir.absent"))
    return op_operand(op, 1);
  if (is_op(op, "fir.if") && made_by(op_operand(op_body(op, 1)->last, value->index), "fir.absent"))
    return op_operand(op_body(op, 0)->last, value->index);
  if (is_op(op, "fir.if arith.select") && made_by(op_operand(op, 0), "fir.is_present"))
    return op_operand(made_by(op_operand(op, 0), "fir.is_present"), 0);
  return NULL;
}

static bool is_part_of_declared(Value *value) {
  while (value->op && value->op->operands.count && derives_address(value->op)) {
    if (is_op(value->op, "fir.declare"))
      return true;
    value = op_operand(value->op, 0);
  }
  return false;
}

static void read_declaration(Lowering *lowering, Variable *variable, const Op *declare) {
  const FirType *type = fir_type_of(op_result(declare, 0));
  Value *storage = fir_segment_value(declare, DECLARE_STORAGE);
  variable->name = source_name(op_text_attr(declare, FIELD_uniq_name));
  variable->parent = storage ? variable_of(lowering, storage) : NULL;
  variable->may_be_absent = fir_declares(declare, "optional");
  variable->is_association = is_part_of_declared(op_operand(declare, 0));
  variable->is_contiguous |= fir_declares(declare, "contiguous");
  variable->is_read_only =
      fir_declares(declare, "parameter") ||
      (fir_declares(declare, "intent_in") && !fir_declares(declare, "pointer"));
  // The variables of an equivalence have pointer types.
  variable->may_alias = fir_declares(declare, "target") || fir_declares(declare, "pointer") ||
                        type->is_pointer || variable->is_association;
}

static Variable *new_variable(Lowering *lowering, Value *value) {
  const FirType *type = fir_type_of(value), *box = fir_referenced_box(type);
  const Op *global = global_of(value->op);
  Variable *variable = NEW(Variable);
  variable->name = global ? source_name(op_text_attr(global, FIELD_sym_name)) : "a temporary";
  variable->declaration = value->op;
  variable->is_contiguous = box ? box->is_allocatable : type->kind != FIR_BOX;
  variable->may_alias = !made_by(value, "fir.allocmem");
  variable->may_be_null = box != NULL;
  variable->is_global = global != NULL;
  variable->is_declared = (global && op_attr(global, ACC_DECLARE_ATTR)) ||
                          (value->op && op_attr(value->op, ACC_DECLARE_ATTR));
  if (made_by(value, "fir.declare"))
    read_declaration(lowering, variable, value->op);
  return variable;
}

bool is_optional_argument(const Variable *variable) {
  return variable->may_be_absent && !variable->is_component;
}

Variable *variable_component(Variable *record, const FirType *type, int field) {
  if (!record->components)
    record->components = NEW_ARRAY(Variable *, type->fields.count);
  if (!record->components[field]) {
    const FirType *member = type->fields.items[field];
    Variable *component = record->components[field] = NEW(Variable);
    *component = (Variable){
        .name = format("%s%%%s", record->name, type->field_names.items[field]),
        .parent = record,
        .is_component = true,
        .may_be_absent = record->may_be_absent || record->may_be_null,
        .may_be_null = member->kind == FIR_BOX,
        .is_contiguous = !member->is_pointer,
        .is_read_only = record->is_read_only && !member->is_pointer,
        .may_alias = record->may_alias || member->is_pointer,
        .is_global = record->is_global,
    };
  }
  return record->components[field];
}

// Subscripts that are the same constants or scalars give the same variable.
static Variable *element_variable(Lowering *lowering, const Op *coor) {
  Variable *array = variable_of(lowering, op_operand(coor, 0));
  Values subscripts = fir_segment(coor, COOR_INDICES);
  const char *key = format("%p", (void *)array);
  VEC_FOR_EACH (subscript, subscripts) {
    Value *value = without_converts(subscript);
    int64_t constant;
    if (match_int(value, &constant))
      key = format("%s,%lld", key, (long long)constant);
    else
      key = format("%s,%p", key,
                   (void *)(made_by(value, "fir.load") ? op_operand(value->op, 0) : value));
  }
  Variable *element = map_get(&lowering->variables, intern(key));
  if (!element) {
    element = arena_copy(array, sizeof *array);
    element->name = format("%s(...)", array->name);
    element->declaration = NULL;
    element->parent = array;
    element->components = NULL;
    element->is_component = element->may_be_absent = true;
    map_put(&lowering->variables, intern(key), element);
  }
  return element;
}

Variable *variable_of(Lowering *lowering, Value *value) {
  const void *key = made_by(value, "fir.address_of")
                        ? (const void *)op_attr(value->op, FIELD_symbol)
                        : (const void *)value;
  Variable *variable = map_get(&lowering->variables, key);
  if (variable)
    return variable;
  Value *same = same_data(value);
  if (same) {
    variable = variable_of(lowering, same);
  } else if (value->op && fir_component(value->op) >= 0) {
    Value *record = op_operand(value->op, 0);
    variable = variable_component(variable_of(lowering, record), fir_data(fir_type_of(record)),
                                  fir_component(value->op));
  } else if (made_by(value, "fir.array_coor")) {
    variable = element_variable(lowering, value->op);
  } else {
    variable = new_variable(lowering, value);
  }
  map_put(&lowering->variables, key, variable);
  return variable;
}
