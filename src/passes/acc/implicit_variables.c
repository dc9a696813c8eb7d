// acc-implicit-data for the front ends' LLVM code, where a variable is an untyped address. The
// region first takes the results of the clauses that it has, or inherits from the directives around
// it. Each variable whose address still comes in from outside then gets the standard's clause.
#include "passes/acc/implicit_data.h"

#include "analysis/alias.h"
#include "dialect/acc/recipes.h"
#include "dialect/llvm/build.h"
#include "passes/acc/legalize.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

// How a region uses a variable.
typedef struct {
  bool is_needed;  // for more than naming a private copy
  bool is_written; // or may be
  bool is_atomic;
  bool is_reduced, is_reduced_by_gangs;
  bool has_plain_use; // outside reduction clauses
} Usage;

typedef struct {
  const DataScope *scope;
  Op *construct;
  Map listed;             // the pointer variables whose sections a visible clause names
  bool has_loose_pointer; // one in no clause, which may point into any array
  CalleeEffects callees;
} Implicit;

static const char *shown(const char *name) {
  return name && *name ? name : "a temporary";
}

Op *add_implicit_copy(Op *construct, AccData data, bool copies_out) {
  if (!op_attr(construct, GW_FALLBACK))
    diag_remark(construct->loc, "implicit %s(%s), unless already present",
                copies_out ? "copy" : "copyin", shown(data.name));
  data.clause = copies_out ? ACC_DATA_COPY : ACC_DATA_COPYIN;
  data.recipe = NULL;
  return add_implicit_clause(construct, OP_ACC_COPYIN, data);
}

static Op *find_clause(Ops clauses, const Op *like, const Value *address) {
  VEC_FOR_EACH (clause, clauses)
    if (clause->code != OP_ACC_ATTACH && is_same_expression(acc_var(clause), address) &&
        (!like || is_member_clause(clause) == is_member_clause(like)))
      return clause;
  return NULL;
}

static bool is_visible(const Implicit *state, const Value *address) {
  VEC_FOR_EACH (visible, state->scope->outer)
    if (is_same_expression(acc_var(visible.clause), address))
      return true;
  return find_clause(all_clauses(state->construct), NULL, address) != NULL;
}

// ---- Clauses of the directives around the construct

static bool starts_at_zero(const Op *clause) {
  Values bounds = op_group(clause, FIELD_bounds);
  VEC_FOR_EACH (bound, bounds) {
    Value *lower = bound->op ? op_value(bound->op, FIELD_lowerbound) : NULL;
    if (lower && !is_int(lower, 0))
      return false;
  }
  return true;
}

// The outer value from which an address is reached, through members and pointers.
static const void *origin_of(Value *address) {
  for (address = address_root(address); loaded_from(address) && !variable_at(address).type;)
    address = address_root(loaded_from(address));
  return address_key(address);
}

static bool is_loaded_in(const Op *construct, const Value *pointer) {
  Ops loads = ops_with_code(construct, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads)
    if (is_same_expression(op_result(load, 0), pointer))
      return true;
  return false;
}

// Repeats the value's loads and arithmetic just before the construct.
static Value *evaluate_again(Value *value, Op *construct) {
  const Op *op = value->op;
  if (!op || variable_at(value).type || !(op->code == OP_LLVM_LOAD || op_has_trait(op, PURE)))
    return value;
  Map operands = {0};
  VEC_FOR_EACH (use, op->operands)
    map_put(&operands, use.value, evaluate_again(use.value, construct));
  Builder b = builder_before(construct);
  return op_result(build_clone(&b, op, &operands), value->index);
}

static void inherit(const Implicit *state, VisibleClause visible, const Map *used) {
  const Op *clause = visible.clause;
  AccData data = acc_read_data(clause);
  data.modifiers = 0;
  data.clause = 0;
  bool is_conditional =
      visible.directive->code == OP_ACC_DATA && op_value(visible.directive, FIELD_ifCond);
  bool is_kept = clause->code == OP_ACC_DEVICEPTR || clause->code == OP_ACC_NOCREATE;
  OpCode code = is_kept ? clause->code : OP_ACC_NOCREATE;
  Value *pointer = set_has(used, data.var) ? NULL : loaded_from(data.var);
  if (pointer && variable_at(pointer).type) {
    // The present table finds any other section by the pointer alone.
    if (!is_kept && !is_conditional && starts_at_zero(clause))
      return;
    // The pointer may have changed since.
    data.var = evaluate_again(data.var, state->construct);
    data.var_ptr_ptr = NULL;
  } else if (pointer) {
    // A member of a parent that is not on the device, and so was not attached.
    if (is_visible(state, address_root(pointer)) || !is_loaded_in(state->construct, data.var))
      return;
    data.var = evaluate_again(data.var, state->construct);
    data.var_ptr_ptr = data.var_ptr_ptr ? loaded_from(data.var) : NULL;
  } else if (!is_kept) {
    code = OP_ACC_PRESENT;
  }
  if (is_conditional && !is_kept)
    add_implicit_copy(state->construct, data, true);
  else
    add_implicit_clause(state->construct, code, data);
}

static void inherit_clauses(Implicit *state) {
  Map used = {0};
  Values live_ins = op_live_ins(state->construct);
  VEC_FOR_EACH (value, live_ins) {
    set_add(&used, value);
    if (is_llvm_ptr(value->type))
      set_add(&used, address_key(address_root(value)));
  }
  Ops own = all_clauses(state->construct);
  VEC_FOR_EACH (visible, state->scope->outer) {
    Value *address = acc_var(visible.clause);
    if (loaded_from(address))
      set_add(&state->listed, address_key(loaded_from(address)));
    if (visible.clause->code == OP_ACC_ATTACH || !is_llvm_ptr(address->type) ||
        !(set_has(&used, address) || set_has(&used, origin_of(address))) ||
        find_clause(own, visible.clause, address))
      continue;
    inherit(state, visible, &used);
    vec_push(&own, visible.clause);
  }
  VEC_FOR_EACH (clause, own)
    if (loaded_from(acc_var(clause)))
      set_add(&state->listed, address_key(loaded_from(acc_var(clause))));
}

static bool maps_parent(const Op *clause, const Value *parent, const Type *type) {
  return is_same_expression(acc_var(clause), parent) &&
         llvm_size_of(op_type_attr(clause, FIELD_varType)) >= llvm_size_of(type);
}

static bool has_parent(const Implicit *state, const Value *parent, const Type *type) {
  Ops own = all_clauses(state->construct);
  VEC_FOR_EACH (clause, own)
    if (maps_parent(clause, parent, type))
      return true;
  VEC_FOR_EACH (visible, state->scope->outer)
    if (maps_parent(visible.clause, parent, type))
      return true;
  return false;
}

// With a clause on `p->a[0:n]`, a region that still goes through `p` needs all of `*p`.
static void add_parents(const Implicit *state) {
  Ops clauses = data_clauses(state->construct);
  VEC_FOR_EACH (clause, clauses) {
    Value *member =
        op_value(clause, FIELD_varPtrPtr) ? op_value(clause, FIELD_varPtrPtr) : acc_var(clause);
    Op *element = defined_by(member, OP_LLVM_GETELEMENTPTR);
    int64_t offset = 0;
    if (!element || !add_constant_offset(element, &offset))
      continue;
    Value *parent = op_operand(element, 0), *pointer = loaded_from(parent);
    const Type *type = op_type_attr(element, FIELD_elem_type);
    if (pointer && variable_at(pointer).type && is_llvm_struct(type) &&
        !has_parent(state, parent, type) && is_loaded_in(state->construct, parent))
      add_implicit_copy(state->construct,
                        (AccData){.var = parent, .var_type = type, .name = name_of(pointer)}, true);
  }
}

// ---- Reductions

static bool is_written_inside(const Value *address, const Op *construct) {
  FOR_EACH_USE (use, address)
    if (use->user->code != OP_LLVM_LOAD && op_is_inside(use->user, construct))
      return true;
  return false;
}

static bool is_known_before(const Value *value, const Op *construct) {
  const Op *op = value->op;
  if (!value_is_inside(value, construct))
    return !acc_is_data_entry(op);
  if (op && op->code == OP_LLVM_LOAD)
    return !value_is_inside(op_operand(op, 0), construct) && variable_at(op_operand(op, 0)).type &&
           !is_written_inside(op_operand(op, 0), construct);
  if (!op || !op_has_trait(op, PURE))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_known_before(use.value, construct))
      return false;
  return true;
}

// A loop's reduction on a section of a pointer. Variables get their copy with all the others.
static void copy_reduced_section(Implicit *state, const Op *reduction) {
  AccData data = acc_read_data(reduction);
  Op *construct = state->construct;
  if (variable_at(address_root(data.var)).type || address_root(data.var) != data.var ||
      !is_known_before(data.var, construct) || is_visible(state, data.var))
    return;
  VEC_FOR_EACH (bound, data.bounds)
    if (!is_known_before(bound, construct))
      return;
  data.var = evaluate_again(data.var, construct);
  for (int i = 0; i < data.bounds.count; i++)
    data.bounds.items[i] = evaluate_again(data.bounds.items[i], construct);
  if (loaded_from(data.var))
    set_add(&state->listed, address_key(loaded_from(data.var)));
  add_implicit_copy(state->construct, data, true);
}

static void copy_reduced_sections(Implicit *state) {
  Ops nested = ops_with_code(state->construct, OP_ACC_REDUCTION);
  VEC_FOR_EACH (reduction, nested)
    copy_reduced_section(state, reduction);
}

// The construct's own reductions end in the device's copy.
static void copy_reductions(const Implicit *state) {
  Values own = op_group(state->construct, FIELD_reductionOperands);
  VEC_FOR_EACH (value, own) {
    AccData data = acc_read_data(value->op);
    if (acc_is_data_entry(data.var->op))
      continue;
    Op *copy = find_clause(data_clauses(state->construct), NULL, data.var);
    op_set_group(value->op, FIELD_var,
                 (copy ? copy : add_implicit_copy(state->construct, data, true))->results);
    op_move_before(value->op, state->construct);
  }
}

// ---- Variables in no clause

bool may_span_gangs(const Op *loop) {
  if (acc_entries(loop, ACC_CLAUSE_GANG).count)
    return true;
  return !op_enclosing(loop, OP_ACC_LOOP) && !acc_entries(loop, ACC_CLAUSE_WORKER).count &&
         !acc_entries(loop, ACC_CLAUSE_VECTOR).count;
}

static bool is_reduced_by_gangs(const Op *reduction) {
  FOR_EACH_USE (use, op_result(reduction, 0))
    if (use->user->code == OP_ACC_LOOP)
      return may_span_gangs(use->user);
  return false;
}

// By a directive, or by the language's own atomics.
static bool is_atomic_on(const Op *op, int operand) {
  if (op->code == OP_LLVM_STORE)
    return operand == 1 && op_int_attr(op, FIELD_ordering, 0);
  return operand == 0 && (starts_with(op->name, "acc.atomic.") || op->code == OP_LLVM_ATOMICRMW ||
                          op->code == OP_LLVM_CMPXCHG);
}

static void note_use(Usage *usage, const Op *user, int operand) {
  if (only_names_private(user))
    return;
  usage->is_needed = true;
  if (user->code == OP_LLVM_GETELEMENTPTR) {
    FOR_EACH_USE (use, op_result(user, 0))
      note_use(usage, use->user, use_index(use));
    return;
  }
  usage->is_written |= may_write_operand(user, operand);
  usage->is_atomic |= is_atomic_on(user, operand);
  if (user->code == OP_ACC_REDUCTION) {
    usage->is_reduced = true;
    usage->is_reduced_by_gangs |= is_reduced_by_gangs(user);
  } else {
    usage->has_plain_use = true;
  }
}

static Map usages_in(const Op *construct) {
  Map usages = {0};
  Ops ops = ops_preorder(construct);
  VEC_FOR_EACH (op, ops)
    for (int i = 0; i < op->operands.count; i++) {
      Value *value = op_operand(op, i);
      if (!is_llvm_ptr(value->type) || value_is_inside(value, construct))
        continue;
      if (!map_get(&usages, address_key(value)))
        map_put(&usages, address_key(value), NEW(Usage));
      note_use(map_get(&usages, address_key(value)), op, i);
    }
  return usages;
}

// A scalar that is set, reduced within a gang and read again is each gang's own. One that only
// collects a result is the host's.
static bool is_firstprivate(const Implicit *state, Variable variable, const Usage *usage) {
  if (!is_scalar_type(variable.type) || variable.count || usage->is_atomic)
    return false;
  if (is_llvm_ptr(variable.type))
    return true;
  if (state->construct->code == OP_ACC_KERNELS || acc_declared_clause(variable.definition) ||
      op_attr(variable.definition, GW_ALIASED))
    return false;
  return !(usage->is_reduced && state->scope->copies_reductions &&
           (usage->is_reduced_by_gangs || !usage->has_plain_use));
}

// A global's may have been taken in another file.
static bool may_be_pointed_to(Variable variable) {
  return variable.definition->code != OP_LLVM_ALLOCA || !find_pointer_users(variable.address, NULL);
}

static bool may_change(const Implicit *state, Variable variable, const Usage *usage) {
  if (is_constant_global(variable.definition))
    return false;
  bool is_array = variable.count || !is_scalar_type(variable.type);
  if (usage->is_written || set_has(&state->callees.written, variable.definition))
    return true;
  if (is_array && state->has_loose_pointer)
    return true;
  // Scalars that are not locals would cost a transfer in every region that follows a pointer.
  bool may_be_hit = state->callees.calls_unknown_code ||
                    ((is_array || variable.definition->code == OP_LLVM_ALLOCA) &&
                     (state->has_loose_pointer || state->callees.writes_through_memory));
  return may_be_hit && may_be_pointed_to(variable);
}

static void add_variable(const Implicit *state, Variable variable, const Usage *usage) {
  Op *construct = state->construct;
  AccDataClause declared = acc_declared_clause(variable.definition);
  bool is_listed = declared || set_has(&state->listed, address_key(variable.address));
  if (state->scope->default_clause == ACC_DEFAULT_NONE && variable.name && !is_listed &&
      !usage->is_reduced) {
    diag_error(construct->loc, "'%s' is in no data clause, which default(none) requires",
               variable.name);
    return;
  }
  Builder b = builder_before(construct);
  AccData data = {.var = variable.address, .var_type = variable.type, .name = variable.name};
  if (is_firstprivate(state, variable, usage)) {
    if (!is_listed && variable.name)
      diag_remark(construct->loc, "implicit firstprivate(%s)", variable.name);
    ClauseVariable scalar = {.address = data.var, .type = data.var_type, .name = data.name};
    op_set_attr(acc_add_firstprivate(construct, scalar), FIELD_implicit, attr_bool(true));
    if (declared == ACC_DATA_DEVICEPTR && is_llvm_ptr(variable.type)) {
      data.var = llvm_load(&b, variable.type, variable.address);
      data.var_type = I8;
      add_implicit_clause(state->construct, OP_ACC_DEVICEPTR, data);
    }
    return;
  }
  if (variable.count) {
    AccBounds all = {.lower = llvm_i64(&b, 0), .extent = llvm_resize(&b, variable.count, I64)};
    vec_push(&data.bounds, acc_build_bounds(&b, all));
  }
  bool is_aggregate = variable.count || !is_scalar_type(variable.type);
  if (is_aggregate && state->scope->default_clause == ACC_DEFAULT_PRESENT && !usage->is_reduced)
    add_implicit_clause(state->construct, OP_ACC_PRESENT, data);
  else
    add_implicit_copy(state->construct, data, may_change(state, variable, usage));
}

// The copy of a struct in no clause would still point to the host. The runtime attaches these
// pointers only if it makes that copy now, and what they point to is present.
static void attach_members(Op *construct) {
  Map attached = {0};
  Ops loads = ops_with_code(construct, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads) {
    int64_t offset = 0;
    const Op *parent = constant_root(op_operand(load, 0), &offset)->op;
    if (!is_llvm_ptr(op_result(load, 0)->type) || !parent || parent->code != OP_ACC_COPYIN ||
        !acc_is_implicit(parent) || op_is_inside(parent, construct) ||
        !set_add(&attached, intern(format("%p+%ld", (const void *)parent, offset))))
      continue;
    Builder b = builder_before(construct);
    AccData data = {.var = llvm_offset(&b, acc_var(parent), offset),
                    .var_type = PTR,
                    .name = op_text_attr(parent, FIELD_name),
                    .is_implicit = true};
    Op *attach = acc_build_entry(&b, OP_ACC_ATTACH, data);
    acc_set_entries(attach, ACC_CLAUSE_ASYNC, acc_entries(construct, ACC_CLAUSE_ASYNC));
    op_add_to_group(construct, FIELD_dataClauseOperands, op_result(attach, 0));
    b = builder_after(construct);
    acc_build_exit(&b, OP_ACC_DETACH, attach);
  }
}

static void find_loose_pointers(Implicit *state, Values live_ins) {
  VEC_FOR_EACH (value, live_ins) {
    const Type *type = variable_at(value).type;
    if (type ? is_llvm_ptr(type) && !set_has(&state->listed, address_key(value))
             : is_llvm_ptr(value->type) && !acc_is_data_entry(value->op))
      state->has_loose_pointer = true;
  }
}

// ---- Globals that only callees name

// The standard wants a `declare` for those, but a copy serves as well. A pointer's copy would
// point to the host, so one is copied only as a result.
static void add_callee_globals(Implicit *state) {
  VEC_FOR_EACH (global, state->callees.globals) {
    Builder b = builder_before(state->construct);
    Variable variable = variable_at(llvm_address_of(&b, op_text_attr(global, FIELD_sym_name)));
    AccData data = {.var = variable.address, .var_type = variable.type, .name = variable.name};
    if (!acc_declared_clause(global) && !op_attr(global, FIELD_thread_local_) &&
        !find_clause(data_clauses(state->construct), NULL, variable.address)) {
      if (!is_llvm_ptr(variable.type))
        add_implicit_copy(state->construct, data, may_change(state, variable, &(Usage){0}));
      else if (!set_has(&state->callees.read, global) && !is_visible(state, variable.address))
        add_pointer_result(state->construct, data);
    }
    erase_if_dead(variable.address);
  }
}

static bool is_inside_variable(const Value *value) {
  Value *root = value->op ? address_root(op_result(value->op, 0)) : NULL;
  return root && root != value && (variable_at(root).type || acc_is_data_entry(root->op));
}

void add_implicit_llvm_data(const DataScope *scope) {
  Op *construct = scope->construct;
  Implicit state = {.scope = scope, .construct = construct};
  Ops nested = ops_postorder(construct);
  VEC_FOR_EACH (op, nested)
    if (op->code == OP_ACC_LOOP)
      use_clause_results(op);
  inherit_clauses(&state);
  copy_reduced_sections(&state);
  use_clause_results(construct);
  sink_live_ins(construct, is_inside_variable);
  use_clause_results(construct);
  add_parents(&state);
  copy_reductions(&state);

  Map usages = usages_in(construct), seen = {0};
  Values live_ins = op_live_ins(construct);
  find_loose_pointers(&state, live_ins);
  state.callees = callee_effects(construct);
  // The host needs the bounds of the loops to size such a pointer's section.
  if (state.has_loose_pointer)
    state.callees.leading_call = NULL;
  VEC_FOR_EACH (value, live_ins) {
    Variable variable = variable_at(value);
    const Usage *usage = map_get(&usages, address_key(value));
    if (variable.type && usage && usage->is_needed && set_add(&seen, address_key(value)))
      add_variable(&state, variable, usage);
  }
  use_clause_results(construct);
  copy_results(construct, &state.callees);
  attach_members(construct);
  add_callee_globals(&state);
  mark_unwritten_scalars(construct, &state.callees);
  copy_out_pointers(construct, &state.callees);
  allow_for_other_files(construct);
}
