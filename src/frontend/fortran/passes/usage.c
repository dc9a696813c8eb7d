// Finds what a construct uses from outside; see usage.h.
#include "frontend/fortran/passes/usage.h"

#include "frontend/fortran/passes/passes.h"

Op *clause_on(Lowering *lowering, const Op *directive, const Variable *variable) {
  Values operands = clause_operands(directive);
  VEC_FOR_EACH (operand, operands)
    if (clause_variable(lowering, operand->op) == variable &&
        clause_kind(operand->op) != ACC_DATA_ATTACH)
      return operand->op;
  return NULL;
}

Op *visible_clause(Lowering *lowering, const Op *op, const Variable *variable) {
  Op *clause = NULL;
  while (!clause && (op = op_enclosing(op, OP_ACC_DATA)))
    clause = clause_on(lowering, op, variable);
  VEC_FOR_EACH (declare, lowering->declares)
    clause = clause ? clause : clause_on(lowering, declare, variable);
  return clause;
}

static bool is_in_loop_with(Lowering *lowering, const Op *op, AccDataClause kind,
                            const Variable *variable) {
  while ((op = op_enclosing(op, OP_ACC_LOOP))) {
    const Op *clause = clause_on(lowering, op, variable);
    if (clause && clause_kind(clause) == kind)
      return true;
  }
  return false;
}

static bool may_span_gangs(const Op *loop) {
  if (acc_entries(loop, ACC_CLAUSE_GANG).count)
    return true;
  for (const Op *op = loop; (op = op_enclosing(op, OP_ACC_LOOP));)
    if (!acc_find_entry(op, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE))
      return false;
  return !acc_entries(loop, ACC_CLAUSE_WORKER).count && !acc_entries(loop, ACC_CLAUSE_VECTOR).count;
}

static bool is_address(const Value *value) {
  FirKind kind = fir_type_of(value)->kind;
  return kind == FIR_REFERENCE || kind == FIR_BOX || kind == FIR_OTHER;
}

typedef struct {
  Lowering *lowering;
  Usage *usage;
  const Op *scope;
  const Variable *variable;
} Search;

// `is_part`: the value is the address of an element or a component.
static void follow(const Search *search, Value *value, bool is_part) {
  Usage *usage = search->usage;
  FOR_EACH_USE (use, value) {
    Op *user = use->user;
    usage->has_private_copy |= is_private_copy(user) && op_is_inside(user, search->scope);
    if (!op_is_inside(user, search->scope) || user->code == OP_ACC_PRIVATE ||
        (is_op(user, "fir.box_dims fir.box_elesize fir.is_present") && !is_part))
      continue;
    bool reads = is_op(user, "fir.load") && (is_part || !derives_address(user));
    if (!reads && derives_address(user) && is_address(op_result(user, 0))) {
      bool selects = is_op(user, "fir.coordinate_of fir.array_coor");
      usage->is_used_whole |= selects && !is_part && fir_component(user) < 0;
      follow(search, op_result(user, 0), is_part || selects);
      continue;
    }
    if (!is_part && fir_referenced_box(fir_type_of(value)) && !is_private_copy(user))
      usage->changes_descriptor = true;
    if (is_in_loop_with(search->lowering, user, ACC_DATA_PRIVATE, search->variable))
      continue;
    usage->is_touched = true;
    usage->is_used_whole |= !is_part;
    usage->is_written |= !reads && user->code != OP_ACC_FIRSTPRIVATE;
    if (user->code == OP_ACC_REDUCTION)
      usage->is_shared |= may_span_gangs(op_result(user, 0)->uses->user);
    else if (!is_in_loop_with(search->lowering, user, ACC_DATA_REDUCTION, search->variable))
      usage->has_plain_use = true;
    usage->is_shared |= use_index(use) == 0 && starts_with(user->name, "acc.atomic.");
    usage->is_shared |= op_attr(user, INDEX_STORE) != NULL;
  }
}

void note_usage(Lowering *lowering, Usage *usage, Value *value, const Op *scope) {
  follow(&(Search){lowering, usage, scope, variable_of(lowering, value)}, value, false);
}

bool calls_procedures(const Op *construct) {
  Ops calls = ops_named(construct, "fir.call fir.dispatch");
  VEC_FOR_EACH (call, calls)
    if (starts_with(fir_callee(call), "_Q") || op_attr(call, FIELD_procedure_attrs) ||
        !*fir_callee(call))
      return true;
  return false;
}

// ---- Sinking

// A named constant is in every device's program, so it needs no clause.
static bool is_constant_data(const Op *op) {
  const Op *global = is_op(op, "fir.declare") ? global_of(op) : NULL;
  return global && op_attr(global, FIELD_constant);
}

static Value *sink(Builder *b, Map *copies, Value *value) {
  Op *op = value->op;
  if (map_get(copies, value) || !op)
    return mapped(copies, value);
  if (is_constant_data(op))
    return sink(b, copies, op_operand(op, 0));
  if (!fir_is_addressing(op) || (global_of(op) && !op_attr(global_of(op), FIELD_constant)))
    return value;
  Values operands = op_operands(op);
  VEC_FOR_EACH (operand, operands)
    map_put(copies, operand, sink(b, copies, operand));
  build_clone(b, op, copies);
  return mapped(copies, value);
}

void sink_addressing(Op *op) {
  sink_addressing_up_to(op, NULL);
}

void sink_addressing_up_to(Op *op, Value *kept) {
  Values outside = op_live_ins(op);
  Builder b = builder_at_start(op_body(op, 0), op->loc);
  Map copies = {0};
  if (kept)
    map_put(&copies, kept, kept);
  VEC_FOR_EACH (value, outside) {
    Value *copy = sink(&b, &copies, value);
    if (copy != value)
      value_replace_inside(value, copy, op);
  }
}
