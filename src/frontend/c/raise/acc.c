// Builds the op of each OpenACC directive, with the ops of its clauses around it.
#include "frontend/c/raise/raise.h"

#include "dialect/acc/recipes.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

typedef VEC(RaisedVariable) RaisedVariables;

typedef struct {
  Site *site;
  Op *op;
  RaisedVariables variables;
  Ops entries; // each variable's op
} Construct;

static const OpCode op_codes[] = {
    [DIRECTIVE_PARALLEL_LOOP] = OP_ACC_PARALLEL,
    [DIRECTIVE_PARALLEL] = OP_ACC_PARALLEL,
    [DIRECTIVE_SERIAL_LOOP] = OP_ACC_SERIAL,
    [DIRECTIVE_SERIAL] = OP_ACC_SERIAL,
    [DIRECTIVE_KERNELS_LOOP] = OP_ACC_KERNELS,
    [DIRECTIVE_KERNELS] = OP_ACC_KERNELS,
    [DIRECTIVE_DATA] = OP_ACC_DATA,
    [DIRECTIVE_HOST_DATA] = OP_ACC_HOST_DATA,
    [DIRECTIVE_ENTER_DATA] = OP_ACC_ENTER_DATA,
    [DIRECTIVE_EXIT_DATA] = OP_ACC_EXIT_DATA,
    [DIRECTIVE_UPDATE] = OP_ACC_UPDATE,
    [DIRECTIVE_WAIT] = OP_ACC_WAIT,
    [DIRECTIVE_INIT] = OP_ACC_INIT,
    [DIRECTIVE_SHUTDOWN] = OP_ACC_SHUTDOWN,
    [DIRECTIVE_SET] = OP_ACC_SET,
    [DIRECTIVE_DECLARE] = OP_ACC_DECLARE_ENTER,
};

// ---- Clauses that name no variables

static Value *first_value(const Site *site, const Clause *clause) {
  return site_value(site, clause->arguments.items[0]->slot);
}

static AccGangArg gang_argument(const char *keyword) {
  return !keyword || equals(keyword, "num") ? ACC_GANG_NUM
         : equals(keyword, "dim")           ? ACC_GANG_DIM
                                            : ACC_GANG_STATIC;
}

static void add_for_devices(Op *op, const Clause *clause, AccEntry entry) {
  for (entry.device = ACC_DEVICE_NONE; entry.device <= ACC_DEVICE_RADEON; entry.device++)
    if (clause->devices & 1U << entry.device)
      acc_add_entry(op, clause_info(clause)->selects, entry);
}

static void add_selected_clause(Construct *c, const Clause *clause) {
  AccEntry entry = {0};
  VEC_FOR_EACH (argument, clause->arguments) {
    vec_push(&entry.values, site_value(c->site, argument->slot));
    entry.has_devnum |= argument->keyword && equals(argument->keyword, "devnum");
    if (clause->kind == CLAUSE_GANG)
      vec_push(&entry.gang_args, gang_argument(argument->keyword));
  }
  if (clause->kind == CLAUSE_COLLAPSE)
    entry.constant = attr_int(I64, clause->constant);
  if (c->op->code == OP_ACC_WAIT && clause->kind == CLAUSE_WAIT) {
    for (int i = 0; i < entry.values.count; i++)
      op_add_to_group(c->op, i == 0 && entry.has_devnum ? "waitDevnum" : "waitOperands",
                      entry.values.items[i]);
    return;
  }
  add_for_devices(c->op, clause, entry);
}

static void add_device_types(Op *op, const Clause *clause) {
  Attrs types = {0};
  for (AccDeviceType type = ACC_DEVICE_NONE; type <= ACC_DEVICE_RADEON; type++)
    if (clause->devices & 1U << type)
      vec_push(&types, enum_attr(&acc_device_types, type));
  if (op->code == OP_ACC_SET)
    op_set_attr(op, "device_type", types.items[0]);
  else if (op->code == OP_ACC_INIT || op->code == OP_ACC_SHUTDOWN)
    op_set_attr(op, "device_types", attr_array(types));
}

static void add_condition(Construct *c, const char *group, const Clause *clause) {
  Builder *b = &c->site->b;
  // The rewriter has put an executable directive under its condition.
  if (c->site->directive->info->form != FORM_EXECUTABLE)
    op_add_to_group(c->op, group, llvm_icmp(b, NE, first_value(c->site, clause), llvm_i64(b, 0)));
}

static void add_plain_clause(Construct *c, const Clause *clause) {
  switch (clause->kind) {
  case CLAUSE_IF:
    add_condition(c, "ifCond", clause);
    break;
  case CLAUSE_SELF:
    if (clause->arguments.count)
      add_condition(c, "selfCond", clause);
    else
      op_set_attr(c->op, "selfAttr", attr_unit());
    break;
  case CLAUSE_DEFAULT:
    op_set_attr(c->op, "defaultAttr",
                enum_attr(&acc_defaults, enum_named(&acc_defaults, clause->keyword)));
    break;
  case CLAUSE_DEVICE_TYPE:
    add_device_types(c->op, clause);
    break;
  case CLAUSE_DEVICE_NUM:
    op_add_to_group(c->op, "deviceNum", first_value(c->site, clause));
    break;
  case CLAUSE_DEFAULT_ASYNC:
    op_add_to_group(c->op, "defaultAsync", first_value(c->site, clause));
    break;
  case CLAUSE_FINALIZE:
    op_set_attr(c->op, "finalize", attr_unit());
    break;
  case CLAUSE_IF_PRESENT:
    op_set_attr(c->op, "ifPresent", attr_unit());
    break;
  default:
    if (has_trait(clause, BY_DEVICE))
      add_selected_clause(c, clause);
  }
}

// ---- Clauses that name variables

static const Type *leaf_type(const Type *type) {
  while (is_llvm_aggregate(type) && llvm_member_count(type))
    type = llvm_member_type(type, 0);
  return type;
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
  variable->data.modifiers = clause->keyword ? (int)enum_named(&acc_modifiers, clause->keyword) : 0;
  variable->data.is_unstructured =
      directive->form == FORM_EXECUTABLE || c->site->directive->is_global;
  OpCode code =
      directive->kind == DIRECTIVE_EXIT_DATA ? OP_ACC_GETDEVICEPTR : clause_info(clause)->entry;
  Builder b = builder_before(c->op);
  Op *entry = acc_build_entry(&b, code, variable->data);
  if (acc_takes_clause(c->op, ACC_CLAUSE_ASYNC))
    acc_set_entries(entry, ACC_CLAUSE_ASYNC, acc_entries(c->op, ACC_CLAUSE_ASYNC));
  op_add_to_group(c->op, "dataClauseOperands", op_result(entry, 0));
  return entry;
}

static void add_variable_clause(Construct *c, const Clause *clause) {
  VEC_FOR_EACH (variable, clause->variables) {
    RaisedVariable raised;
    if (!raise_variable(c->site, clause, variable, &raised))
      continue;
    Op *entry =
        has_trait(clause, PRIVATIZES) ? add_privatization(c, &raised) : add_data_entry(c, &raised);
    if (entry) {
      vec_push(&c->variables, raised);
      vec_push(&c->entries, entry);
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
      rebind_variable(c->op, &c->variables.items[i], op_result(c->entries.items[i], 0));
}

// ---- Directives

static Construct build_construct(Site *site, OpCode code) {
  Construct c = {.site = site};
  c.op = build(&site->b, code, NO_VALUES,
               code == OP_ACC_DECLARE_ENTER ? TYPES(acc_token_type()) : NO_TYPES);
  site->b.before = c.op;
  VEC_FOR_EACH (clause, site->directive->clauses)
    if (is_at_site(site, clause))
      add_plain_clause(&c, clause);
  VEC_FOR_EACH (clause, site->directive->clauses)
    if (is_at_site(site, clause))
      add_variable_clause(&c, clause);
  return c;
}

bool add_loop_bounds(Site *site, Op *op, const ForLoop *loop) {
  Builder *b = &site->b;
  Value *limit = site_value(site, loop->slot + LOOP_LIMIT),
        *step = site_value(site, loop->slot + LOOP_STEP);
  bool descends = *loop->comparison == '>', is_inclusive = has_word("<= >=", loop->comparison);
  int64_t known_step;
  if (match_int(step, &known_step) &&
      (known_step == 0 || (*loop->comparison != '!' && descends != (known_step < 0))))
    diag_error(token_loc(loop->keyword), "the loop of '%s' never steps towards its limit",
               site->directive->info->name);
  if (limit->type->kind == TYPE_FLOAT) {
    limit = llvm_intrinsic(b, descends == is_inclusive ? "llvm.intr.ceil" : "llvm.intr.floor",
                           VALUES(limit));
    limit = llvm_cast(b, OP_LLVM_FPTOSI, limit, I64);
  }
  op_add_to_group(op, "lowerbound", site_value(site, loop->slot + LOOP_FIRST));
  op_add_to_group(op, "upperbound", limit);
  op_add_to_group(op, "step", step);
  return is_inclusive;
}

static void mark_combined(const Site *site, Op *op) {
  DirectiveKind kind = site->directive->info->kind;
  AccCombined combined = kind == DIRECTIVE_PARALLEL_LOOP ? ACC_PARALLEL_LOOP
                         : kind == DIRECTIVE_SERIAL_LOOP ? ACC_SERIAL_LOOP
                                                         : ACC_KERNELS_LOOP;
  if (site->directive->info->form == FORM_COMPUTE_LOOP)
    op_set_attr(op, "combined",
                op->code == OP_ACC_LOOP ? enum_attr(&acc_combined_kinds, combined) : attr_unit());
}

// An orphaned loop is independent, as one in `parallel` is.
static void set_default_mode(Op *loop) {
  for (AccClause mode = ACC_CLAUSE_SEQ; mode <= ACC_CLAUSE_AUTO; mode++)
    if (acc_find_entry(loop, mode, ACC_DEVICE_NONE))
      return;
  const Op *compute = acc_enclosing_compute(loop);
  bool has_level = acc_entries(loop, ACC_CLAUSE_GANG).count ||
                   acc_entries(loop, ACC_CLAUSE_WORKER).count ||
                   acc_entries(loop, ACC_CLAUSE_VECTOR).count;
  bool is_auto =
      compute && (compute->code == OP_ACC_KERNELS || (compute->code == OP_ACC_SERIAL && has_level));
  bool is_seq = compute && compute->code == OP_ACC_SERIAL;
  acc_add_clause(loop,
                 is_auto  ? ACC_CLAUSE_AUTO
                 : is_seq ? ACC_CLAUSE_SEQ
                          : ACC_CLAUSE_INDEPENDENT,
                 ACC_DEVICE_NONE, NO_VALUES);
}

static void raise_loop(Site *site) {
  Construct c = build_construct(site, OP_ACC_LOOP);
  Attrs inclusive = {0};
  int32_t lines[MAX_LOOP_NEST];
  bool is_unsigned = site->directive->loops.count;
  VEC_FOR_EACH (loop, site->directive->loops) {
    vec_push(&inclusive, attr_bool(add_loop_bounds(site, c.op, &loop)));
    lines[loop_index] = (int32_t)loop.keyword->line;
    is_unsigned &= is_int(site_value(site, loop.slot + LOOP_IS_UNSIGNED), 1);
  }
  if (is_unsigned)
    op_set_attr(c.op, GW_UNSIGNED, attr_unit());
  if (inclusive.count)
    op_set_attr(c.op, GW_LINES, attr_i32_array(lines, inclusive.count));
  if (inclusive.count)
    op_set_attr(c.op, "inclusiveUpperbound",
                attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = inclusive}));
  else
    op_set_attr(c.op, "unstructured", attr_unit());
  mark_combined(site, c.op);
  set_default_mode(c.op);
  fill_from_body(site, c.op, OP_ACC_YIELD);
  raise_nested(site->raiser, c.op);
  rebind_variables(&c);
}

static void raise_region_construct(Site *site) {
  Construct c = build_construct(site, op_codes[site->directive->info->kind]);
  mark_combined(site, c.op);
  if (acc_is_compute(c.op))
    fill_from_body(site, c.op, c.op->code == OP_ACC_KERNELS ? OP_ACC_TERMINATOR : OP_ACC_YIELD);
  else
    fill_from_guarded(site, c.op);
  raise_nested(site->raiser, c.op);
  if (acc_is_compute(c.op))
    open_closures(site->raiser, c.op);
  rebind_variables(&c);
  Builder after = builder_after(c.op);
  build_exits(&c, &after);
}

static void raise_executable(Site *site) {
  Construct c = build_construct(site, op_codes[site->directive->info->kind]);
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
    raised.data.modifiers = clause->keyword ? ACC_MODIFIER_READONLY : 0;
    acc_build_entry(&site->b, OP_ACC_CACHE, raised.data);
  }
}

// The global that the variable is, or that points to it; else NULL.
static Op *global_of(const Construct *c, const RaisedVariable *variable) {
  Op *address =
      variable->object ? defined_by(split_address(variable->object).base, OP_LLVM_ADDRESSOF) : NULL;
  return address ? symbol_lookup(c->site->raiser->module, op_text_attr(address, "global_name"))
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
  op_set_attr(constructor, "sym_name", attr_string(symbol_unique_name(module, "acc.declare")));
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
      op_set_attr(entry, "structured", attr_bool(false));
      vec_push(&lasting, op_result(entry, 0));
    } else {
      c->variables.items[local.count] = variable;
      c->entries.items[local.count] = entry;
      vec_push(&local, op_result(entry, 0));
    }
  }
  c->variables.count = c->entries.count = local.count;
  op_set_group(c->op, "dataClauseOperands", local);
  Builder b = builder_before(c->op);
  if (lasting.count)
    build(&b, OP_ACC_DECLARE_ENTER, lasting, TYPES(acc_token_type()));
}

static void raise_declare(Site *site) {
  Construct c = build_construct(site, OP_ACC_DECLARE_ENTER);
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
      op_add_to_group(end, "token", op_result(c.op, 0));
      op_set_group(end, "dataClauseOperands", op_group(c.op, "dataClauseOperands"));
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

// The dialect allows no default level beside a device's own, so the default is keyed to `*`.
static Clause keyed_for_dialect(const Directive *directive, Clause clause) {
  const unsigned every_device = 1U << ACC_DEVICE_NONE, star = 1U << ACC_DEVICE_STAR;
  if (!is_level(&clause) || clause.devices != every_device)
    return clause;
  VEC_FOR_EACH (other, directive->clauses) {
    if (is_level(other) && other->devices & star)
      return (Clause){.kind = clause.kind};
    if (is_level(other) && other->devices != every_device)
      clause.devices = star;
  }
  return clause;
}

void raise_routine(Op *module, const Routine *routine) {
  Op *function = symbol_lookup(module, routine->symbol);
  if (!function)
    return;
  Builder b = builder_before(function);
  b.loc = routine->directive->loc;
  const char *name = symbol_unique_name(module, format("acc_routine_%s", routine->symbol));
  Op *op = build(&b, OP_ACC_ROUTINE, NO_VALUES, NO_TYPES);
  op_set_attr(op, "sym_name", attr_string(name));
  op_set_attr(op, "func_name", attr_symbol(routine->symbol));
  acc_add_routine_info(function, name);
  VEC_FOR_EACH (clause, routine->directive->clauses) {
    AccEntry entry = {0};
    const char *target = map_get(&routine->bound, clause);
    if (clause->kind == CLAUSE_NOHOST)
      op_set_attr(op, "nohost", attr_unit());
    else if (clause->kind == CLAUSE_BIND)
      entry.constant = target ? attr_symbol(target) : attr_string(bind_target(clause));
    else if (clause->constant)
      entry.constant = attr_int(I64, clause->constant);
    Clause keyed = keyed_for_dialect(routine->directive, *clause);
    if (clause->kind != CLAUSE_NOHOST && clause->kind != CLAUSE_DEVICE_TYPE)
      add_for_devices(op, &keyed, entry);
  }
}
