// Builds a directive's launch.begin. An entry op and the exit ops that use its result make one
// clause.
#include "passes/launch/describe.h"

#include "dialect/launch/marks.h"
#include "passes/acc/variables.h"

// ---- async and wait

// Only a GPU has queues, so its device_type is the one that counts.
static AccEntries gpu_entries(const Op *op, AccClause clause) {
  static const AccDeviceType preference[] = {ACC_DEVICE_NVIDIA, ACC_DEVICE_STAR, ACC_DEVICE_NONE};
  AccEntries chosen = {0},
             entries = acc_takes_clause(op, clause) ? acc_entries(op, clause) : chosen;
  for (int i = 0; i < COUNT_OF(preference) && !chosen.count; i++)
    VEC_FOR_EACH (entry, entries)
      if (entry.device == preference[i])
        vec_push(&chosen, entry);
  return chosen;
}

static Value *queue_of(Builder *b, const Op *op) {
  AccEntries entries = gpu_entries(op, ACC_CLAUSE_ASYNC);
  if (entries.count && entries.items[0].values.count)
    return to_integer(b, entries.items[0].values.items[0], I64);
  return llvm_i64(b, entries.count ? GW_ASYNC_NOVAL : GW_ASYNC_SYNC);
}

static Values waits_of(Builder *b, const Op *op) {
  Values waits = {0};
  AccEntries entries = gpu_entries(op, ACC_CLAUSE_WAIT);
  if (op->code == OP_ACC_WAIT && !entries.count)
    vec_push(&entries, (AccEntry){0});
  VEC_FOR_EACH (entry, entries) {
    Value *device =
        entry.has_devnum ? to_integer(b, entry.values.items[0], I64) : llvm_i64(b, GW_THIS_DEVICE);
    for (int i = entry.has_devnum; i == entry.has_devnum || i < entry.values.count; i++) {
      vec_push(&waits, device);
      vec_push(&waits, i < entry.values.count ? to_integer(b, entry.values.items[i], I64)
                                              : llvm_i64(b, GW_ALL_QUEUES));
    }
  }
  return waits;
}

// ---- Data clauses

static uint32_t action_of(const Op *op) {
  int modifiers = acc_modifiers_of(op);
  switch (op->code) {
  case OP_ACC_COPYIN:
    return GW_TO | (modifiers & ACC_MODIFIER_ALWAYSIN ? GW_ALWAYS_TO : 0);
  case OP_ACC_COPYOUT:
    return GW_FROM | (modifiers & ACC_MODIFIER_ALWAYSOUT ? GW_ALWAYS_FROM : 0);
  case OP_ACC_CREATE:
    return modifiers & ACC_MODIFIER_ZERO || acc_data_clause(op) == ACC_DATA_CREATE_ZERO ||
                   acc_data_clause(op) == ACC_DATA_COPYOUT_ZERO
               ? GW_ZERO
               : 0;
  case OP_ACC_UPDATE_DEVICE:
    return GW_TO;
  case OP_ACC_UPDATE_HOST:
    return GW_FROM;
  case OP_ACC_PRESENT:
    return GW_PRESENT;
  case OP_ACC_NOCREATE:
    return GW_NO_CREATE;
  case OP_ACC_ATTACH:
  case OP_ACC_DETACH:
    return GW_ATTACH_ONLY;
  case OP_ACC_DEVICEPTR:
    return GW_DEVICEPTR;
  case OP_ACC_FIRSTPRIVATE_MAP:
    return GW_FIRSTPRIVATE;
  case OP_ACC_DECLARE_DEVICE_RESIDENT:
    return GW_RESIDENT;
  case OP_ACC_DECLARE_LINK:
    return GW_LINK;
  default:
    return 0;
  }
}

// What every scalar in the type is, or 0. Bytes may stand for anything.
static uint32_t contents_of(const Type *type) {
  if (type->kind == TYPE_INTEGER)
    return type == I8 ? 0 : GW_OF_INTEGERS;
  if (!is_llvm_aggregate(type) || !type->types.count)
    return type == F32 ? GW_OF_FLOATS : type == F64 ? GW_OF_DOUBLES : 0;
  uint32_t contents = contents_of(type->types.items[0]);
  for (int i = 1; i < type->types.count; i++)
    contents &= contents_of(type->types.items[i]);
  return contents;
}

static bool is_byte_array(const Type *type) {
  return is_llvm_array(type) && llvm_member_type(type, 0) == I8;
}

// A COMMON block, and a C++ object behind a reference, come as arrays of bytes.
static bool is_record(const AccData *data) {
  return !data->bounds.count && (is_llvm_struct(data->var_type) || is_byte_array(data->var_type));
}

static uint32_t flags_of(const Op *directive, const Op *entry, const AccData *data) {
  static const struct {
    const char *name;
    uint32_t flag;
  } marks[] = {{"finalize", GW_FINALIZE},          {"ifPresent", GW_IF_PRESENT},
               {GW_OPENMP_RULES, GW_OPENMP},       {GW_UNCERTAIN_SECTION, GW_UNCERTAIN},
               {GW_INFERRED_RECORD, GW_RECORD},    {GW_END_OF, GW_END_POINTER},
               {GW_FOR_POINTER, GW_SHARES_ORIGIN}, {GW_MEMBERS_ONLY, GW_ROOM},
               {GW_INITIAL, GW_INITIAL_VALUE},     {GW_INFERRED_SECTION, GW_INFERRED},
               {GW_MEMBER, GW_SHARES_ORIGIN},      {GW_OF_POINTER, GW_INDEXED}};
  uint32_t flags = action_of(entry) | contents_of(data->var_type);
  bool is_result = op_int_attr(entry, GW_ONLY_RESULT, false);
  FOR_EACH_USE (use, op_result(entry, 0)) {
    if (acc_is_data_exit(use->user))
      flags |= action_of(use->user);
    else
      is_result &= use->user == directive || use->user->code == OP_LAUNCH_KERNEL;
  }
  flags |= is_result ? GW_RESULT : 0;
  flags |= acc_modifiers_of(entry) & ACC_MODIFIER_CAPTURE ? GW_CAPTURE : 0;
  for (int i = 0; i < COUNT_OF(marks); i++)
    if (op_attr(directive, marks[i].name) || op_attr(entry, marks[i].name))
      flags |= marks[i].flag;
  if (data->is_implicit)
    flags |= GW_IMPLICIT | (is_record(data) ? GW_RECORD : 0);
  const char *bare = op_text_attr(entry, GW_BARE_POINTER);
  if (bare)
    flags |= equals(bare, BARE_MEMBER) ? GW_BARE_MEMBER : GW_BARE_VARIABLE;
  return flags;
}

// The object that the clause's data is part of. Members of a COMMON block are variables themselves.
static Value *origin_of(const Op *entry) {
  Value *root = address_root(acc_var(entry));
  const Type *type = variable_at(root).type;
  return type && is_byte_array(type) ? acc_var(entry) : root;
}

static bool maps_data(const Op *entry) {
  return !(action_of(entry) & (GW_ATTACH_ONLY | GW_DEVICEPTR | GW_FIRSTPRIVATE)) &&
         !op_attr(entry, GW_INFERRED_SECTION) && !op_attr(entry, GW_MEMBERS_ONLY);
}

// A region has one address for all of what a pointer leads to, and the address of a struct's first
// member may serve it as the struct's.
static bool is_whole_address(const Op *entry, const Value *origin) {
  return loaded_from(origin) || is_same_expression(acc_var(entry), origin);
}

// Whether one address must reach this clause's data and another's, or a pointer to another's.
static bool shares_origin(const Op *entry, Ops entries) {
  Value *origin = origin_of(entry);
  VEC_FOR_EACH (other, entries) {
    if (other == entry || !maps_data(entry) || !maps_data(other))
      continue;
    Value *pointer = op_value(other, FIELD_varPtrPtr);
    if (is_same_expression(acc_var(other), acc_var(entry)) ||
        (is_same_expression(origin_of(other), origin) &&
         (is_whole_address(entry, origin) || is_whole_address(other, origin))) ||
        (pointer && is_same_expression(address_root(pointer), origin) &&
         is_whole_address(entry, origin)))
      return true;
  }
  return false;
}

// A region that gets a struct's address from one member's clause goes on to the others' pointers.
static bool needs_own_pointer(const Op *entry, Ops entries) {
  Value *pointer = op_value(entry, FIELD_varPtrPtr);
  bool is_reached = false;
  if (!pointer || !maps_data(entry) || op_attr(entry, GW_DESCRIPTOR_BYTES))
    return false;
  Value *origin = address_root(pointer);
  VEC_FOR_EACH (other, entries) {
    if (!maps_data(other) || !is_same_expression(origin_of(other), origin) ||
        !is_whole_address(other, origin))
      continue;
    int64_t offset = 0;
    bool is_parent =
        is_same_expression(acc_var(other), origin) &&
        (constant_root(pointer, &offset) != origin ||
         offset + llvm_size_of(PTR) <= llvm_size_of(op_type_attr(other, FIELD_varType)));
    if (is_parent)
      return false;
    is_reached = true;
  }
  return is_reached;
}

static Value *describe_own_pointer(Builder *b, const Op *entry) {
  Value *pointer = op_value(entry, FIELD_varPtrPtr);
  return launch_build_clause(b, (LaunchClause){.flags = GW_TO | GW_SHARES_ORIGIN,
                                               .name = op_text_attr(entry, FIELD_name),
                                               .base = pointer,
                                               .origin = address_root(pointer),
                                               .pointer = llvm_zero(b, PTR),
                                               .element_bytes = llvm_size_of(PTR)});
}

static void add_bounds(Builder *b, Values all_bounds, LaunchClause *clause) {
  Value *element_bytes = llvm_i64(b, clause->element_bytes), *dense_stride = element_bytes;
  VEC_FOR_EACH (value, all_bounds) {
    AccBounds bounds = acc_read_bounds(value->op);
    bool is_indirect = op_attr(value->op, GW_INDIRECT);
    Value *lower = bounds.lower ? to_integer(b, bounds.lower, I64) : llvm_i64(b, 0);
    Value *extent = bounds.extent ? to_integer(b, bounds.extent, I64) : NULL, *count = extent;
    if (bounds.upper)
      count = llvm_add(b, llvm_sub(b, to_integer(b, bounds.upper, I64), lower), llvm_i64(b, 1));

    if (is_indirect)
      dense_stride = element_bytes = llvm_i64(b, llvm_size_of(PTR));
    Value *stride = dense_stride;
    if (bounds.stride && !is_indirect) {
      stride = to_integer(b, bounds.stride, I64);
      stride = bounds.stride_in_bytes ? stride : llvm_mul(b, stride, element_bytes);
    }
    vec_push(&clause->bounds, ((LaunchBound){lower, count, stride, is_indirect}));
    if (value_index + 1 < all_bounds.count)
      dense_stride = llvm_mul(b, stride, extent ? extent : count);
  }
}

static bool is_describable(const Op *entry) {
  AccData data = acc_read_data(entry);
  bool has_bounds = true;
  VEC_FOR_EACH (bounds, data.bounds)
    has_bounds &= defined_by(bounds, OP_ACC_BOUNDS) != NULL;
  if (!is_llvm_ptr(data.var->type) || !data.var_type || !has_bounds) {
    diag_error(entry->loc,
               "cannot map '%s': it needs an LLVM pointer, a type and bounds from acc.bounds",
               data.name ? data.name : "a variable");
    return false;
  }
  return true;
}

static Value *describe_clause(Builder *b, const Op *op, const Op *entry, Ops entries) {
  AccData data = acc_read_data(entry);
  LaunchClause clause = {.flags = flags_of(op, entry, &data),
                         .name = data.name ? data.name : op_text_attr(entry, GW_NAME),
                         .base = data.var,
                         .origin = origin_of(entry),
                         .pointer = data.var_ptr_ptr,
                         .descriptor_bytes = op_int_attr(entry, GW_DESCRIPTOR_BYTES, 0)};
  if (op->code == OP_ACC_KERNEL_ENVIRONMENT && shares_origin(entry, entries))
    clause.flags |= GW_SHARES_ORIGIN;
  if (clause.flags & GW_END_POINTER)
    clause.origin = llvm_offset(b, data.var, op_int_attr(entry, GW_END_OF, 0));
  if (!clause.pointer)
    clause.pointer = clause.flags & GW_ATTACH_ONLY ? data.var : llvm_zero(b, PTR);
  if (!(clause.flags & (GW_ATTACH_ONLY | GW_DEVICEPTR))) {
    clause.element_bytes = llvm_size_of(data.var_type);
    add_bounds(b, data.bounds, &clause);
  }
  return launch_build_clause(b, clause);
}

// The pointers in no clause that are known when the construct begins, which then get one.
static Ops loose_pointers_of(const Op *op) {
  Ops loose = {0};
  if (op->code != OP_ACC_KERNEL_ENVIRONMENT)
    return loose;
  Ops pointers = ops_with_code(op, OP_LAUNCH_DEVICE_POINTER);
  VEC_FOR_EACH (pointer, pointers) {
    Value *host = op_operand(pointer, 0);
    if (!value_is_inside(host, op) && host->type == PTR &&
        !acc_is_data_entry(address_root(host)->op))
      vec_push(&loose, pointer);
  }
  return loose;
}

static Value *describe_pointer(Builder *b, const Op *pointer) {
  PointerUse use = kernels_use_of(op_result(pointer, 0));
  Value *host = op_operand(pointer, 0);
  return launch_build_clause(b, (LaunchClause){.flags = GW_POINTER | GW_IMPLICIT | GW_TO |
                                                        (use.may_write ? GW_FROM : 0) |
                                                        (use.is_indexed ? GW_INDEXED : 0),
                                               .name = op_text_attr(pointer, FIELD_name),
                                               .base = host,
                                               .origin = host,
                                               .pointer = llvm_zero(b, PTR)});
}

// ---- Device addresses

static bool is_in_gpu_environment(const Op *op) {
  const Op *environment = op_enclosing(op, OP_ACC_KERNEL_ENVIRONMENT);
  return environment && !is_for_target(environment, "cpu");
}

// Host code inside a data region goes on using the host's address, except under host_data.
static bool wants_device_address(const Op *op, const Op *user) {
  if (op->code == OP_ACC_HOST_DATA)
    return op_is_inside(user, op);
  return is_in_gpu_environment(user) && !acc_is_data_exit(user) &&
         (!op->regions.count || op_is_inside(user, op));
}

// Redirects uses to `device`, also through address arithmetic that was left outside the construct.
static void redirect_uses(Builder *b, const Op *op, Value *host, Value *device) {
  FOR_EACH_USE (use, host) {
    Op *user = use->user;
    if (wants_device_address(op, user)) {
      use_set(use, device);
    } else if (user->code == OP_LLVM_GETELEMENTPTR && user->block == op->block &&
               op_comes_before(user, op)) {
      Map mapping = {0};
      map_put(&mapping, host, device);
      redirect_uses(b, op, op_result(user, 0), op_result(build_clone(b, user, &mapping), 0));
    }
  }
}

static Value *address_of(Builder *b, Value *directive, Value *clause) {
  return op_result(build(b, OP_LAUNCH_ADDRESS, VALUES(clause, directive), TYPES(PTR)), 0);
}

static void supply_address(Builder *b, const Op *op, Value *result, Value *address) {
  redirect_uses(b, op, result, address);
  if (!address->uses)
    op_erase(address->op);
}

static Ops entries_of(const Op *op) {
  Ops entries = {0};
  Map seen = {0};
  Values operands = op_has_group(op, FIELD_dataClauseOperands)
                        ? op_group(op, FIELD_dataClauseOperands)
                        : NO_VALUES;
  if (op->code == OP_ACC_KERNEL_ENVIRONMENT) {
    Values live_ins = op_live_ins(op);
    Ops inner = ops_with_code(op, OP_ACC_FIRSTPRIVATE_MAP);
    if (inner.count)
      diag_error(inner.items[0]->loc,
                 "'acc.firstprivate_map' must come before its kernel environment");
    VEC_FOR_EACH (value, live_ins)
      if (defined_by(value, OP_ACC_FIRSTPRIVATE_MAP))
        vec_push(&operands, value);
  }
  VEC_FOR_EACH (value, operands)
    if (!acc_is_data_entry(value->op))
      diag_error(op->loc, "a data operand of '%s' does not come from a data clause", op->name);
    else if (value->op->code != OP_ACC_CACHE && set_add(&seen, value) && is_describable(value->op))
      vec_push(&entries, value->op);
  return entries;
}

static Strings kernels_of(const Op *op) {
  Strings kernels = {0};
  Map seen = {0};
  Ops launches =
      op->code == OP_ACC_KERNEL_ENVIRONMENT ? ops_with_code(op, OP_LAUNCH_KERNEL) : (Ops){0};
  VEC_FOR_EACH (launch, launches)
    if (set_add(&seen, launch_read_kernel(launch).function))
      vec_push(&kernels, launch_read_kernel(launch).function);
  return kernels;
}

Value *begin_directive(Op *op, GwDirectiveKind kind) {
  Builder b = builder_before(op);
  Value *condition = op_has_group(op, FIELD_ifCond) ? op_value(op, FIELD_ifCond) : NULL;
  LaunchBegin begin = {.kind = kind, .kernels = kernels_of(op)};
  begin.enabled = condition ? to_integer(&b, condition, I64) : llvm_i64(&b, 1);
  begin.queue = queue_of(&b, op);
  begin.waits = waits_of(&b, op);
  Ops entries = entries_of(op), pointers = loose_pointers_of(op);
  VEC_FOR_EACH (entry, entries)
    vec_push(&begin.clauses, describe_clause(&b, op, entry, entries));
  VEC_FOR_EACH (pointer, pointers)
    vec_push(&begin.clauses, describe_pointer(&b, pointer));
  Values addressed = begin.clauses;
  VEC_FOR_EACH (entry, entries)
    if (op->code == OP_ACC_KERNEL_ENVIRONMENT && needs_own_pointer(entry, entries))
      vec_push(&begin.clauses, describe_own_pointer(&b, entry));

  Value *directive = launch_build_begin(&b, begin);
  VEC_FOR_EACH (clause, addressed) {
    if (clause_index >= entries.count)
      op_replace(pointers.items[clause_index - entries.count],
                 VALUES(address_of(&b, directive, clause)));
    else if (kind <= GW_HOST_DATA)
      supply_address(&b, op, op_result(entries.items[clause_index], 0),
                     address_of(&b, directive, clause));
  }
  return directive;
}
