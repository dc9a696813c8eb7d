// Lowers data clauses; see clause.h. A clause on an allocatable or a pointer maps the data alone,
// and attaches the descriptor if that is on the device too. From here until finish_entry_form(),
// all three kinds of private copy are an acc.private that says what it stands for.
#include "frontend/fortran/passes/clause.h"

#include "dialect/gw/gw.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/passes/passes.h"
#include "passes/acc/implicit_data.h"

// ---- Reading clauses

AccDataClause clause_kind(const Op *op) {
  return (AccDataClause)op_int_attr(op, PENDING_CLAUSE, acc_data_clause(op));
}

bool is_private_copy(const Op *op) {
  return op->code == OP_ACC_PRIVATE || op->code == OP_ACC_FIRSTPRIVATE ||
         op->code == OP_ACC_REDUCTION;
}

Values clause_operands(const Op *directive) {
  Values operands = {0};
  for (int is_private = 1; is_private >= 0; is_private--)
    VEC_FOR_EACH (use, directive->operands)
      if (acc_is_data_entry(use.value->op) && is_private_copy(use.value->op) == is_private)
        vec_push(&operands, use.value);
  return operands;
}

Variable *clause_variable(Lowering *lowering, const Op *op) {
  Value *result = op_result(op, 0);
  return variable_of(lowering, is_llvm_ptr(result->type) ? result : acc_var(op));
}

// Flang erases a directive whose condition is false, but leaves its clauses.
void erase_stray_clauses(Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    bool is_stray = acc_is_data_entry(op);
    if (is_stray)
      FOR_EACH_USE (use, op_result(op, 0))
        is_stray &= !acc_is_op(use->user) || acc_is_data_exit(use->user);
    if (!is_stray)
      continue;
    for (Op *exit; (exit = acc_exit_of(op));)
      op_erase(exit);
    op_replace(op, VALUES(acc_var(op)));
  }
}

void pass_fortran_erase_stray_clauses(Op *module, const PassOptions *options) {
  (void)options;
  erase_stray_clauses(module);
}

// ---- Addresses and bounds

View view_at(Lowering *lowering, Op *directive, Value *value) {
  Builder b = builder_before(directive);
  const Variable *variable = variable_of(lowering, value);
  const FirType *type = fir_type_of(value), *box = fir_referenced_box(type);
  View view = view_of_variable(&lowering->views, &b, value, variable->may_be_absent);
  const Type *element = (box ? box : type)->is_polymorphic ? NULL : fir_element(type)->llvm;
  if (element && view.unit != element && (variable->is_contiguous || view.rank == 0))
    view = view_with_unit_stride(&b, view, element);
  return view;
}

static Value *bounds_of(Builder *b, Value *lower, Value *upper, Value *stride, bool in_bytes) {
  return acc_build_bounds(b, (AccBounds){.lower = fir_convert(b, lower, I64),
                                         .upper = fir_convert(b, upper, I64),
                                         .stride = stride,
                                         .stride_in_bytes = in_bytes});
}

// Bounds that do not say where their dimension starts hold the subscripts as they were written.
static AccBounds counted_from_zero(Builder *b, AccBounds given, const Dimension *dim) {
  if (given.lower && !given.start)
    given.lower = llvm_sub(b, given.lower, dim->lower);
  if (given.upper && !given.start)
    given.upper = llvm_sub(b, given.upper, dim->lower);
  return given;
}

static bool is_dense(const View *view) {
  int64_t expected = 1, extent;
  for (int k = 0; k < view->rank; expected *= extent, k++)
    if (view->unit == I8 || !is_int(view->dims[k].stride, expected) ||
        !match_int(view->dims[k].extent, &extent))
      return false;
  return true;
}

// Fills in the address, the type and the bounds.
static void describe(Builder *b, AccData *data, Value *value, const View *view, Values section) {
  const FirType *type = fir_type_of(value);
  Value *zero = llvm_i64(b, 0), *one = llvm_i64(b, 1);
  int64_t bytes;
  data->var = view_address(b, view);
  // For a procedure pointer: Flang takes no varType that is the type of the address.
  data->var_type = fir_data(type)->llvm == PTR ? I64 : fir_data(type)->llvm;
  data->bounds = NO_VALUES;
  if (!match_int(view->element_bytes, &bytes) || !fir_element(type)->llvm) {
    data->var_type = I8;
    vec_push(&data->bounds, bounds_of(b, zero, llvm_sub(b, view->element_bytes, one), one, true));
  } else if (data->var_type && !section.count && is_dense(view)) {
    return;
  } else {
    data->var_type = fir_element(type)->llvm;
  }
  for (int k = 0; k < view->rank; k++) {
    AccBounds given = k < section.count ? acc_read_bounds(section.items[k]->op) : (AccBounds){0};
    given = counted_from_zero(b, given, &view->dims[k]);
    Value *upper = given.upper ? given.upper : llvm_sub(b, view->dims[k].extent, one);
    bool in_bytes = view->unit != data->var_type;
    vec_push(&data->bounds,
             bounds_of(b, given.lower ? given.lower : zero, upper,
                       in_bytes ? view_stride_bytes(b, view, k) : view->dims[k].stride, in_bytes));
  }
}

// A local variable's descriptor never reaches the device.
static bool may_attach(const Variable *variable) {
  const Op *declare = variable->declaration;
  return !is_op(declare, "fir.declare") || !made_by(op_operand(declare, 0), "fir.alloca");
}

static void set_descriptor_size(Op *op, const Value *value) {
  const FirType *box = fir_referenced_box(fir_type_of(value));
  if (op_value(op, FIELD_varPtrPtr))
    op_set_attr(op, GW_DESCRIPTOR_BYTES, attr_int(I64, llvm_size_of(box->llvm)));
}

static void mark_pending(Op *op, AccDataClause kind) {
  op_set_attr(op, PENDING_CLAUSE, attr_int(I32, kind));
  op_set_attr(op, FIELD_recipe, attr_symbol(pending_recipe(OP_ACC_PRIVATE)));
}

// ---- Explicit clauses

static Op *lower_private_copy(Builder *b, Op *directive, Op *old, AccData data) {
  static const char *const groups[] = {"firstprivateOperands", "reductionOperands"};
  data.clause = 0;
  Op *op = acc_build_entry(b, OP_ACC_PRIVATE, data);
  mark_pending(op, acc_default_clause(old->code));
  op_set_attr(op, PENDING_OPERATOR, op_attr(old, PENDING_OPERATOR));
  value_replace(op_result(old, 0), op_result(op, 0));
  op_erase(old);
  for (int i = 0; i < COUNT_OF(groups); i++) {
    Values moved = op_group(directive, groups[i]);
    op_set_group(directive, groups[i], NO_VALUES);
    VEC_FOR_EACH (value, moved)
      op_add_to_group(directive, FIELD_privateOperands, value);
  }
  return op;
}

static void retarget(Op *op, const AccData *data) {
  if (op_has_group(op, FIELD_var)) {
    op_set_group(op, FIELD_var, VALUES(data->var));
    op_set_attr(op, FIELD_varType, attr_type(data->var_type));
  }
  op_set_group(op, FIELD_bounds, data->bounds);
  op_set_attr(op, FIELD_name, attr_string(data->name));
}

static bool names_pointer_itself(const Op *op) {
  return clause_kind(op) == ACC_DATA_ATTACH || clause_kind(op) == ACC_DATA_DETACH;
}

static bool moves_no_pointer(const Op *op) {
  AccDataClause kind = clause_kind(op);
  return kind == ACC_DATA_UPDATE_HOST || kind == ACC_DATA_UPDATE_SELF ||
         kind == ACC_DATA_UPDATE_DEVICE || kind == ACC_DATA_USE_DEVICE ||
         kind == ACC_DATA_DEVICEPTR;
}

static Op *lower_mapping(Builder *b, Op *op, const Variable *variable, AccData data) {
  Value *value = acc_var(op);
  const FirType *box = fir_referenced_box(fir_type_of(value));
  if (box && !moves_no_pointer(op) && (may_attach(variable) || names_pointer_itself(op)))
    op_set_group(op, FIELD_varPtrPtr, VALUES(fir_convert(b, value, PTR)));
  // A module's allocatable starts as a descriptor on each device, where routines find its data.
  if (box && (names_pointer_itself(op) || op_enclosing(op, OP_ACC_GLOBAL_CTOR))) {
    data = (AccData){.var = fir_convert(b, value, PTR), .var_type = box->llvm, .name = data.name};
    if (!names_pointer_itself(op))
      op_set_group(op, FIELD_varPtrPtr, NO_VALUES);
  }
  set_descriptor_size(op, value);
  op_insert(op, b->block, b->before);
  op_result(op, 0)->type = PTR;
  retarget(op, &data);
  FOR_EACH_USE (use, op_result(op, 0))
    if (acc_is_data_exit(use->user))
      retarget(use->user, &data);
  return op;
}

static bool lacks_last_bound(const View *view, Values bounds) {
  return view->rank && is_int(view->dims[view->rank - 1].extent, -1) &&
         !(bounds.count && acc_read_bounds(vec_last(&bounds)->op).upper);
}

// The copy of an absent argument is made all the same, from somewhere.
static Value *or_room(Builder *b, AccData data) {
  Value *room = fir_convert(b, fir_temporary(b, data.var_type), PTR);
  return llvm_select(b, fir_is_null(b, data.var), room, data.var);
}

Clauses lower_clauses(Lowering *lowering, Op *directive) {
  Clauses clauses = {0};
  Values operands = clause_operands(directive);
  VEC_FOR_EACH (operand, operands) {
    Op *op = operand->op;
    if (is_llvm_ptr(operand->type))
      continue; // a declare_exit names what its declare_enter did
    Value *value = acc_var(op);
    Clause clause = {.variable = variable_of(lowering, value)};
    if (fir_data(fir_type_of(value))->kind == FIR_ARRAY && !fir_rank(fir_type_of(value)))
      diag_error(op->loc,
                 "'%s' has an assumed rank, so it can only be moved, and must not be optional, "
                 "allocatable or a pointer",
                 op_text_attr(op, FIELD_name));
    clause.view = view_at(lowering, directive, value);
    VEC_FOR_EACH (earlier, clauses) // passes match clauses on one variable by their address
      if (earlier.variable == clause.variable)
        clause.view.base = earlier.view.base;

    Builder b = builder_before(directive);
    b.loc = op->loc;
    AccData data = acc_read_data(op);
    data.name = data.name && *data.name ? data.name : clause.variable->name;
    if (is_private_copy(op) && lacks_last_bound(&clause.view, data.bounds))
      diag_error(op->loc, "'%s' has an assumed size, so its private copy needs bounds", data.name);
    describe(&b, &data, value, &clause.view, data.bounds);
    // Passes take every use of a private variable's address to mean the copy, but the selector of
    // an associate name is not private.
    if (op->code == OP_ACC_PRIVATE && clause.variable->is_association)
      data.var = llvm_alloca(&b, I8, NULL);
    else if (is_private_copy(op) && is_optional_argument(clause.variable) && !data.bounds.count)
      data.var = or_room(&b, data);
    clause.op = is_private_copy(op) ? lower_private_copy(&b, directive, op, data)
                                    : lower_mapping(&b, op, clause.variable, data);
    map_put(&lowering->variables, op_result(clause.op, 0), clause.variable);
    if (lowering->copies_deeply)
      map_deeply(directive, clause.op, value);
    vec_push(&clauses, clause);
  }
  return clauses;
}

// ---- Implicit clauses

static OpCode entry_code(AccDataClause kind) {
  switch (kind) {
  case ACC_DATA_FIRSTPRIVATE:
    return OP_ACC_PRIVATE;
  case ACC_DATA_PRESENT:
    return OP_ACC_PRESENT;
  case ACC_DATA_NO_CREATE:
    return OP_ACC_NOCREATE;
  case ACC_DATA_DEVICEPTR:
    return OP_ACC_DEVICEPTR;
  case ACC_DATA_CREATE:
    return OP_ACC_CREATE;
  default:
    return OP_ACC_COPYIN;
  }
}

Op *add_implicit_mapping(Lowering *lowering, Op *construct, AccDataClause kind, Value *value,
                         const View *view, Values bounds) {
  Variable *variable = variable_of(lowering, value);
  Builder b = builder_before(construct);
  OpCode code = entry_code(kind);
  AccData data = {.name = variable->name, .is_implicit = true};
  data.clause = code == OP_ACC_PRIVATE ? 0 : kind;
  describe(&b, &data, value, view, bounds);
  if (fir_referenced_box(fir_type_of(value)) && may_attach(variable) && code != OP_ACC_DEVICEPTR &&
      code != OP_ACC_PRIVATE)
    data.var_ptr_ptr = fir_convert(&b, value, PTR);
  Op *op;
  if (code == OP_ACC_PRIVATE) {
    op = acc_build_entry(&b, code, data);
    mark_pending(op, kind);
    op_add_to_group(construct, FIELD_privateOperands, op_result(op, 0));
  } else {
    op = add_implicit_clause(construct, code, data);
    set_descriptor_size(op, value);
  }
  if (lowering->copies_deeply)
    map_deeply(construct, op, value);
  map_put(&lowering->variables, op_result(op, 0), variable);
  return op;
}
