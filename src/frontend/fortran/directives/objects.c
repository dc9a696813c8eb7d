// Builds the entry and exit ops of a directive's clauses; see objects.h.
#include "frontend/fortran/directives/objects.h"

#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/passes/passes.h"

typedef struct {
  Op *directive;
  const Marker *marker;
  Values items;
  const Object *object;
} Site;

// ---- Bounds

static Value *without_guards(Value *variable) {
  while (made_by(variable, "fir.if"))
    variable = op_operand(op_body(variable->op, 0)->last, 0);
  return variable;
}

// NULL if it is in a descriptor, which is read where the clause is lowered.
static Value *declared_start(Builder *b, Value *variable, int k) {
  int64_t constant;
  if (fir_referenced_box(fir_type_of(variable)))
    return NULL;
  Value *start = hlfir_lower_bound(without_guards(variable), k);
  if (!start || match_int(without_converts(start), &constant))
    return llvm_i64(b, start ? constant : 1);
  return fir_convert(b, start, I64);
}

static Value *subscript_in(const Site *site, Builder *b, int slot, Value *start) {
  if (slot == NO_SLOT)
    return NULL;
  Value *value = site->items.items[slot];
  if (!value || fir_type_of(value)->kind != FIR_INTEGER) {
    directive_error(site->marker->directive, "the subscripts of '%s' must be integers",
                    site->object->text);
    return NULL;
  }
  return start ? llvm_sub(b, fir_convert(b, value, I64), start) : fir_convert(b, value, I64);
}

// A substring stands for its string.
static Values bounds_of(const Site *site, Builder *b, Value *variable) {
  const FirType *type = fir_type_of(variable);
  Values bounds = {0};
  int count = site->object->subscripts.count;
  if (!count || fir_data(type)->kind == FIR_CHARACTER)
    return bounds;
  if (count != fir_rank(type))
    directive_error(site->marker->directive, "'%s' has %d subscripts, but its rank is %d",
                    site->object->text, count, fir_rank(type));
  for (int k = 0; k < count && count == fir_rank(type); k++) {
    Range range = site->object->subscripts.items[k];
    AccBounds given = {.start = declared_start(b, variable, k)};
    given.lower = subscript_in(site, b, range.lower, given.start);
    given.upper = subscript_in(site, b, range.upper, given.start);
    given.extent = given.upper ? NULL : llvm_i64(b, -1); // the op needs one of the two
    vec_push(&bounds, acc_build_bounds(b, given));
  }
  return bounds;
}

// ---- Clauses

static bool suits(ReductionKind kind, const FirType *type) {
  bool is_arithmetic = kind == REDUCE_ADD || kind == REDUCE_MUL;
  bool is_logical = kind == REDUCE_LOGICAL_AND || kind == REDUCE_LOGICAL_OR || kind == REDUCE_EQV ||
                    kind == REDUCE_NEQV;
  switch (type->kind) {
  case FIR_INTEGER:
    return !is_logical;
  case FIR_REAL:
    return is_arithmetic || kind == REDUCE_MAX || kind == REDUCE_MIN;
  case FIR_COMPLEX:
    return is_arithmetic;
  case FIR_LOGICAL:
    return is_logical;
  case FIR_RECORD:
    VEC_FOR_EACH (field, type->fields)
      if (field->kind == FIR_BOX || !suits(kind, fir_element(field)) ||
          (kind == REDUCE_MUL && fir_element(field)->kind == FIR_COMPLEX))
        return false;
    return true;
  default:
    return false;
  }
}

static void add_copy(const Site *site, AccData data) {
  const Clause *clause = site->object->clause;
  const FirType *type = fir_type_of(data.var), *box = fir_referenced_box(type);
  if (clause->kind == CLAUSE_REDUCTION && !suits(clause->reduction, fir_element(type)))
    directive_error(site->marker->directive, "this reduction cannot apply to the type of '%s'",
                    data.name);
  else if (clause->kind == CLAUSE_REDUCTION)
    add_reduction(site->directive, data, clause->reduction);
  else if (clause->kind == CLAUSE_PRIVATE)
    add_private_copy(site->directive, OP_ACC_PRIVATE, data);
  else if (!box || !box->is_pointer) // a construct has its own association in any case
    add_private_copy(site->directive, OP_ACC_FIRSTPRIVATE, data);
}

// Members leave before the variable that holds them, which is usually named first.
static void add_mapping(Op *directive, OpCode entry_code, OpCode exit_code, AccData data) {
  Builder b = builder_before(directive);
  Op *entry = acc_build_entry(&b, entry_code, data);
  if (acc_takes_clause(directive, ACC_CLAUSE_ASYNC))
    acc_set_entries(entry, ACC_CLAUSE_ASYNC, acc_entries(directive, ACC_CLAUSE_ASYNC));
  op_add_to_group(directive, FIELD_dataClauseOperands, op_result(entry, 0));
  b = builder_after(directive);
  if (exit_code != OP_UNKNOWN && directive->code != OP_ACC_ENTER_DATA)
    acc_build_exit(&b, exit_code, entry);
}

static bool needs_descriptor(const Clause *clause) {
  return clause->kind == CLAUSE_ATTACH || clause->kind == CLAUSE_DETACH;
}

// An associate name leads to the pointer that it was made from.
static Value *descriptor_of(Value *variable) {
  Value *value = variable;
  while (!fir_referenced_box(fir_type_of(value)) &&
         made_by(value, "hlfir.declare fir.box_addr fir.rebox fir.embox fir.load"))
    value = op_operand(value->op, 0);
  return fir_referenced_box(fir_type_of(value)) ? value : NULL;
}

// Nothing can index an array of assumed rank, so its bytes serve.
static Value *as_bytes(Builder *b, Value *array) {
  Value *box = fir_convert(b, array, type_opaque("!fir.box<none>"));
  Builder gaps = fir_when(b, llvm_not(b, fir_call(b, "_FortranAIsContiguous", I1, VALUES(box))));
  fir_fail(&gaps, "an array of assumed rank must be contiguous to be in a clause");
  Value *count = fir_call(b, "_FortranASize", I64,
                          VALUES(box, fir_string(b, b->loc.file), llvm_i32(b, b->loc.line)));
  Value *bytes = llvm_mul(b, count, fir_build(b, "fir.box_elesize", VALUES(array), I64));
  Value *address =
      fir_build(b, "fir.box_addr", VALUES(array), fir_wrap("ref", fir_unwrap(array->type)));
  return fir_embox(b, fir_convert(b, address, type_opaque("!fir.ref<!fir.array<?xi8>>")),
                   fir_shape(b, VALUES(fir_convert(b, bytes, type_index()))), NULL,
                   type_opaque("!fir.box<!fir.array<?xi8>>"));
}

static bool has_assumed_rank(const Value *variable) {
  const FirType *type = fir_type_of(variable);
  return type->kind == FIR_BOX && type->target->kind == FIR_ARRAY && !fir_rank(type) &&
         !(made_by(variable, "hlfir.declare") && fir_declares(variable->op, "optional"));
}

static void add_variable(const Site *site, Value *variable, const char *name) {
  const Clause *clause = site->object->clause;
  const ClauseInfo *info = clause_info(clause);
  Builder b = builder_before(site->directive);
  if (needs_descriptor(clause) && !(variable = descriptor_of(variable))) {
    directive_error(site->marker->directive, "'%s' is neither a pointer nor allocatable", name);
    return;
  }
  if (has_assumed_rank(variable) && !has_trait(clause, REBINDS))
    variable = as_bytes(&b, variable);
  AccData data = clause_data(variable, name);
  data.bounds = bounds_of(site, &b, variable);
  if (has_trait(clause, PRIVATIZES)) {
    add_copy(site, data);
    return;
  }
  data.clause = info->data_clause;
  data.modifiers = clause->modifiers;
  data.is_unstructured = site->marker->directive->info->form == FORM_EXECUTABLE;
  add_mapping(site->directive,
              site->directive->code == OP_ACC_EXIT_DATA ? OP_ACC_GETDEVICEPTR : info->entry,
              info->exit, data);
}

// ---- Common blocks

static const Op *storage_of(const Op *declare) {
  Value *storage = fir_segment_value(declare, DECLARE_STORAGE);
  return made_by(storage, "fir.address_of");
}

// Flang appends an underscore, unless the block has a binding label or flags say otherwise.
static bool is_member(const Op *declare, const char *block) {
  const char *symbol = storage_of(declare) ? op_attr(storage_of(declare), FIELD_symbol)->text : "";
  return equals(symbol, block) || equals(symbol, format("%s_", block));
}

// The block is mapped whole, but each member has a private copy of its own.
static void add_common_block(const Site *site) {
  const Object *object = site->object;
  Ops declares = ops_named(op_enclosing(site->directive, OP_FUNC_FUNC), "hlfir.declare");
  bool is_found = false;
  VEC_FOR_EACH (declare, declares) {
    if (!is_member(declare, object->common_block))
      continue;
    if (has_trait(object->clause, REBINDS))
      add_variable(site, op_result(declare, 0), place_name(place_of(op_result(declare, 0))));
    else if (!is_found)
      add_variable(site, op_result(storage_of(declare), 0), object->common_block);
    is_found = true;
  }
  const Op *module = op_root(site->directive);
  const Op *global = symbol_lookup(module, format("%s_", object->common_block));
  if (!is_found && is_op(global, "fir.global")) {
    Builder b = builder_before(site->directive);
    add_variable(site, fir_address_of(&b, global), object->common_block);
  } else if (!is_found) {
    directive_error(site->marker->directive, "there is no common block '%s'", object->text);
  }
}

// A named constant is part of every device's program.
void add_objects(Op *directive, const Marker *marker, Values items) {
  VEC_FOR_EACH (object, marker->objects) {
    Site site = {directive, marker, items, &object};
    if (object.common_block)
      add_common_block(&site);
    else if (items.items[object.slot])
      add_variable(&site, items.items[object.slot], object.text);
  }
}

static bool is_mapped(const Op *construct, const Value *variable) {
  Values operands = op_group(construct, FIELD_dataClauseOperands);
  VEC_FOR_EACH (operand, operands)
    if (acc_var(operand->op) == variable)
      return true;
  return false;
}

// What is computed in the construct, a component or a section, is left to the implicit clauses.
void copy_reduced_objects(Op *construct, const Op *loop) {
  Values reductions = op_group(loop, FIELD_reductionOperands);
  VEC_FOR_EACH (reduction, reductions) {
    AccData data = clause_data(acc_var(reduction->op), op_text_attr(reduction->op, FIELD_name));
    data.clause = ACC_DATA_COPY;
    data.is_implicit = true;
    if (!value_is_inside(data.var, construct) && !is_mapped(construct, data.var))
      add_mapping(construct, OP_ACC_COPYIN, OP_ACC_COPYOUT, data);
  }
}
