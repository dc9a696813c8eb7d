// Lowers the directives of each function. A region stops using the host's variables: each is built
// again inside it from its clause's result and its view. A compute construct first gets the
// implicit clauses, which only Fortran's types can size, and a second version for arrays that turn
// out not to have unit stride.
#include "dialect/gw/gw.h"
#include "frontend/fortran/passes/implicit_maps.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"
#include "passes/acc/implicit_data.h"

#include <string.h>

// A value that a region takes from outside, and that leads to a variable's data.
typedef struct {
  Value *value;
  Variable *variable;
  Usage usage;
  View view;
  Op *clause; // NULL: the region keeps the host's address
} Capture;
typedef VEC(Capture) Captures;

static bool has_descriptor(const Value *value) {
  return fir_type_of(value)->kind == FIR_BOX || fir_referenced_box(fir_type_of(value));
}

// Flang allocates a region's temporaries in the function; finish_entry_form() moves them.
static bool is_temporary_of(const Value *value, const Op *op) {
  if (!made_by(value, "fir.alloca"))
    return false;
  FOR_EACH_USE (use, value)
    if (!op_is_inside(use->user, op))
      return false;
  return true;
}

static Captures find_captures(Lowering *lowering, Op *op) {
  Captures captures = {0};
  Values outside = op_live_ins(op);
  VEC_FOR_EACH (value, outside) {
    FirKind kind = fir_type_of(value)->kind;
    if ((kind == FIR_REFERENCE || kind == FIR_BOX || is_llvm_ptr(value->type)) &&
        !is_temporary_of(value, op))
      vec_push(&captures, (Capture){.value = value, .variable = variable_of(lowering, value)});
  }
  for (int i = 0; i < captures.count; i++)
    VEC_FOR_EACH (other, captures)
      if (other.variable == captures.items[i].variable)
        note_usage(lowering, &captures.items[i].usage, other.value, op);
  return captures;
}

static const Clause *find_clause(Clauses clauses, const Variable *variable) {
  VEC_FOR_EACH (clause, clauses)
    if (clause.variable == variable && clause_kind(clause.op) != ACC_DATA_ATTACH)
      return &clauses.items[clause_index];
  return NULL;
}

// The variable as a value of the capture's type, with its data at `base`.
static Value *rebuild(Lowering *lowering, Builder *b, const Capture *capture, Value *base) {
  const Type *type = capture->value->type;
  View view = capture->view;
  view.base = base;
  Value *value;
  if (!has_descriptor(capture->value))
    value = fir_convert(b, base, type);
  else if (capture->usage.changes_descriptor && fir_referenced_box(fir_type(type)))
    value = view_descriptor(b, fir_unwrap(type), &view);
  else
    value = view_stand_in(&lowering->views, b, type, view);
  if (made_by(value, "fir.alloca")) { // it must last for the whole region
    Builder start = builder_before(value->op);
    Value *local = fir_local(&start, fir_unwrap(type), capture->variable->name);
    value_replace(value, local);
    value = local;
  }
  map_put(&lowering->variables, value, capture->variable);
  return value;
}

// ---- Loops and host_data

static void bind_clauses(Lowering *lowering, Op *op) {
  if (!clause_operands(op).count)
    return;
  sink_addressing(op);
  Captures captures = find_captures(lowering, op);
  Ops components = ops_named(op, "fir.coordinate_of");
  VEC_FOR_EACH (component, components) {
    Value *value = op_result(component, 0);
    if (fir_component(component) >= 0)
      vec_push(&captures, (Capture){.value = value, .variable = variable_of(lowering, value)});
  }
  Clauses clauses = lower_clauses(lowering, op);
  Builder b = builder_at_start(op_body(op, 0), op->loc);
  VEC_FOR_EACH (capture, captures) {
    const Clause *clause = find_clause(clauses, capture.variable);
    if (!clause)
      continue;
    if (has_descriptor(capture.value))
      capture.view =
          value_is_inside(capture.value, op) ? clause->view : view_at(lowering, op, capture.value);
    value_replace_inside(capture.value, rebuild(lowering, &b, &capture, op_result(clause->op, 0)),
                         op);
  }
}

// ---- Implicit clauses

static bool has_default(const Op *construct, AccDefault wanted) {
  for (const Op *op = construct; op; op = op_enclosing(op, OP_ACC_DATA))
    if (op_attr(op, FIELD_defaultAttr))
      return enum_value(&acc_defaults, op_attr(op, FIELD_defaultAttr), -1) == wanted;
  return false;
}

// The standard wants scalars named too, but programs written for other compilers leave them out.
static void check_default_none(const Op *construct, const Capture *capture) {
  if (has_default(construct, ACC_DEFAULT_NONE) && fir_rank(fir_type_of(capture->value)) &&
      is_op(capture->variable->declaration, "fir.declare") && !capture->variable->is_association)
    diag_error(construct->loc, "default(none) needs a data clause for '%s'",
               capture->variable->name);
}

static bool is_plain_scalar(const Capture *capture) {
  const FirType *type = fir_type_of(capture->value);
  return type->kind == FIR_REFERENCE && fir_is_number(type->target) &&
         !capture->variable->may_be_absent && !capture->variable->is_component;
}

static AccDataClause implicit_kind(Lowering *lowering, Op *construct, const Capture *capture) {
  const Variable *variable = capture->variable;
  const Op *visible = visible_clause(lowering, construct, variable);
  if (visible && (clause_kind(visible) == ACC_DATA_DEVICEPTR || visible->code == OP_ACC_NOCREATE))
    return clause_kind(visible);
  if (made_by(capture->value, "fir.allocmem"))
    return ACC_DATA_CREATE;
  bool is_written = capture->usage.is_written && !variable->is_read_only;
  bool is_named = visible || variable->is_declared ||
                  (variable->parent && (visible_clause(lowering, construct, variable->parent) ||
                                        clause_on(lowering, construct, variable->parent)));
  if (!is_named)
    check_default_none(construct, capture);
  bool is_shared = construct->code == OP_ACC_KERNELS || capture->usage.is_shared ||
                   !capture->usage.has_plain_use || (op_attr(construct, FROM_STDPAR) && is_written);
  if (is_plain_scalar(capture) && !is_named && !is_shared)
    return ACC_DATA_FIRSTPRIVATE;
  if (has_default(construct, ACC_DEFAULT_PRESENT) &&
      !fir_is_number(fir_data(fir_type_of(capture->value))))
    // The standard asks only that the record be present: the region may never reach a component.
    return variable->is_component && has_descriptor(capture->value) ? ACC_DATA_NO_CREATE
                                                                    : ACC_DATA_PRESENT;
  return is_written ? ACC_DATA_COPY : ACC_DATA_COPYIN;
}

static Op *add_implicit(Lowering *lowering, Op *construct, const Capture *capture) {
  const View *view = &capture->view;
  AccDataClause kind = implicit_kind(lowering, construct, capture);
  const Op *visible = visible_clause(lowering, construct, capture->variable);
  Values bounds = {0};
  if ((view->rank && is_int(view->dims[view->rank - 1].extent, -1)) ||
      has_unknown_size(capture->value, construct)) {
    bounds = visible ? op_group(visible, FIELD_bounds) : bounds;
    if (bounds.count != view->rank)
      return NULL;
  }
  if (op_attr(construct, CARRIER))
    return add_implicit_map(
        lowering, construct,
        (ImplicitData){kind, capture->value, view, bounds, capture->usage.is_written});
  if (!visible)
    diag_remark(construct->loc, "implicit %s(%s)%s",
                enum_name(&acc_data_clauses, kind) + sizeof "acc", capture->variable->name,
                kind == ACC_DATA_COPY || kind == ACC_DATA_COPYIN ? ", unless already present" : "");
  return add_implicit_mapping(lowering, construct, kind, capture->value, view, bounds);
}

// As `blocks(i)%u` and `blocks(j)%u` may. Names leave the subscripts out.
static bool may_be_same_element(const Variable *a, const Variable *b) {
  return a != b && (strchr(a->name, '(') || strchr(b->name, '(')) &&
         (starts_with(a->name, b->name) || starts_with(b->name, a->name));
}

// Fortran promises that data changed through one name is not reached through another.
static void mark_restrict(Captures captures, bool has_calls) {
  Map reached = {0};
  VEC_FOR_EACH (capture, captures) {
    if (capture.variable->is_association)
      return;
    if (capture.usage.is_used_whole)
      set_add(&reached, capture.variable);
  }
  VEC_FOR_EACH (capture, captures) {
    bool is_alone = !capture.variable->may_alias && !(capture.variable->is_global && has_calls);
    for (const Variable *around = capture.variable->parent; around; around = around->parent)
      is_alone &= !set_has(&reached, around);
    VEC_FOR_EACH (other, captures)
      is_alone &= !may_be_same_element(capture.variable, other.variable);
    if (is_alone && capture.clause && !is_private_copy(capture.clause))
      op_set_attr(capture.clause, GW_RESTRICT, attr_unit());
  }
}

// A routine reads a module's allocatable or pointer through its descriptor on the device. Without a
// declare directive, the construct puts that there, and attaches the data.
static void map_descriptor(Lowering *lowering, Op *construct, const Op *declare, Usage usage) {
  Builder b = builder_before(construct);
  Value *value = op_result(build_clone(&b, op_operand(declare, 0)->op, &(Map){0}), 0);
  Capture capture = {.value = value, .variable = variable_of(lowering, value), .usage = usage};
  add_implicit_clause(construct, OP_ACC_COPYIN,
                      (AccData){.var = fir_convert(&b, value, PTR),
                                .var_type = fir_type_of(value)->target->llvm,
                                .name = capture.variable->name});
  capture.view = view_at(lowering, construct, value);
  add_implicit(lowering, construct, &capture);
}

static void map_descriptors_of_callees(Lowering *lowering, Op *construct) {
  Ops callers = {0}, declares = {0};
  Map usages = {0}, seen = {0};
  vec_push(&callers, construct);
  VEC_FOR_EACH (caller, callers) {
    Ops ops = ops_named(caller, "fir.call fir.declare");
    VEC_FOR_EACH (op, ops) {
      Op *callee = symbol_lookup(lowering->module, fir_callee(op));
      if (callee && set_add(&seen, callee))
        vec_push(&callers, callee);
      const Op *global = global_of(op);
      if (!global || op_attr(global, ACC_DECLARE_ATTR) ||
          !fir_referenced_box(fir_type_of(op_operand(op, 0))) ||
          !made_by(op_operand(op, 0), "fir.address_of"))
        continue;
      if (!map_get(&usages, global)) {
        map_put(&usages, global, NEW(Usage));
        vec_push(&declares, op);
      }
      note_usage(lowering, map_get(&usages, global), op_result(op, 0), caller);
    }
  }
  VEC_FOR_EACH (declare, declares) {
    const Usage *usage = map_get(&usages, global_of(declare));
    if (usage->is_touched)
      map_descriptor(lowering, construct, declare, *usage);
  }
}

static Captures capture_variables(Lowering *lowering, Op *construct) {
  Captures captures = find_captures(lowering, construct);
  Clauses clauses = lower_clauses(lowering, construct);
  bool has_calls = calls_procedures(construct);
  for (int i = 0; i < captures.count; i++) {
    Capture *capture = &captures.items[i];
    const Clause *clause = find_clause(clauses, capture->variable);
    capture->clause = clause ? clause->op : NULL;
    if (is_llvm_ptr(capture->value->type))
      continue;
    capture->view = view_at(lowering, construct, capture->value);
    if (clause || !capture->usage.is_touched)
      continue;
    // What a callee writes under its own name must come back too.
    capture->usage.is_written |= has_calls && capture->variable->is_global;
    capture->clause = add_implicit(lowering, construct, capture);
    if (capture->clause)
      vec_push(&clauses, (Clause){capture->variable, capture->clause, capture->view});
  }
  VEC_FOR_EACH (capture, captures)
    if (capture.clause && !is_private_copy(capture.clause) && !capture.variable->may_be_absent &&
        !is_llvm_ptr(capture.value->type) && !has_descriptor(capture.value))
      op_set_attr(capture.clause, GW_NOT_NULL, attr_unit());
  map_descriptors_of_callees(lowering, construct);
  mark_restrict(captures, has_calls);
  return captures;
}

// ---- Versions

// The element type if the capture is an array whose strides may or may not be multiples of it.
static const Type *strided_element(const Capture *capture) {
  const Type *element = fir_element(fir_type_of(capture->value))->llvm;
  bool is_strided = capture->view.rank && !capture->variable->is_contiguous &&
                    match_int(capture->view.element_bytes, NULL) && capture->usage.is_touched;
  return is_strided ? element : NULL;
}

// Puts the construct with its clauses in the first branch of a fir.if, and a copy in the second.
static Op *add_version(Lowering *lowering, Op *construct, Value *condition, Map *copies) {
  Ops ops = {0};
  Values operands = clause_operands(construct);
  VEC_FOR_EACH (operand, operands)
    vec_push(&ops, operand->op);
  vec_push(&ops, construct);
  VEC_FOR_EACH (operand, operands)
    if (acc_exit_of(operand->op))
      vec_push(&ops, acc_exit_of(operand->op));

  Builder b = builder_before(construct);
  Op *branch = fir_if(&b, condition), *copy = NULL;
  Builder second = builder_before(op_body(branch, 1)->last);
  VEC_FOR_EACH (op, ops) {
    op_move_before(op, op_body(branch, 0)->last);
    Op *clone = build_clone(&second, op, copies);
    copy = op == construct ? clone : copy;
  }
  VEC_FOR_EACH (operand, operands)
    map_put(&lowering->variables, mapped(copies, operand), variable_of(lowering, operand));
  return copy;
}

static Value *unless_absent(Builder *b, Op *construct, Value *copy, Value *original) {
  Builder outside = builder_before(construct);
  return llvm_select(b, fir_is_null(&outside, original), llvm_zero(b, PTR), copy);
}

static void bind_captures(Lowering *lowering, Op *construct, Captures captures, const Map *copies) {
  Builder b = builder_at_start(op_body(construct, 0), construct->loc);
  VEC_FOR_EACH (capture, captures) {
    if (!capture.clause && !has_descriptor(capture.value))
      continue;
    Value *base = capture.clause ? mapped(copies, op_result(capture.clause, 0)) : capture.view.base;
    if (capture.clause && is_private_copy(capture.clause) && is_optional_argument(capture.variable))
      base = unless_absent(&b, construct, base, capture.view.base);
    value_replace_inside(capture.value, rebuild(lowering, &b, &capture, base), construct);
  }
  Ops loops = ops_with_code(construct, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops)
    bind_clauses(lowering, loop);
  lower_array_accesses(&lowering->views, construct);
  Ops calls = ops_named(construct, "fir.call fir.is_contiguous_box");
  VEC_FOR_EACH (op, calls)
    if (is_op(op, "fir.is_contiguous_box") || equals(fir_callee(op), "_FortranAIsContiguous"))
      if (!op_result(op, 0)->uses)
        op_erase(op);
  fir_erase_dead_code(construct);
}

// The device cannot tell an absent argument from one that has no elements.
static void hoist_presence_tests(Op *construct) {
  Ops tests = ops_named(construct, "fir.is_present");
  VEC_FOR_EACH (test, tests)
    if (!value_is_inside(op_operand(test, 0), construct))
      op_move_before(test, construct);
}

static void lower_compute(Lowering *lowering, Op *construct) {
  hoist_presence_tests(construct);
  sink_addressing(construct);
  handle_unknown_sizes(lowering, construct);
  hoist_subobjects(lowering, construct);
  return_associations(lowering, construct);
  Captures captures = capture_variables(lowering, construct), with_unit_stride = {0};
  op_set_attr(construct, FROM_STDPAR, NULL);

  Builder b = builder_before(construct);
  Value *has_unit_stride = llvm_int(&b, I1, 1);
  VEC_FOR_EACH (capture, captures) {
    const Type *element = strided_element(&capture);
    if (element) {
      has_unit_stride =
          llvm_and(&b, has_unit_stride, view_has_unit_stride(&b, &capture.view, element));
      capture.view = view_with_unit_stride(&b, capture.view, element);
    }
    vec_push(&with_unit_stride, capture);
  }
  if (!match_int(has_unit_stride, NULL)) {
    Map copies = {0};
    bind_captures(lowering, add_version(lowering, construct, has_unit_stride, &copies), captures,
                  &copies);
  }
  bind_captures(lowering, construct, is_int(has_unit_stride, 0) ? captures : with_unit_stride,
                &(Map){0});
}

static void lower_function(Op *module, Op *function, bool copies_deeply) {
  Lowering lowering = {.module = module, .copies_deeply = copies_deeply};
  Ops ops = ops_preorder(function), directives = {0};
  VEC_FOR_EACH (op, ops) {
    if (acc_is_op(op) && !acc_is_data_exit(op) && !acc_enclosing_compute(op))
      vec_push(&directives, op);
  }
  VEC_FOR_EACH (op, directives) {
    if (!op->block)
      continue; // a private clause that its loop has replaced
    if (op->code == OP_ACC_DATA)
      drop_clauses_without_size(&lowering, op);
    if (acc_is_compute(op))
      lower_compute(&lowering, op);
    else if (op->code == OP_ACC_LOOP || op->code == OP_ACC_HOST_DATA)
      bind_clauses(&lowering, op);
    else
      lower_clauses(&lowering, op);
    if (op->code == OP_ACC_DECLARE_ENTER)
      vec_push(&lowering.declares, op);
  }
  replace_stand_ins(&lowering.views);
}

void pass_fortran_lower_directives(Op *module, const PassOptions *options) {
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_FUNC_FUNC || op->code == OP_ACC_GLOBAL_CTOR)
      lower_function(module, op, option_bool(options, "deep-copy"));
}
