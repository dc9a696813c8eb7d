// Builds the op of each OpenACC directive, with the ops of its clauses around it.
#include "frontend/c/raise/raise.h"

#include "dialect/acc/recipes.h"
#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "frontend/c/raise/loop.h"
#include "frontend/directive/build.h"

typedef VEC(RaisedVariable) RaisedVariables;

typedef struct {
  Site *site;
  Op *op;
  RaisedVariables variables;
  Ops entries; // each variable's op
} Construct;

// ---- Clauses that name variables

static const Type *leaf_type(const Type *type) {
  while (is_llvm_aggregate(type) && llvm_member_count(type))
    type = llvm_member_type(type, 0);
  return type;
}

// One operator serves all the members of a struct.
static bool suits_all(ReductionKind kind, unsigned numbers) {
  if (numbers & NUMBER_COMPLEX && kind != REDUCE_ADD)
    return false;
  if (kind == REDUCE_MAX || kind == REDUCE_MIN)
    return !(numbers & NUMBER_UNSIGNED);
  return !(numbers & NUMBER_BOOLEAN) || kind != REDUCE_ADD;
}

ReductionKind reduction_for(const RaisedVariable *variable) {
  ReductionKind kind = variable->clause->reduction;
  switch (variable->numbers) {
  case NUMBER_BOOLEAN:
    return kind == REDUCE_ADD || kind == REDUCE_MAX || kind == REDUCE_OR    ? REDUCE_LOGICAL_OR
           : kind == REDUCE_MUL || kind == REDUCE_MIN || kind == REDUCE_AND ? REDUCE_LOGICAL_AND
                                                                            : kind;
  case NUMBER_UNSIGNED:
    return kind == REDUCE_MAX   ? REDUCE_UNSIGNED_MAX
           : kind == REDUCE_MIN ? REDUCE_UNSIGNED_MIN
                                : kind;
  case NUMBER_COMPLEX:
    return kind == REDUCE_MUL ? REDUCE_COMPLEX_MUL : kind == REDUCE_ADD ? kind : REDUCE_NONE;
  case NUMBER_PLAIN:
    break;
  default:
    if (!suits_all(kind, variable->numbers))
      return REDUCE_NONE;
  }
  const Type *leaf = leaf_type(variable->data.var_type);
  bool is_bitwise = kind == REDUCE_AND || kind == REDUCE_OR || kind == REDUCE_XOR;
  return leaf->kind == TYPE_INTEGER || (leaf->kind == TYPE_FLOAT && !is_bitwise) ? kind
                                                                                 : REDUCE_NONE;
}

static Op *add_privatization(Construct *c, const RaisedVariable *variable) {
  const AccData *data = &variable->data;
  ClauseVariable named = {data->var, data->var_type, data->bounds, data->name};
  if (variable->clause->kind == CLAUSE_PRIVATE)
    return acc_add_private(c->op, named);
  if (variable->clause->kind == CLAUSE_FIRSTPRIVATE)
    return acc_add_firstprivate(c->op, named);
  ReductionKind kind = reduction_for(variable);
  if (kind != REDUCE_NONE)
    return acc_add_reduction(c->op, named, kind);
  directive_error(c->site->directive, "reduction operator '%s' cannot apply to the type of '%s'",
                  reduction_spelling(variable->clause->reduction), data->name);
  return NULL;
}

static Op *add_data_entry(Construct *c, RaisedVariable *variable) {
  const Clause *clause = variable->clause;
  const DirectiveInfo *directive = c->site->directive->info;
  variable->data.clause = clause_info(clause)->data_clause;
  variable->data.modifiers = clause->modifiers;
  variable->data.is_unstructured =
      directive->form == FORM_EXECUTABLE || c->site->directive->is_global;
  OpCode code =
      directive->kind == DIRECTIVE_EXIT_DATA ? OP_ACC_GETDEVICEPTR : clause_info(clause)->entry;
  Builder b = builder_before(c->op);
  Op *entry = acc_build_entry(&b, code, variable->data);
  if (acc_takes_clause(c->op, ACC_CLAUSE_ASYNC))
    acc_set_entries(entry, ACC_CLAUSE_ASYNC, acc_entries(c->op, ACC_CLAUSE_ASYNC));
  op_add_to_group(c->op, FIELD_dataClauseOperands, op_result(entry, 0));
  if (variable->bare_pointer)
    op_set_attr(entry, GW_BARE_POINTER, attr_string(variable->bare_pointer));
  note_subscripts(c->site, c->op, entry, variable);
  return entry;
}

static void add_variable_clause(Construct *c, const Clause *clause) {
  VEC_FOR_EACH (variable, clause->variables) {
    RaisedVariable raised;
    if (!raise_variable(c->site, clause, variable, &raised))
      continue;
    separate_element(c->site, c->op, &raised);
    Op *entry =
        has_trait(clause, PRIVATIZES) ? add_privatization(c, &raised) : add_data_entry(c, &raised);
    if (entry) {
      vec_push(&c->variables, raised);
      vec_push(&c->entries, entry);
      map_put(&c->site->raiser->elements, entry, raised.element);
    }
  }
}

// Members leave before the struct that holds them, which is usually named first.
static void build_exits(const Construct *c, Builder *b) {
  for (int i = c->entries.count - 1; i >= 0; i--) {
    OpCode exit = clause_info(c->variables.items[i].clause)->exit;
    if (exit != OP_UNKNOWN)
      acc_build_exit(b, exit, c->entries.items[i]);
  }
}

static void rebind_variables(const Construct *c) {
  for (int i = 0; i < c->entries.count; i++)
    if (has_trait(c->variables.items[i].clause, REBINDS))
      rebind_variable(c->site->raiser, c->op, &c->variables.items[i],
                      op_result(c->entries.items[i], 0));
}

// ---- Directives

static Construct build_construct(Site *site) {
  Construct c = {.site = site};
  c.op = build_acc_directive(&site->b, site->directive, site->part == PART_LOOP,
                             op_operands(site->call));
  site->b.before = c.op;
  VEC_FOR_EACH (clause, site->directive->clauses)
    if (is_at_site(site, clause) && !has_trait(clause, PRIVATIZES))
      add_variable_clause(&c, clause);
  return c;
}

// How an element is made private depends on what the region does.
static void add_private_clauses(Construct *c) {
  place_before(c->site, c->op);
  VEC_FOR_EACH (clause, c->site->directive->clauses)
    if (is_at_site(c->site, clause) && has_trait(clause, PRIVATIZES))
      add_variable_clause(c, clause);
}

static void add_bounds(const Site *site, Op *op, const Bounds *nest) {
  Attr inclusive = {.kind = ATTR_DENSE_ARRAY, .type = I1};
  int32_t lines[MAX_LOOP_NEST];
  VEC_FOR_EACH (loop, nest->loops) {
    op_add_to_group(op, FIELD_lowerbound, loop.first);
    op_add_to_group(op, FIELD_upperbound, loop.limit);
    op_add_to_group(op, FIELD_step, loop.step);
    vec_push(&inclusive.elements, attr_bool(loop.is_inclusive));
    lines[loop_index] = (int32_t)site->directive->loops.items[loop_index].keyword->line;
  }
  op_set_attr(op, GW_UNSIGNED, nest->is_unsigned ? attr_unit() : NULL);
  op_set_attr(op, GW_LINES, attr_i32_array(lines, nest->loops.count));
  op_set_attr(op, FIELD_inclusiveUpperbound, attr_get(inclusive));
}

// In a gang routine every gang would run the whole loop.
static void mark_uncounted(const Site *site, Op *loop) {
  const Routine *routine = map_get(&site->raiser->import->routine_of,
                                   op_text_attr(site->raiser->function, FIELD_sym_name));
  if (routine && find_clause(routine->directive, CLAUSE_GANG) && !is_in_counted_loop(loop))
    directive_error(site->directive,
                    "this loop cannot be counted, so the routine's gangs cannot share it");
  op_set_attr(loop, GW_SEQUENTIAL, attr_string("its trip count is not known on entry"));
}

static void raise_loop(Site *site) {
  Bounds nest = raise_bounds(site);
  Construct c = build_construct(site);
  if (nest.loops.count)
    add_bounds(site, c.op, &nest);
  else
    op_set_attr(c.op, FIELD_unstructured, attr_unit());
  if (site->directive->is_uncounted)
    mark_uncounted(site, c.op);
  fill_from_body(site, c.op, OP_ACC_YIELD);
  bind_indices(c.op, &nest);
  raise_nested(site->raiser, c.op);
  add_private_clauses(&c);
  rebind_variables(&c);
  check_counted(site, c.op, &nest);
  note_outer_indices(site, c.op, &nest);
}

static bool forbids_implicit_data(const Op *op) {
  return op_attr(op, FIELD_defaultAttr) == enum_attr(&acc_defaults, ACC_DEFAULT_NONE);
}

static bool has_default_none(const Op *construct) {
  bool has_it = false;
  Ops nested = ops_preorder(construct);
  VEC_FOR_EACH (op, nested)
    has_it |= forbids_implicit_data(op);
  for (const Op *op = construct; op; op = op_parent(op))
    has_it |= forbids_implicit_data(op);
  return has_it;
}

// Other functions may rely on a global's copy while a data region lasts.
static bool is_needless_pointer(const Construct *c, const RaisedVariable *variable) {
  OpCode entry = clause_info(variable->clause)->entry;
  return (entry == OP_ACC_COPYIN || entry == OP_ACC_CREATE) && !variable->is_pointee &&
         !variable->data.bounds.count && is_llvm_ptr(variable->data.var_type) &&
         is_whole_variable(c->site, variable) &&
         (acc_is_compute(c->op) || defined_by(variable->object, OP_LLVM_ALLOCA)) &&
         is_only_read_in(variable->object, c->op);
}

static Op *name_pointee(Construct *c, RaisedVariable *variable) {
  static const Clause present = {.kind = CLAUSE_PRESENT};
  Builder b = builder_before(c->op);
  variable->clause = &present;
  variable->data.var = llvm_load(&b, PTR, variable->object);
  variable->data.var_type = I8;
  return add_data_entry(c, variable);
}

static Value *name_nothing(Op *construct) {
  Builder b = builder_before(construct);
  return op_result(
      acc_build_entry(&b, OP_ACC_DEVICEPTR, (AccData){.var = llvm_zero(&b, PTR), .var_type = I8}),
      0);
}

// A copy of a pointer that the region never changes would point at the host, though what is meant
// by `copy(p)` is the data. Without the clause, that is found in the present table or copied.
static void drop_needless_pointers(Construct *c) {
  Construct kept = {.site = c->site, .op = c->op};
  Values operands = {0};
  op_set_group(c->op, FIELD_dataClauseOperands, NO_VALUES);
  VEC_FOR_EACH (variable, c->variables) {
    Op *entry = c->entries.items[variable_index];
    if (is_needless_pointer(c, &variable)) {
      op_erase(entry);
      if (!has_default_none(c->op))
        continue;
      entry = name_pointee(c, &variable);
    }
    vec_push(&kept.variables, variable);
    vec_push(&kept.entries, entry);
    vec_push(&operands, op_result(entry, 0));
  }
  // The op needs some clause.
  if (c->op->code == OP_ACC_DATA && c->entries.count && !operands.count)
    vec_push(&operands, name_nothing(c->op));
  op_set_group(c->op, FIELD_dataClauseOperands, operands);
  *c = kept;
}

static void raise_region_construct(Site *site) {
  Construct c = build_construct(site);
  if (acc_is_compute(c.op))
    fill_from_body(site, c.op, c.op->code == OP_ACC_KERNELS ? OP_ACC_TERMINATOR : OP_ACC_YIELD);
  else
    fill_from_guarded(site, c.op);
  raise_nested(site->raiser, c.op);
  if (acc_is_compute(c.op))
    open_closures(site->raiser, c.op);
  drop_needless_pointers(&c);
  add_private_clauses(&c);
  rebind_variables(&c);
  Builder after = builder_after(c.op);
  build_exits(&c, &after);
  if (acc_is_compute(c.op))
    copy_whole_objects(site->raiser, c.op);
}

static void raise_executable(Site *site) {
  Construct c = build_construct(site);
  Builder after = builder_after(c.op);
  if (c.op->code != OP_ACC_ENTER_DATA)
    build_exits(&c, &after);
}

static void raise_cache(Site *site) {
  const Clause *clause = site->directive->clauses.items[0];
  VEC_FOR_EACH (variable, clause->variables) {
    RaisedVariable raised;
    if (!raise_variable(site, clause, variable, &raised))
      continue;
    raised.data.var_ptr_ptr = NULL;
    raised.data.modifiers = clause->modifiers;
    acc_build_entry(&site->b, OP_ACC_CACHE, raised.data);
  }
}

// The global that the variable is, or that points to it; else NULL.
static Op *global_of(const Construct *c, const RaisedVariable *variable) {
  Op *address =
      variable->object ? defined_by(split_address(variable->object).base, OP_LLVM_ADDRESSOF) : NULL;
  return address ? symbol_lookup(c->site->raiser->module, op_text_attr(address, FIELD_global_name))
                 : NULL;
}

static void mark_declared(const Construct *c, const RaisedVariable *variable) {
  if (global_of(c, variable))
    op_set_attr(global_of(c, variable), ACC_DECLARE_ATTR,
                acc_declare_attr(variable->data.clause, false));
}

// The directive's function becomes the constructor. The data lasts as long as the program.
static void make_global_constructor(const Construct *c) {
  Op *module = c->site->raiser->module, *function = c->site->raiser->function;
  VEC_FOR_EACH (variable, c->variables)
    mark_declared(c, &variable);
  Builder b = builder_before(function);
  b.loc = c->site->directive->loc;
  Op *constructor = build(&b, OP_ACC_GLOBAL_CTOR, NO_VALUES, NO_TYPES);
  op_set_attr(constructor, FIELD_sym_name, attr_string(symbol_unique_name(module, "acc.declare")));
  region_move_blocks(op_region(function, 0), op_region(constructor, 0), NULL);
  Ops ops = ops_preorder(constructor);
  VEC_FOR_EACH (op, ops) {
    op->loc = b.loc;
    if (op->code != OP_LLVM_RETURN)
      continue;
    Builder end = builder_before(op);
    build(&end, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
    op_erase(op);
  }
}

// A static variable keeps its device copy between calls, so it gets a directive with no end.
static void split_off_statics(Construct *c) {
  Values local = {0}, lasting = {0};
  for (int i = 0; i < c->entries.count; i++) {
    RaisedVariable variable = c->variables.items[i];
    Op *entry = c->entries.items[i];
    if (global_of(c, &variable) && !variable.is_pointee && !suits_only_functions(variable.clause)) {
      mark_declared(c, &variable);
      op_set_attr(entry, FIELD_structured, attr_bool(false));
      vec_push(&lasting, op_result(entry, 0));
    } else {
      c->variables.items[local.count] = variable;
      c->entries.items[local.count] = entry;
      vec_push(&local, op_result(entry, 0));
    }
  }
  c->variables.count = c->entries.count = local.count;
  op_set_group(c->op, FIELD_dataClauseOperands, local);
  Builder b = builder_before(c->op);
  if (lasting.count)
    build(&b, OP_ACC_DECLARE_ENTER, lasting, TYPES(acc_token_type()));
}

static void raise_declare(Site *site) {
  Construct c = build_construct(site);
  if (site->directive->is_global) {
    make_global_constructor(&c);
    return;
  }
  split_off_statics(&c);
  Ops exits = guard_exits(site);
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    if (c.entries.count) {
      Op *end = build(&b, OP_ACC_DECLARE_EXIT, NO_VALUES, NO_TYPES);
      op_add_to_group(end, FIELD_token, op_result(c.op, 0));
      op_set_group(end, FIELD_dataClauseOperands, op_group(c.op, FIELD_dataClauseOperands));
      build_exits(&c, &b);
    }
    op_erase(exit);
  }
  if (!c.entries.count)
    op_erase(c.op);
}

void raise_acc_directive(Site *site) {
  switch (site->part == PART_LOOP ? FORM_LOOP : site->directive->info->form) {
  case FORM_LOOP:
    raise_loop(site);
    break;
  case FORM_COMPUTE:
  case FORM_COMPUTE_LOOP:
  case FORM_HOST_REGION:
    raise_region_construct(site);
    break;
  case FORM_EXECUTABLE:
    raise_executable(site);
    break;
  case FORM_HINT:
    raise_cache(site);
    break;
  case FORM_ATOMIC:
    raise_atomic(site);
    break;
  case FORM_DECLARE:
    raise_declare(site);
    break;
  case FORM_ROUTINE:
    break;
  }
}

void raise_routine(Op *module, const Routine *routine) {
  Op *function = symbol_lookup(module, routine->symbol);
  if (function)
    build_acc_routine(function, routine->directive, &routine->bound);
}
