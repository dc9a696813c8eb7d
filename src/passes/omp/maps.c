// Turns the items of map clauses into acc data ops, and gives a target region its variables.
//
// Flang maps an array that has a descriptor as two items: the descriptor, and its data as a member.
// We map only the data. A kernel gets the descriptor's fields by value, unless it changes them.
#include "passes/omp/lowering.h"

#include "dialect/acc/recipes.h"
#include "dialect/launch/marks.h"
#include "passes/acc/routines.h"
#include "passes/acc/summaries.h"
#include "passes/acc/variables.h"
#include "passes/launch/host.h"
#include "passes/omp/map_members.h"
#include "passes/omp/mappers.h"

static const char *name_of_map(const Op *map) {
  const char *name = op_text_attr(map, FIELD_name);
  if (name && *name)
    return name;
  FOR_EACH_USE (use, op_result(map, 0))
    if (use->user->code == OP_OMP_MAP_INFO)
      return name_of_map(use->user);
  return NULL;
}

// Flang gives the type of the whole array when its shape is constant. Its extents are those of the
// array, but 1 where the section has a single subscript.
static bool is_whole_array(const Type *type, Ops bounds) {
  for (int i = bounds.count - 1; i >= 0; i--, type = llvm_member_type(type, 0)) {
    const Value *extent = op_value(bounds.items[i], FIELD_extent);
    if (!is_llvm_array(type) || op_int_attr(bounds.items[i], FIELD_stride_in_bytes, false) ||
        (extent && !is_int(extent, llvm_member_count(type)) && !is_int(extent, 1)))
      return false;
  }
  return true;
}

// Flang's strides are 1 in every dimension unless they are in bytes. Without a stride, the extents
// of the inner dimensions give it.
static Value *build_bounds(Builder *b, const Op *bounds, Value *stride) {
  Value *result = acc_build_bounds(b, (AccBounds){.lower = op_value(bounds, FIELD_lower_bound),
                                                  .upper = op_value(bounds, FIELD_upper_bound),
                                                  .extent = op_value(bounds, FIELD_extent),
                                                  .stride = stride,
                                                  .stride_in_bytes = stride != NULL});
  op_set_attr(result->op, GW_INDIRECT, op_attr(bounds, GW_INDIRECT));
  return result;
}

static bool hides_extent(const Op *bounds) {
  const Value *extent = op_value(bounds, FIELD_extent),
              *lower = op_value(bounds, FIELD_lower_bound);
  return extent && lower && is_int(extent, 1) && !is_int(lower, 0);
}

static void add_bounds(Builder *b, const Op *map, Ops bounds, AccData *data) {
  bool is_whole = is_whole_array(data->var_type, bounds);
  data->bounds = (Values){.items = NEW_ARRAY(Value *, bounds.count), .count = bounds.count};
  for (int i = bounds.count - 1; i >= 0; i--) {
    const Op *dimension = bounds.items[i];
    Value *stride = op_int_attr(dimension, FIELD_stride_in_bytes, false)
                        ? op_value(dimension, FIELD_stride)
                        : NULL;
    if (is_whole) {
      data->var_type = llvm_member_type(data->var_type, 0);
      stride = llvm_i64(b, llvm_size_of(data->var_type));
    }
    if (!stride && i + 1 < bounds.count && hides_extent(dimension))
      diag_error(map->loc, "write the single subscript in '%s' as a range, i:i",
                 data->name ? data->name : "this section");
    data->bounds.items[i] = build_bounds(b, dimension, stride);
  }
}

// With strides in bytes, an array type may be that of the whole array or of a string. The element
// is whichever fits in the first stride, so it becomes a dimension of its own.
static void split_element(Builder *b, const Op *first, AccData *data) {
  int64_t bytes = llvm_size_of(data->var_type);
  Value *stride =
      op_int_attr(first, FIELD_stride_in_bytes, false) ? op_value(first, FIELD_stride) : NULL;
  if (!stride || !is_llvm_array(data->var_type) || op_attr(first, GW_INDIRECT) ||
      is_int(stride, bytes))
    return;
  while (is_llvm_array(data->var_type))
    data->var_type = llvm_member_type(data->var_type, 0);
  stride = to_integer(b, stride, I64);
  Value *step = llvm_max(b, stride, llvm_sub(b, llvm_i64(b, 0), stride));
  Value *count = llvm_ceil_div(b, llvm_min(b, step, llvm_i64(b, bytes)),
                               llvm_i64(b, llvm_size_of(data->var_type)));
  Values bounds = {0};
  vec_push(&bounds, acc_build_bounds(b, (AccBounds){.lower = llvm_i64(b, 0), .extent = count}));
  VEC_FOR_EACH (outer, data->bounds)
    vec_push(&bounds, outer);
  data->bounds = bounds;
}

// Flang adds the characters of an allocatable array's strings as if they were its last dimension.
static void put_characters_first(Ops bounds) {
  if (bounds.count < 2 || !op_int_attr(bounds.items[0], FIELD_stride_in_bytes, false) ||
      op_int_attr(vec_last(&bounds), FIELD_stride_in_bytes, false) ||
      op_attr(vec_last(&bounds), GW_INDIRECT))
    return;
  Op *characters = vec_last(&bounds);
  for (int i = bounds.count - 1; i > 0; i--)
    bounds.items[i] = bounds.items[i - 1];
  bounds.items[0] = characters;
}

AccData data_of_map(Builder *b, const Op *map) {
  AccData data = {.var = op_value(map, FIELD_var_ptr),
                  .var_type = op_type_attr(map, FIELD_var_type),
                  .var_ptr_ptr = op_value(map, FIELD_var_ptr_ptr),
                  .name = name_of_map(map)};
  if (data.var_ptr_ptr && !op_attr(map, GW_DESCRIPTOR_BYTES) &&
      loaded_from(data.var) != data.var_ptr_ptr)
    data.var = llvm_load(b, PTR, data.var_ptr_ptr);
  Values values = op_group(map, FIELD_bounds);
  Ops bounds = {0};
  VEC_FOR_EACH (value, values)
    if (defined_by(value, OP_OMP_MAP_BOUNDS))
      vec_push(&bounds, value->op);
    else
      diag_error(map->loc, "the bounds of a map must come from omp.map.bounds");
  put_characters_first(bounds);
  add_bounds(b, map, bounds, &data);
  if (bounds.count)
    split_element(b, bounds.items[0], &data);
  return data;
}

static bool is_data_of(const Op *member, const Op *map) {
  return member != map && op_value(member, FIELD_var_ptr_ptr) &&
         !op_value(map, FIELD_var_ptr_ptr) &&
         op_value(member, FIELD_var_ptr) == op_value(map, FIELD_var_ptr);
}

Op *described_data(const Op *map) {
  Values members = op_group(map, FIELD_members);
  return members.count == 1 && is_data_of(members.items[0]->op, map) ? members.items[0]->op : NULL;
}

// The item of the descriptor that holds the pointer to this one's data, or NULL.
static const Op *descriptor_of(const Op *map) {
  if (!op_value(map, FIELD_var_ptr_ptr))
    return NULL;
  FOR_EACH_USE (use, op_value(map, FIELD_var_ptr))
    if (use->user->code == OP_OMP_MAP_INFO && use_index(use) == 0 && is_data_of(map, use->user) &&
        is_llvm_struct(op_type_attr(use->user, FIELD_var_type)))
      return use->user;
  return NULL;
}

static void add_item(Ops *items, Map *seen, Op *map) {
  if (!set_add(seen, map))
    return;
  vec_push(items, map);
  Values members = op_group(map, FIELD_members);
  VEC_FOR_EACH (member, members)
    add_item(items, seen, member->op);
}

Ops mapped_items(const Op *construct) {
  Ops items = {0};
  Map seen = {0};
  Values maps = op_group(construct, FIELD_map_vars);
  VEC_FOR_EACH (map, maps)
    add_item(&items, &seen, map->op);
  return items;
}

static bool is_declared(const Op *map) {
  const Op *global = addressed_symbol(op_value(map, FIELD_var_ptr)->op);
  return global && acc_declared_clause(global);
}

// A struct of which only members are named gets room, and they are copied. A `declare target`
// variable is present, unless it is a link.
static int flags_of(const Op *map) {
  int flags = flags_under_mapper(map);
  if (flags == OMP_MAP_IMPLICIT && is_declared(map))
    return flags | OMP_MAP_TO | OMP_MAP_FROM;
  return op_int_attr(map, FIELD_partial_map, false) ? flags & ~(OMP_MAP_TO | OMP_MAP_FROM) : flags;
}

static AccDataClause clause_for(OpCode code, int flags) {
  if (code == OP_ACC_COPYIN || code == OP_ACC_CREATE)
    return !(flags & OMP_MAP_FROM) ? 0 : code == OP_ACC_COPYIN ? ACC_DATA_COPY : ACC_DATA_COPYOUT;
  return 0;
}

// Flang maps all of a pointer's or allocatable's record as its first named member is mapped. The
// other members must then go to the device too, or garbage would come back in their place.
static bool is_record_of_named_members(const Op *map) {
  const Op *descriptor = descriptor_of(map);
  return descriptor && op_group(descriptor, FIELD_members).count > 1;
}

// A pointer or a descriptor comes and goes with its own data.
static bool is_plain_member(AccData data, bool is_descriptor) {
  if (data.is_implicit || data.var_ptr_ptr || is_descriptor || is_llvm_ptr(data.var_type))
    return false;
  Value *root = address_root(data.var), *first = data.var;
  const Type *type = variable_at(root).type;
  if (type)
    return is_llvm_struct(type) && type != data.var_type && !variable_at(root).count;
  while (first != root && op_operand(first->op, 0) != root)
    first = op_operand(first->op, 0);
  int64_t offset = 0;
  type = first == root ? NULL : op_type_attr(first->op, FIELD_elem_type);
  return type && is_llvm_struct(type) && type != data.var_type &&
         add_constant_offset(first->op, &offset) && offset >= 0 && offset < llvm_size_of(type);
}

// An empty array of Fortran's may have the address of any other.
static bool is_section_of_pointer(const Op *map, AccData data) {
  if (!data.bounds.count || op_attr(map, GW_DESCRIPTOR_BYTES) || descriptor_of(map))
    return false;
  const Type *holder = loaded_from(data.var) ? variable_at(loaded_from(data.var)).type : NULL;
  return data.var_ptr_ptr || (holder && is_llvm_ptr(holder));
}

Op *add_map_entry(Op *directive, const Op *map, OpCode code) {
  Builder b = builder_before(directive);
  int flags = flags_of(map);
  AccData data = data_of_map(&b, map);
  if (code == OP_UNKNOWN)
    code = flags & OMP_MAP_TO || is_record_of_named_members(map) ? OP_ACC_COPYIN : OP_ACC_CREATE;
  data.clause = clause_for(code, directive->code == OP_ACC_ENTER_DATA ? 0 : flags);
  data.is_unstructured = !directive->regions.count;
  data.is_implicit = flags & OMP_MAP_IMPLICIT;
  // Attaching brings a descriptor up to date, without the host's address in it.
  bool is_descriptor = false;
  FOR_EACH_USE (use, op_value(map, FIELD_var_ptr))
    is_descriptor |= use->user->code == OP_OMP_MAP_INFO && is_data_of(use->user, map) &&
                     is_llvm_struct(data.var_type);
  if (code == OP_ACC_COPYIN && flags & OMP_MAP_ALWAYS && !is_descriptor)
    data.modifiers = ACC_MODIFIER_ALWAYSIN;
  Op *entry = acc_build_entry(&b, code, data);
  op_set_attr(entry, GW_OPENMP_RULES, attr_unit());
  omp_copy_data_marks(entry, map);
  if (directive->code == OP_ACC_ENTER_DATA && is_plain_member(data, is_descriptor))
    op_set_attr(entry, GW_MEMBER, attr_unit());
  if (!directive->regions.count && directive->code != OP_ACC_UPDATE &&
      is_section_of_pointer(map, data))
    op_set_attr(entry, GW_OF_POINTER, attr_unit());
  op_set_attr(entry, GW_MEMBERS_ONLY,
              op_int_attr(map, FIELD_partial_map, false) ? attr_unit() : NULL);
  if (descriptor_of(map))
    op_set_attr(entry, GW_DESCRIPTOR_BYTES,
                attr_int(I64, llvm_size_of(op_type_attr(descriptor_of(map), FIELD_var_type))));
  acc_set_entries(entry, ACC_CLAUSE_ASYNC, acc_entries(directive, ACC_CLAUSE_ASYNC));
  op_add_to_group(directive, FIELD_dataClauseOperands, op_result(entry, 0));
  return entry;
}

Op *add_map_exit(Op *directive, const Op *entry, const Op *map) {
  Builder b = builder_after(directive);
  int flags = entry->code == OP_ACC_PRESENT ? 0 : flags_of(map);
  OpCode copy = directive->code == OP_ACC_UPDATE ? OP_ACC_UPDATE_HOST : OP_ACC_COPYOUT;
  Op *exit = acc_build_exit(&b, flags & OMP_MAP_FROM ? copy : OP_ACC_DELETE, entry);
  bool is_always = exit->code == OP_ACC_COPYOUT && flags & OMP_MAP_ALWAYS;
  op_set_attr(exit, FIELD_modifiers,
              enum_attr(&acc_modifiers, is_always ? ACC_MODIFIER_ALWAYSOUT : ACC_MODIFIER_NONE));
  return exit;
}

void erase_dead_maps(Values operands) {
  VEC_FOR_EACH (value, operands) {
    Op *op = value->op;
    if (!op || !op->block || value->uses ||
        (op->code != OP_OMP_MAP_INFO && op->code != OP_OMP_MAP_BOUNDS))
      continue;
    Values inner = op_operands(op);
    op_erase(op);
    erase_dead_maps(inner);
  }
}

// ---- A target region's variables

typedef struct {
  Op *target, *compute;
  bool has_many_gangs;
  Map args;    // a map's op -> the region's argument for it
  Map results; // a map's op -> its entry op's result
} Kernel;

static Op *first_in_body(const Kernel *k) {
  return op_body(k->compute, 0)->first;
}

// A function that is given the address may hold the atomic.
static bool may_be_used_atomically(const Value *address) {
  FOR_EACH_USE (use, address) {
    const Op *user = use->user;
    if (starts_with(user->name, "acc.atomic.") || user->code == OP_LLVM_ATOMICRMW ||
        user->code == OP_LLVM_CMPXCHG || passes_pointer(use))
      return true;
  }
  return false;
}

// Leaves it one dimension, from the element whose indices are zero.
static Value *flatten(Builder *b, AccData *data) {
  Span span = build_span(b, data->var_type, data->bounds);
  Value *count = llvm_add(b, span.first, span.count);
  data->bounds = (Values){0};
  vec_push(&data->bounds,
           acc_build_bounds(b, (AccBounds){.lower = llvm_i64(b, 0), .extent = count}));
  return count;
}

// Maps a copy that the host makes, so that the original keeps its value on any device.
// It maps nothing unless `is_needed` holds, if that is not NULL.
static Value *shared_copy(const Kernel *k, AccData data, Value *is_needed) {
  Builder b = builder_before(k->compute), after = builder_after(k->compute);
  Value *original = data.var, *count = data.bounds.count ? flatten(&b, &data) : NULL;
  Op *stack = count ? build_named(&b, "llvm.intr.stacksave", NO_VALUES, TYPES(PTR)) : NULL;
  data.var =
      count ? llvm_alloca(&b, data.var_type, count) : host_temporary(k->compute, data.var_type);
  llvm_memcpy(&b, data.var, original,
              llvm_mul(&b, or_else(&b, count, 1), llvm_i64(&b, llvm_size_of(data.var_type))));
  if (is_needed)
    data.var = llvm_select(&b, is_needed, data.var, llvm_zero(&b, PTR));
  Op *entry = acc_build_entry(&b, OP_ACC_COPYIN, data);
  op_add_to_group(k->compute, FIELD_dataClauseOperands, op_result(entry, 0));
  acc_build_exit(&after, OP_ACC_DELETE, entry);
  if (stack)
    build_named(&after, "llvm.intr.stackrestore", stack->results, NO_TYPES);
  return op_result(entry, 0);
}

// The region has one copy, which its teams share. Each gang can have its own only of what they do
// not work on together.
static Value *first_private(const Kernel *k, AccData data, Value *arg) {
  bool is_scalar =
      is_scalar_type(data.var_type) || llvm_size_of(data.var_type) <= llvm_size_of(PTR);
  bool is_locked = op_attr(k->compute, OMP_TAKES_LOCKS) && is_written_in(arg, k->target);
  bool is_shared = data.bounds.count ? is_written_in(arg, k->target)
                                     : !is_scalar || may_be_used_atomically(arg) || is_locked;
  if (k->has_many_gangs && is_shared)
    return shared_copy(k, data, NULL);
  ClauseVariable variable = {data.var, data.var_type, data.bounds, data.name};
  Value *own = op_result(acc_add_firstprivate(k->compute, variable), 0);
  // Only another file knows whether its routine updates an argument, and so may hold an atomic.
  ScalarUsage usage = {0};
  add_scalar_usage(&usage, arg, k->target);
  if (!k->has_many_gangs || !usage.handovers.count || usage.known & WRITES_VALUE)
    return own;
  Builder host = builder_before(k->compute), b = builder_before(first_in_body(k));
  Value *is_updated = build_has_effects(&host, usage, NULL, UPDATES_VALUE);
  return llvm_select(&b, is_updated, shared_copy(k, data, is_updated), own);
}

static bool is_copy_from(const Use *use) {
  return use_index(use) == 1 && starts_with(use->user->name, "llvm.intr.memcpy");
}

// Whether all that is ever stored in the temporary is the descriptor.
static bool mirrors(const Value *temporary, const Value *descriptor) {
  FOR_EACH_USE (use, temporary) {
    bool is_fill = use_index(use) == 0 && starts_with(use->user->name, "llvm.intr.memcpy") &&
                   op_operand(use->user, 1) == descriptor;
    bool is_field = use->user->code == OP_LLVM_GETELEMENTPTR &&
                    !is_written_in(op_result(use->user, 0), op_root(use->user));
    if (!is_fill && !is_field && !is_copy_from(use) && use->user->code != OP_LLVM_LOAD)
      return false;
  }
  return defined_by(temporary, OP_LLVM_ALLOCA);
}

// Flang reads a descriptor through copies of it.
static void bypass_mirrors(Value *descriptor) {
  for (Use *use = descriptor->uses; use;) {
    Op *copy = use->user;
    Value *temporary = is_copy_from(use) ? op_operand(copy, 0) : NULL;
    if (!temporary || (temporary != descriptor && !mirrors(temporary, descriptor))) {
      use = use->next;
      continue;
    }
    op_erase(copy);
    if (temporary != descriptor)
      op_replace(temporary->op, VALUES(descriptor));
    use = descriptor->uses;
  }
}

typedef struct {
  const Kernel *kernel;
  Value *host, *data;
  Map fields; // an offset's attribute -> its value
} Descriptor;

static Value *read_field(Descriptor *d, int64_t offset, const Type *type) {
  if (offset == 0)
    return d->data;
  const Attr *key = attr_array(ATTRS(attr_int(I64, offset), attr_type(type)));
  Builder b = builder_before(d->kernel->compute);
  if (!map_get(&d->fields, key))
    map_put(&d->fields, key, llvm_load(&b, type, llvm_offset(&b, d->host, offset)));
  return map_get(&d->fields, key);
}

static void forward_fields(Descriptor *d, Value *address, int64_t offset) {
  FOR_EACH_USE (use, address) {
    Op *user = use->user;
    int64_t inner = offset;
    if (user->code == OP_LLVM_LOAD && !is_llvm_aggregate(op_result(user, 0)->type) &&
        is_llvm_ptr(op_result(user, 0)->type) == (offset == 0)) {
      op_replace(user, VALUES(read_field(d, offset, op_result(user, 0)->type)));
    } else if (user->code == OP_LLVM_GETELEMENTPTR && add_constant_offset(user, &inner)) {
      forward_fields(d, op_result(user, 0), inner);
      if (!op_result(user, 0)->uses)
        op_erase(user);
    }
  }
}

// What else uses the descriptor, such as a call, gets one that the region puts together.
static void pass_descriptor(const Kernel *k, const Op *map, Value *arg, Value *data) {
  Descriptor d = {.kernel = k, .host = op_value(map, FIELD_var_ptr), .data = data};
  bypass_mirrors(arg);
  forward_fields(&d, arg, 0);
  if (!arg->uses)
    return;
  Builder b = builder_before(first_in_body(k));
  const Type *type = op_type_attr(map, FIELD_var_type);
  Value *copy = llvm_alloca(&b, type, NULL);
  for (int64_t offset = 0; offset < llvm_size_of(type); offset += llvm_size_of(I64))
    llvm_store(&b, read_field(&d, offset, I64), llvm_offset(&b, copy, offset));
  value_replace(arg, copy);
}

static bool is_stored_to(const Value *address) {
  FOR_EACH_USE (use, address) {
    const Op *user = use->user;
    if ((user->code == OP_LLVM_STORE && use_index(use) == 1) ||
        (starts_with(user->name, "llvm.intr.mem") && use_index(use) == 0) ||
        (user->code == OP_LLVM_GETELEMENTPTR && is_stored_to(op_result(user, 0))))
      return true;
  }
  return false;
}

static bool is_by_value_descriptor(const Kernel *k, const Op *map) {
  const Value *arg = map_get(&k->args, map);
  return described_data(map) && !(arg && is_stored_to(arg));
}

static bool is_by_copy(const Op *map) {
  if (omp_map_flags_of(map) == OMP_MAP_IMPLICIT && is_declared(map))
    return false;
  return enum_value(&omp_captures, op_attr(map, FIELD_map_capture_type), OMP_BY_REF) ==
             OMP_BY_COPY ||
         omp_map_flags_of(map) & OMP_MAP_IS_DEVICE_PTR;
}

// acc-implicit-data knows whether the region writes such a variable, and which of its members have
// clauses of their own.
static bool is_left_to_acc(const Op *map) {
  Variable variable = variable_at(op_value(map, FIELD_var_ptr));
  return omp_map_flags_of(map) == (OMP_MAP_IMPLICIT | OMP_MAP_TO | OMP_MAP_FROM) &&
         map->operands.count == 1 && variable.type &&
         (variable.count || !is_scalar_type(variable.type));
}

// Flang maps even the kind parameters that a region names, which have no storage.
static bool is_unused_global(const Kernel *k, const Op *map) {
  const Value *arg = map_get(&k->args, map);
  return omp_map_flags_of(map) & OMP_MAP_IMPLICIT && map->operands.count == 1 && arg &&
         !arg->uses && defined_by(op_operand(map, 0), OP_LLVM_ADDRESSOF);
}

static void map_item(Kernel *k, const Op *map) {
  if (is_unused_global(k, map) || is_by_copy(map) || is_left_to_acc(map) ||
      is_by_value_descriptor(k, map))
    return;
  if (omp_map_flags_of(map) & OMP_MAP_PRESENT)
    add_map_exit(k->compute, add_map_entry(k->compute, map, OP_ACC_PRESENT), map);
  Op *entry = add_map_entry(k->compute, map, OP_UNKNOWN);
  add_map_exit(k->compute, entry, map);
  map_put(&k->results, map, op_result(entry, 0));
}

static void use_device_address(Kernel *k, const Op *map) {
  const Op *data = described_data(map) ? described_data(map) : map;
  if (!is_by_copy(map) && !map_get(&k->results, data))
    map_put(&k->results, data, op_result(add_map_entry(k->compute, data, OP_ACC_DEVICEPTR), 0));
}

static void bind_argument(const Kernel *k, const Op *map, Value *arg) {
  Value *result = map_get(&k->results, map);
  Builder b = builder_before(k->compute);
  if (!arg->uses)
    return;
  if (result)
    value_replace(arg, result);
  else if (described_data(map))
    pass_descriptor(k, map, arg, map_get(&k->results, described_data(map)));
  else if (is_by_copy(map))
    value_replace(arg, first_private(k, data_of_map(&b, map), arg));
  else
    value_replace(arg, op_value(map, FIELD_var_ptr));
}

// Flang 22 also makes a scalar of the host procedure firstprivate when a map clause names it.
static Value *argument_of_explicit_map(const Kernel *k, const Value *address) {
  Values maps = op_group(k->target, FIELD_map_vars), args = omp_clause_args(k->target, "map_vars");
  VEC_FOR_EACH (map, maps) {
    const char *name = op_text_attr(map->op, FIELD_name);
    if (map->op->operands.count == 1 && op_operand(map->op, 0) == address && name && *name &&
        !(omp_map_flags_of(map->op) & OMP_MAP_IMPLICIT) && !is_by_copy(map->op))
      return args.items[map_index];
  }
  return NULL;
}

// A copy that is more than bytes is made on the device, from the original that Flang maps for it.
static void privatize_on_target(const Kernel *k, Shared variable, const Attr *map_index) {
  const Op *section = defined_by(variable.original, OP_OMP_MAP_INFO);
  Builder b = builder_before(k->compute);
  Value *mapped = map_index && is_firstprivate(variable)
                      ? argument_of_explicit_map(k, variable.original)
                      : NULL;
  if (mapped) {
    value_replace(variable.copy, mapped);
  } else if (op_attr(variable.recipe, OMP_BY_VALUE)) {
    value_replace(variable.copy, variable.original);
  } else if (is_firstprivate(variable) && !op_body(variable.recipe, 0) && variable.copy->uses) {
    AccData whole = {.var = variable.original,
                     .var_type = op_type_attr(variable.recipe, FIELD_type),
                     .name = name_of(variable.original)};
    value_replace(variable.copy,
                  first_private(k, section ? data_of_map(&b, section) : whole, variable.copy));
  } else {
    Values args = omp_clause_args(k->target, "map_vars");
    if (map_index && map_index->integer >= 0 && map_index->integer < args.count)
      variable.original = args.items[map_index->integer];
    privatize(variable, k->target, k->target->next);
  }
}

static void add_device_pointers(const Kernel *k) {
  Values pointers = op_group(k->target, FIELD_is_device_ptr_vars);
  Builder b = builder_before(k->compute);
  VEC_FOR_EACH (pointer, pointers)
    if (!defined_by(pointer, OP_OMP_MAP_INFO))
      op_add_to_group(
          k->compute, FIELD_dataClauseOperands,
          op_result(
              acc_build_entry(&b, OP_ACC_DEVICEPTR, (AccData){.var = pointer, .var_type = I8}), 0));
}

void lower_target_data_clauses(Op *target, Op *compute, bool has_many_gangs) {
  static const char *const groups[] = {"has_device_addr_vars", "map_vars"};
  Kernel k = {.target = target, .compute = compute, .has_many_gangs = has_many_gangs};
  SharedList privates = privates_of(target);
  const Attr *indices = op_attr(target, FIELD_private_maps);
  VEC_FOR_EACH (variable, privates)
    privatize_on_target(&k, variable, indices ? indices->elements.items[variable_index] : NULL);
  Values maps = op_group(target, FIELD_map_vars), args = omp_clause_args(target, "map_vars");
  VEC_FOR_EACH (map, maps)
    map_put(&k.args, map->op, args.items[map_index]);

  add_device_pointers(&k);
  Values addresses = op_group(target, FIELD_has_device_addr_vars);
  VEC_FOR_EACH (address, addresses)
    use_device_address(&k, address->op);
  Ops items = mapped_items(target);
  VEC_FOR_EACH (item, items)
    map_used_members(target, compute, item, map_get(&k.args, item));
  VEC_FOR_EACH (item, items)
    if (!map_get(&k.results, item))
      map_item(&k, item);
  for (int i = 0; i < COUNT_OF(groups); i++) {
    maps = op_group(target, groups[i]);
    args = omp_clause_args(target, groups[i]);
    VEC_FOR_EACH (map, maps)
      bind_argument(&k, map->op, args.items[map_index]);
  }
}
