// Builds the ops of OpenACC's directives; see build.h.
#include "frontend/directive/build.h"

#include "dialect/llvm/build.h"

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

typedef struct {
  const Directive *directive;
  Values slots;
  Op *op;
} Construct;

static Value *first_value(const Construct *c, const Clause *clause) {
  return c->slots.items[clause->arguments.items[0]->slot];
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
    if (clause->kind == CLAUSE_COLLAPSE)
      break;
    vec_push(&entry.values, c->slots.items[argument->slot]);
    entry.has_devnum |= argument->keyword && equals(argument->keyword, "devnum");
    if (clause->kind == CLAUSE_GANG)
      vec_push(&entry.gang_args, gang_argument(argument->keyword));
  }
  if (clause->kind == CLAUSE_COLLAPSE)
    entry.constant = attr_int(I64, clause->constant);
  if (c->op->code == OP_ACC_WAIT && clause->kind == CLAUSE_WAIT) {
    for (int i = 0; i < entry.values.count; i++)
      op_add_to_group(c->op, i == 0 && entry.has_devnum ? FIELD_waitDevnum : FIELD_waitOperands,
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
    op_set_attr(op, FIELD_device_type, types.items[0]);
  else if (op->code == OP_ACC_INIT || op->code == OP_ACC_SHUTDOWN)
    op_set_attr(op, FIELD_device_types, attr_array(types));
}

static void add_condition(Construct *c, const char *group, const Clause *clause) {
  if (c->directive->info->form == FORM_EXECUTABLE)
    return;
  Builder b = builder_before(c->op);
  Value *test = first_value(c, clause);
  op_add_to_group(c->op, group, llvm_icmp(&b, NE, test, llvm_int(&b, test->type, 0)));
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
      op_set_attr(c->op, FIELD_selfAttr, attr_unit());
    break;
  case CLAUSE_DEFAULT:
    op_set_attr(c->op, FIELD_defaultAttr,
                enum_attr(&acc_defaults, enum_named(&acc_defaults, clause->keyword)));
    break;
  case CLAUSE_DEVICE_TYPE:
    add_device_types(c->op, clause);
    break;
  case CLAUSE_DEVICE_NUM:
    op_add_to_group(c->op, FIELD_deviceNum, first_value(c, clause));
    break;
  case CLAUSE_DEFAULT_ASYNC:
    op_add_to_group(c->op, FIELD_defaultAsync, first_value(c, clause));
    break;
  case CLAUSE_FINALIZE:
    op_set_attr(c->op, FIELD_finalize, attr_unit());
    break;
  case CLAUSE_IF_PRESENT:
    op_set_attr(c->op, FIELD_ifPresent, attr_unit());
    break;
  default:
    if (has_trait(clause, BY_DEVICE))
      add_selected_clause(c, clause);
  }
}

static void mark_combined(const Directive *directive, Op *op) {
  DirectiveKind kind = directive->info->kind;
  AccCombined combined = kind == DIRECTIVE_PARALLEL_LOOP ? ACC_PARALLEL_LOOP
                         : kind == DIRECTIVE_SERIAL_LOOP ? ACC_SERIAL_LOOP
                                                         : ACC_KERNELS_LOOP;
  if (directive->info->form == FORM_COMPUTE_LOOP)
    op_set_attr(op, FIELD_combined,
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

Op *build_acc_directive(Builder *b, const Directive *directive, bool is_loop, Values slots) {
  OpCode code = is_loop ? OP_ACC_LOOP : op_codes[directive->info->kind];
  Types results = code == OP_ACC_DECLARE_ENTER ? TYPES(acc_token_type()) : NO_TYPES;
  Construct c = {directive, slots, build(b, code, NO_VALUES, results)};
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->is_on_loop == is_loop)
      add_plain_clause(&c, clause);
  mark_combined(directive, c.op);
  if (is_loop)
    set_default_mode(c.op);
  return c.op;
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

void build_acc_routine(Op *function, const Directive *directive, const Map *bound) {
  const Op *module = op_parent(function);
  const char *symbol = op_text_attr(function, FIELD_sym_name);
  Builder b = builder_before(function);
  b.loc = directive->loc;
  const char *name = symbol_unique_name(module, format("acc_routine_%s", symbol));
  Op *op = build(&b, OP_ACC_ROUTINE, NO_VALUES, NO_TYPES);
  op_set_attr(op, FIELD_sym_name, attr_string(name));
  op_set_attr(op, FIELD_func_name, attr_symbol(symbol));
  acc_add_routine_info(function, name);
  VEC_FOR_EACH (clause, directive->clauses) {
    AccEntry entry = {0};
    const char *target = map_get(bound, clause);
    if (clause->kind == CLAUSE_NOHOST)
      op_set_attr(op, FIELD_nohost, attr_unit());
    else if (clause->kind == CLAUSE_BIND)
      entry.constant = target ? attr_symbol(target) : attr_string(bind_target(clause));
    else if (clause->constant)
      entry.constant = attr_int(I64, clause->constant);
    Clause keyed = keyed_for_dialect(directive, *clause);
    if (clause->kind != CLAUSE_NOHOST && clause->kind != CLAUSE_DEVICE_TYPE)
      add_for_devices(op, &keyed, entry);
  }
}

Value *build_alias(Builder *b, Value *pointer, const Type *type) {
  Op *gep = build(b, OP_LLVM_GETELEMENTPTR, VALUES(pointer), TYPES(PTR));
  op_set_attr(gep, FIELD_elem_type, attr_type(type));
  op_set_attr(gep, FIELD_rawConstantIndices, attr_i32_array((int32_t[]){0}, 1));
  return op_result(gep, 0);
}
