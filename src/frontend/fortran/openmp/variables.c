// The variables of a directive's clauses, on HLFIR. Each gets the data op of the OpenACC clause
// that treats it most alike, by which replace_carriers() finds its address and bounds again.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/directives/objects.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/passes/carriers.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

typedef struct {
  const OpenmpSource *source;
  Construct *construct;
  Op *carrier;
  Values items;
  Builder *b;
} Site;

void pass_to_marker(const Construct *construct, Builder *b, int slot, Value *value) {
  fir_call(b, is_llvm_ptr(value->type) ? ADDRESS_FUNCTION : VALUE_FUNCTION, NULL,
           VALUES(llvm_i32(b, construct->number), llvm_i32(b, slot), value));
}

// Adds a copy of the variable to the clause of that kind, which is made if the given one is not.
static void add_item(const Site *site, Clause *clause, ClauseKind kind, const Variable *variable,
                     Item item) {
  if (kind != clause->kind) {
    unsigned leaves = clause->leaves;
    bool is_on_loop = clause->is_on_loop;
    clause = add_clause(site->construct->directive, kind, clause->name);
    clause->leaves = leaves;
    clause->is_on_loop = is_on_loop;
  }
  Variable *copy = arena_copy(variable, sizeof *variable);
  copy->slot = site->construct->items.count;
  item.depth = -1;
  vec_push(&site->construct->items, item);
  vec_push(&clause->variables, copy);
}

// ---- Addresses

Value *address_of_data(Builder *b, Value *variable) {
  if (fir_referenced_box(fir_type_of(variable)))
    variable = fir_load(b, variable);
  if (fir_type_of(variable)->kind == FIR_BOX) {
    const Type *data = fir_unwrap(variable->type);
    variable = fir_build(b, "fir.box_addr", VALUES(variable),
                         fir_type(data)->kind == FIR_REFERENCE ? data : fir_wrap("ref", data));
  }
  return fir_convert(b, variable, PTR);
}

static void add_address(const Site *site, Clause *clause, const Variable *variable, Object object) {
  Value *item = site->items.items[object.slot];
  if (!item || fir_data(fir_type_of(item)) == fir_type_of(item)) {
    directive_error(site->construct->directive, "expected a variable in '%s'",
                    token_text(clause->name));
    return;
  }
  pass_to_marker(site->construct, site->b, object.slot, address_of_data(site->b, item));
  if (clause->kind == CLAUSE_OMP_COPYPRIVATE && !fir_data(fir_type_of(item))->llvm)
    directive_error(site->construct->directive, "'%s' must have a fixed size to be copyprivate",
                    object.text);
  add_item(site, clause, clause->kind, variable,
           (Item){.name = object.text,
                  .address_slot = object.slot,
                  .type = fir_data(fir_type_of(item))->llvm,
                  .definition = -1});
}

// ---- Data ops

static bool is_c_pointer(const Value *variable) {
  const FirType *type = variable ? fir_data(fir_type_of(variable)) : NULL;
  return type && type->kind == FIR_RECORD && equals(type->name, C_POINTER_TYPE);
}

// A variable of another type than C_PTR is its own data.
static ClauseKind true_kind(const Clause *clause, const Value *variable) {
  if (clause->kind == CLAUSE_OMP_IS_DEVICE_PTR)
    return is_c_pointer(variable) ? CLAUSE_FIRSTPRIVATE : CLAUSE_OMP_HAS_DEVICE_ADDR;
  if (clause->kind == CLAUSE_OMP_USE_DEVICE_PTR && !is_c_pointer(variable))
    return CLAUSE_OMP_USE_DEVICE_ADDR;
  return clause->kind;
}

static ClauseKind kind_of_map(const Directive *directive, int64_t flags) {
  bool is_to = flags & OMP_MAP_TO, is_from = flags & OMP_MAP_FROM;
  if (directive->leaves == LEAF_UPDATE)
    return is_to ? CLAUSE_DEVICE : CLAUSE_HOST;
  if (directive->leaves == LEAF_EXIT_DATA)
    return is_from ? CLAUSE_COPYOUT : CLAUSE_DELETE;
  return is_to ? (is_from ? CLAUSE_COPY : CLAUSE_COPYIN) : is_from ? CLAUSE_COPYOUT : CLAUSE_CREATE;
}

static ClauseKind likeness_of(const Directive *directive, const Clause *clause, ClauseKind kind) {
  switch (kind) {
  case CLAUSE_OMP_MAP:
    return kind_of_map(directive, clause->constant);
  case CLAUSE_OMP_HAS_DEVICE_ADDR:
    return CLAUSE_DEVICEPTR;
  case CLAUSE_OMP_USE_DEVICE_PTR:
  case CLAUSE_OMP_USE_DEVICE_ADDR:
    return CLAUSE_USE_DEVICE;
  case CLAUSE_PRIVATE:
  case CLAUSE_REDUCTION:
    return kind;
  default:
    return CLAUSE_FIRSTPRIVATE;
  }
}

// The passes must know that the construct changes the original, as it does a reduction's.
static void mark_as_result(Op *carrier, Op *copy) {
  AccData data = acc_read_data(copy);
  data.clause = 0;
  Values kept = op_group(carrier, FIELD_firstprivateOperands);
  kept.count--;
  op_set_group(carrier, FIELD_firstprivateOperands, kept);
  op_erase(copy);
  add_reduction(carrier, data, REDUCE_ADD);
}

// Each thread has its own association. A construct as a whole has one in any case.
static void own_pointer(Op *carrier, Value *pointer, bool is_copied) {
  const Type *type = fir_unwrap(pointer->type);
  Builder b = builder_at_start(op_body(carrier, 0), carrier->loc);
  Value *own = fir_local(&b, type, place_name(place_of(pointer)));
  VEC_FOR_EACH (result, pointer->op->results)
    value_replace_inside(result, own, carrier);
  if (is_copied)
    fir_store(&b, fir_load(&b, pointer), own);
  else
    llvm_store(&b, llvm_zero(&b, fir_type(type)->llvm), fir_convert(&b, own, PTR));
}

static bool is_pointer(const Value *variable) {
  const FirType *box = variable ? fir_referenced_box(fir_type_of(variable)) : NULL;
  return box && box->is_pointer;
}

static void note_data_op(const Site *site, Clause *clause, ClauseKind kind,
                         const Variable *variable, Op *op, int definition) {
  Item item = {
      .name = op_text_attr(op, FIELD_name), .address_slot = NO_SLOT, .definition = definition};
  if (op->code == OP_ACC_REDUCTION)
    item.reduction = reduction_from_attr(op_attr(op, PENDING_OPERATOR));
  note_record_type(op, acc_var(op));
  if (kind == CLAUSE_OMP_LASTPRIVATE || kind == CLAUSE_OMP_LINEAR || definition >= 0)
    mark_as_result(site->carrier, op);
  add_item(site, clause, kind, variable, item);
}

// A common block may have several, and a named constant has none.
static void add_data_ops(const Site *site, Clause *clause, const Variable *variable,
                         Object object) {
  Value *value = object.common_block ? NULL : site->items.items[object.slot];
  ClauseKind kind = true_kind(clause, value);
  if (is_pointer(value) && (kind == CLAUSE_PRIVATE || kind == CLAUSE_FIRSTPRIVATE)) {
    if (kind == CLAUSE_PRIVATE || site->construct->part == PART_LEAVES)
      own_pointer(site->carrier, value, kind == CLAUSE_FIRSTPRIVATE);
    return;
  }
  Directive directive = *site->construct->directive;
  int definition =
      kind == CLAUSE_REDUCTION && value
          ? find_definition(site->source, site->construct, spell_compact(clause->declared),
                            fir_element_type(value->type))
          : -1;
  if (kind == CLAUSE_REDUCTION && clause->reduction == REDUCE_NONE && definition < 0) {
    directive_error(&directive, "no reduction '%s' is declared for the type of '%s'",
                    spell_compact(clause->declared), object.text);
    return;
  }
  Clause likeness = {.kind = definition >= 0 ? CLAUSE_FIRSTPRIVATE
                                             : likeness_of(&directive, clause, kind),
                     .name = clause->name,
                     .reduction = clause->reduction};
  object.clause = &likeness;
  Marker marker = {.directive = &directive, .objects = {.items = &object, .count = 1}};
  Op *previous = site->carrier->prev;
  add_objects(site->carrier, &marker, site->items);
  Ops added = {0};
  for (Op *op = previous->next; op != site->carrier; op = op->next)
    if (acc_is_data_entry(op))
      vec_push(&added, op);
  VEC_FOR_EACH (op, added)
    note_data_op(site, clause, kind, variable, op, definition);
}

static void add_default_copies(Site site) {
  Directive *directive = site.construct->directive;
  DefaultCopies copies = find_default_copies(site.source, site.construct, site.carrier);
  if (!copies.declares.count)
    return;
  Clause *clause = add_clause(directive, copies.kind, directive->tokens.begin);
  clause->leaves = copies.leaf;
  clause->is_on_loop = true;
  VEC_FOR_EACH (declare, copies.declares) {
    const char *name = source_name(op_text_attr(declare, FIELD_uniq_name));
    Variable variable = {.tokens = lex_line(name, directive->pragma)};
    variable.base = variable.tokens;
    site.items = VALUES(op_result(declare, fir_type_of(op_result(declare, 0))->kind == FIR_OTHER));
    add_data_ops(&site, clause, &variable, (Object){.text = name});
  }
}

void add_variables(const OpenmpSource *source, Construct *construct, Op *carrier, Values items,
                   Builder *b) {
  Site site = {source, construct, carrier, items, b};
  VEC(Variable *) written = {0};
  const Clause *previous = NULL;
  VEC_FOR_EACH (object, construct->marker->objects) {
    for (int i = 0; object.clause != previous && i < object.clause->variables.count; i++)
      vec_push(&written, object.clause->variables.items[i]);
    previous = object.clause;
  }
  VEC_FOR_EACH (object, construct->marker->objects)
    ((Clause *)object.clause)->variables.count = 0;
  VEC_FOR_EACH (object, construct->marker->objects) {
    Clause *clause = (Clause *)object.clause;
    (is_carried(clause) ? add_data_ops : add_address)(&site, clause, written.items[object_index],
                                                      object);
  }
  if (construct->part == PART_LEAVES)
    add_default_copies(site);
}

// ---- Indices

static void note_depth(Construct *construct, const Op *carrier, const Value *variable, int depth) {
  Values results = op_group(carrier, FIELD_reductionOperands);
  VEC_FOR_EACH (result, results)
    for (int i = 0; acc_var(result->op) == variable && i < construct->items.count; i++)
      if (equals(construct->items.items[i].name, op_text_attr(result->op, FIELD_name)))
        construct->items.items[i].depth = depth;
}

static void own_index(Construct *construct, Op *carrier, Value *variable, int depth) {
  note_depth(construct, carrier, variable, depth);
  Builder b = builder_at_start(op_body(carrier, 0), carrier->loc);
  Value *own = fir_local(&b, fir_unwrap(variable->type), do_variable_name(variable));
  Values names = made_by(variable, "hlfir.declare") ? variable->op->results : VALUES(variable);
  VEC_FOR_EACH (name, names)
    value_replace_inside(name, own, carrier);
  b = builder_after(carrier);
  if (construct->directive->leaves == LEAF_SIMD || construct->directive->leaves == LEAF_LOOP)
    store_final_index(&b, loop_control(carrier, depth), variable);
}

void own_indices(Construct *construct, Op *carrier) {
  Ops stores = ops_named(carrier, "fir.store");
  VEC_FOR_EACH (store, stores) {
    const Value *index = without_converts(op_operand(store, 0));
    if (!index->op && index->block == op_body(carrier, 0) &&
        !value_is_inside(op_operand(store, 1), carrier))
      own_index(construct, carrier, op_operand(store, 1), index->index);
  }
}
