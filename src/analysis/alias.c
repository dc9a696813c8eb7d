// A pointer is traced back through address arithmetic, a compute region's arguments, data clauses
// and variables that are assigned once. Two pointers are apart if that ends at two allocations, at
// one whose address nobody else has, or passes `restrict` on the way.
#include "analysis/alias.h"

#include "analysis/affine.h"
#include "analysis/loops.h"
#include "analysis/members.h"
#include "analysis/type_tags.h"
#include "dialect/acc/acc.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"

#include <string.h>

// These keep a query's cost constant in functions with very many regions.
enum { MAX_USES_FOLLOWED = 600, MAX_TRACE_STEPS = 32 };

typedef enum { NOT_ASKED, ESCAPES, STAYS_IN_SIGHT } Escape;

typedef struct Trace {
  Value *origin;
  Value *restricted; // the nearest restrict variable, argument or result on the way
  const Op *disjoint;
  Escape origin_escape, restricted_escape;
} Trace;

static bool is_address_arithmetic(const Op *op) {
  return op && (op->code == OP_LLVM_GETELEMENTPTR || op->code == OP_LLVM_ADDRSPACECAST ||
                op->code == OP_ACC_CACHE);
}

// The pointer that this one is an offset or the device's twin of, or NULL.
static Value *derived_from(const Value *pointer) {
  const Op *op = pointer->op;
  if (!op)
    return compute_operand_of(pointer);
  bool is_twin = op->code == OP_LAUNCH_DEVICE_POINTER ||
                 (acc_is_data_entry(op) && op->code != OP_ACC_FIRSTPRIVATE_MAP);
  return is_twin || is_address_arithmetic(op) ? op_operand(op, 0) : NULL;
}

Value *pointer_base(Value *pointer) {
  while (is_address_arithmetic(pointer->op))
    pointer = op_operand(pointer->op, 0);
  return pointer;
}

Value *strip_constant_offsets(Value *pointer, int64_t *offset) {
  while (defined_by(pointer, OP_LLVM_GETELEMENTPTR)) {
    int64_t bytes = 0;
    if (!polynomial_is_constant(polynomial_of_step(pointer), &bytes))
      break;
    *offset += bytes;
    pointer = op_operand(pointer->op, 0);
  }
  return pointer;
}

// A clause's name for `p->a[0:n]` includes the section.
static const char *without_bounds(const char *name) {
  const char *colon = strchr(name, ':');
  while (colon && colon > name && *colon != '[' && *colon != '(')
    colon--;
  return colon && colon > name ? arena_string(name, (size_t)(colon - name)) : name;
}

const char *pointer_name(Value *pointer) {
  while (pointer) {
    const Op *op = pointer->op;
    const char *name = op ? op_text_attr(op, GW_NAME) : NULL;
    if (op && !name)
      name = op_text_attr(op, op->code == OP_LLVM_ADDRESSOF ? FIELD_global_name : FIELD_name);
    if (name && *name)
      return without_bounds(name);
    bool is_read = op && (op->code == OP_LLVM_LOAD || op->code == OP_LAUNCH_DEVICE_VALUE);
    pointer = is_read ? op_operand(op, 0) : derived_from(pointer);
  }
  return NULL;
}

static bool only_accesses(const Use *use) {
  const Op *op = use->user;
  switch (op->code) {
  case OP_LLVM_STORE:
  case OP_GW_ACCUMULATE:
    return use_index(use) == 1;
  case OP_LLVM_ATOMICRMW:
  case OP_LLVM_CMPXCHG:
    return use_index(use) == 0;
  case OP_LLVM_LOAD:
  case OP_LLVM_ICMP:
  case OP_LAUNCH_DEVICE_VALUE:
  case OP_GW_REDUCTION_COPY:
  case OP_GW_REDUCTION_MERGE:
    return true;
  default:
    return is_annotation(op) || is_memory_copy(op) || is_intrinsic(op, "memset") ||
           op_has_group(op, FIELD_dataClauseOperands) || acc_is_data_exit(op);
  }
}

static bool follow_uses(Value *pointer, Ops *users, int *budget) {
  FOR_EACH_USE (use, pointer) {
    Op *op = use->user;
    if (--*budget < 0)
      return false;
    if (users)
      vec_push(users, op);
    Value *derived = NULL;
    if (op->code == OP_ACC_COMPUTE_REGION)
      derived = block_arg(op_body(op, 0), use_index(use));
    else if (op->code == OP_ACC_USE_DEVICE ||
             (acc_is_data_entry(op) && op_value(op, FIELD_varPtrPtr)))
      return false;
    else if (op->results.count == 1 && (derived_from(op_result(op, 0)) || acc_is_data_entry(op)))
      derived = op_result(op, 0);
    if (derived ? !follow_uses(derived, users, budget) : !only_accesses(use))
      return false;
  }
  return true;
}

bool find_pointer_users(Value *pointer, Ops *users) {
  int budget = MAX_USES_FOLLOWED;
  return follow_uses(pointer, users, &budget);
}

bool find_all_pointer_users(Value *pointer, Ops *users) {
  int budget = INT32_MAX;
  return follow_uses(pointer, users, &budget);
}

typedef struct {
  bool stays_in_sight;
  Value *only_value;       // what a pointer variable holds, if it is assigned just once
  bool is_value_passed_on; // some other pointer may be made from what it holds
} Usage;

static Map *remembered;

void remember_host_variables(void) {
  remembered = NEW(Map);
}

void forget_host_variables(void) {
  remembered = NULL;
}

static void study_pointer_variable(const Value *variable, Ops users, Usage *usage) {
  int writes = 0;
  usage->is_value_passed_on = false;
  VEC_FOR_EACH (user, users) {
    if (user->code == OP_LLVM_LOAD)
      usage->is_value_passed_on |= !find_pointer_users(op_result(user, 0), NULL);
    else if (user->code != OP_ACC_FIRSTPRIVATE_MAP && !is_annotation(user) && ++writes == 1 &&
             user->code == OP_LLVM_STORE && accessed_address(user) == variable)
      usage->only_value = op_operand(user, 0);
  }
  if (writes != 1 || (usage->only_value && !is_llvm_ptr(usage->only_value->type)))
    usage->only_value = NULL;
}

static Usage usage_of(Value *pointer) {
  bool is_kept = remembered && !(pointer->op && op_enclosing(pointer->op, OP_ACC_COMPUTE_REGION));
  Usage *usage = is_kept ? map_get(remembered, pointer) : NULL;
  if (usage)
    return *usage;
  Ops users = {0};
  usage = NEW(Usage);
  usage->stays_in_sight = (is_kept ? find_all_pointer_users : find_pointer_users)(pointer, &users);
  usage->is_value_passed_on = true;
  if (usage->stays_in_sight && defined_by(pointer, OP_LLVM_ALLOCA) &&
      is_llvm_ptr(op_type_attr(pointer->op, FIELD_elem_type)))
    study_pointer_variable(pointer, users, usage);
  if (is_kept)
    map_put(remembered, pointer, usage);
  return *usage;
}

static Value *only_assignment(Value *variable) {
  return defined_by(variable, OP_LLVM_ALLOCA) ? usage_of(variable).only_value : NULL;
}

static bool is_function_argument(const Value *value) {
  return !value->op && value->block->region->op->code == OP_LLVM_FUNC && !value->block->prev;
}

static bool says_noalias(const Op *op, const char *list, int index) {
  const Attr *attrs = op_attr(op, list);
  return attrs && index < attrs->elements.count &&
         dictionary_get(attrs->elements.items[index], "llvm.noalias");
}

static const Op *global_of(const Value *address) {
  const Op *op = defined_by(address, OP_LLVM_ADDRESSOF);
  return op ? symbol_lookup(op_root(op), op_text_attr(op, FIELD_global_name)) : NULL;
}

static bool is_variable(const Value *value) {
  return defined_by(value, OP_LLVM_ALLOCA) || defined_by(value, OP_LLVM_ADDRESSOF);
}

static Value *restriction_of(Value *pointer) {
  const Op *op = pointer->op;
  if (is_function_argument(pointer))
    return says_noalias(pointer->block->region->op, "arg_attrs", pointer->index) ? pointer : NULL;
  if (!op || is_variable(pointer))
    return NULL;
  if (op->code == OP_LLVM_LOAD && is_variable(op_operand(op, 0))) {
    Value *variable = op_operand(op, 0);
    const Op *declaration = global_of(variable) ? global_of(variable) : variable->op;
    if (op_attr(declaration, GW_RESTRICT))
      return variable;
  }
  return op_attr(op, GW_RESTRICT) ? pointer : NULL;
}

static const Op *mark_behind(Value *pointer) {
  Value *base = pointer_base(pointer);
  bool is_row = defined_by(base, OP_LLVM_LOAD);
  const Value *host = compute_operand_of(is_row ? pointer_base(op_operand(base->op, 0)) : base);
  for (; host && is_address_arithmetic(host->op); host = op_operand(host->op, 0)) {
    if (op_attr(host->op, is_row ? GW_DISJOINT_ROWS : GW_DISJOINT))
      return host->op;
  }
  return NULL;
}

static Trace trace(Value *pointer) {
  Trace result = {.disjoint = mark_behind(pointer)};
  for (int step = 0; pointer && step < MAX_TRACE_STEPS; step++) {
    result.origin = pointer;

    // A mark on a twin only repeats what the variable behind it says.
    bool is_mark_on_twin = result.restricted && derived_from(result.restricted);
    if ((!result.restricted || is_mark_on_twin) && restriction_of(pointer))
      result.restricted = restriction_of(pointer);
    pointer = defined_by(pointer, OP_LLVM_LOAD) ? only_assignment(op_operand(pointer->op, 0))
                                                : derived_from(pointer);
  }
  return result;
}

static bool is_allocation(const Value *origin) {
  const Op *op = origin->op;
  return op && (is_variable(origin) || op->code == OP_GW_REDUCTION_COPY ||
                op->code == OP_ACC_FIRSTPRIVATE_MAP ||
                (op->code == OP_LLVM_CALL && says_noalias(op, "res_attrs", 0)));
}

static bool is_same_object(const Value *a, const Value *b) {
  return a == b || (global_of(a) && global_of(a) == global_of(b));
}

static bool is_local(const Value *origin) {
  return defined_by(origin, OP_LLVM_ALLOCA) || defined_by(origin, OP_GW_REDUCTION_COPY);
}

static bool is_unshared_local(Trace *t) {
  if (t->origin_escape == NOT_ASKED)
    t->origin_escape =
        is_local(t->origin) && usage_of(t->origin).stays_in_sight ? STAYS_IN_SIGHT : ESCAPES;
  return t->origin_escape == STAYS_IN_SIGHT;
}

static bool is_hidden_from(Trace *local, const Value *other) {
  if (!is_local(local->origin))
    return false;
  const Op *region = op_enclosing(local->origin->op, OP_ACC_COMPUTE_REGION);
  return is_function_argument(other) || (region && !value_is_inside(other, region)) ||
         is_unshared_local(local);
}

// Whether some other pointer could have been made from the restricted one.
static bool is_passed_on(Value *restricted) {
  Usage usage = usage_of(restricted);
  return is_variable(restricted) ? usage.is_value_passed_on : !usage.stays_in_sight;
}

static bool restrict_excludes(Trace *t, const Value *other) {
  if (!t->restricted || is_allocation(other) || is_function_argument(other))
    return t->restricted;
  if (t->restricted_escape == NOT_ASKED)
    t->restricted_escape = defined_by(t->restricted, OP_LLVM_LOAD) || is_passed_on(t->restricted)
                               ? ESCAPES
                               : STAYS_IN_SIGHT;
  return t->restricted_escape == STAYS_IN_SIGHT;
}

// The address on the host, through constant offsets.
static Value *host_location(Value *address, int64_t *offset) {
  for (;;) {
    address = strip_constant_offsets(address, offset);
    if (is_address_arithmetic(address->op) || !derived_from(address))
      return address;
    address = derived_from(address);
  }
}

// Two reads of one restrict member give the same pointer.
static bool may_be_same_restriction(Value *a, Value *b) {
  if (derived_from(a) || derived_from(b))
    return a == b || is_same_object(trace(a).origin, trace(b).origin);
  if (!defined_by(a, OP_LLVM_LOAD) || !defined_by(b, OP_LLVM_LOAD))
    return is_same_object(a, b);
  int64_t offset_a = 0;
  int64_t offset_b = 0;
  Value *holder_a = host_location(op_operand(a->op, 0), &offset_a);
  Value *holder_b = host_location(op_operand(b->op, 0), &offset_b);
  return is_same_object(holder_a, holder_b) ? offset_a == offset_b : may_alias(holder_a, holder_b);
}

static Trace *trace_of(MemoryAccess access) {
  AddressFacts *facts = access.facts ? access.facts : NEW(AddressFacts);
  if (!facts->trace) {
    facts->trace = NEW(Trace);
    *facts->trace = trace(access.address);
  }
  return facts->trace;
}

static bool traces_may_meet(Trace *x, Trace *y) {
  if (x->disjoint && y->disjoint)
    return x->disjoint == y->disjoint;
  if (x->restricted && y->restricted)
    return may_be_same_restriction(x->restricted, y->restricted);
  if (is_same_object(x->origin, y->origin))
    return true;
  if (is_allocation(x->origin) && is_allocation(y->origin))
    return false;
  return !is_hidden_from(x, y->origin) && !is_hidden_from(y, x->origin) &&
         !restrict_excludes(x, y->origin) && !restrict_excludes(y, x->origin);
}

bool may_alias(Value *a, Value *b) {
  Trace x = trace(a);
  Trace y = trace(b);
  return pointer_base(a) == pointer_base(b) || traces_may_meet(&x, &y);
}

static bool is_constant_memory(Value *address) {
  const Op *global = global_of(pointer_base(address));
  return global && op_attr(global, FIELD_constant);
}

// As by `p = &n`. To pass the address to a function, as scanf and Fortran do, is not that.
static bool is_given_to_pointer(const Value *variable) {
  int budget = MAX_USES_FOLLOWED;
  FOR_EACH_USE (use, variable) {
    const Op *op = use->user;
    const Op *holder = op->code == OP_LLVM_STORE && use_index(use) == 0
                           ? defined_by(accessed_address(op), OP_LLVM_ALLOCA)
                           : NULL;
    if (holder && is_llvm_ptr(op_type_attr(holder, FIELD_elem_type)))
      return true;
    if (--budget < 0)
      break;
  }
  return false;
}

// Nobody indexes a pointer to reach a scalar that the region also names, unless in plain sight.
static bool is_scalar_beside_array(Value *scalar, Value *element) {
  const Value *host = compute_operand_of(scalar);
  const Op *clause = host ? host->op : NULL;
  int64_t offset = 0;
  return acc_is_data_entry(clause) && op_group(clause, FIELD_bounds).count == 0 &&
         is_variable(op_operand(clause, 0)) && op_type_attr(clause, FIELD_varType) &&
         !is_llvm_aggregate(op_type_attr(clause, FIELD_varType)) &&
         pointer_base(element) != scalar &&
         strip_constant_offsets(element, &offset) != pointer_base(element) &&
         !is_same_object(trace(element).origin, op_operand(clause, 0)) &&
         !is_given_to_pointer(op_operand(clause, 0));
}

// A lock, a fence or an ordered atomic shows what other gangs did to a variable of the host's.
static bool is_across_gangs(const Op *unknown, const Op *variable) {
  const Op *region = op_enclosing(unknown, OP_ACC_COMPUTE_REGION);
  bool orders = op_attr(unknown, FIELD_ordering) || op_attr(unknown, FIELD_success_ordering);
  return region && !op_is_inside(variable, region) && (orders || op_attr(region, OMP_TAKES_LOCKS));
}

// A barrier or a call stands for all that other threads do to a variable of their team.
static bool may_be_reached_by(MemoryAccess known, const Op *unknown) {
  Trace *t = trace_of(known);
  return !is_unshared_local(t) || is_across_threads(unknown, t->origin->op) ||
         is_across_gangs(unknown, t->origin->op);
}

bool objects_may_alias(MemoryAccess a, MemoryAccess b) {
  if ((a.address && is_constant_memory(a.address)) || (b.address && is_constant_memory(b.address)))
    return false;
  if (!a.address || !b.address)
    return (!a.address && !b.address) ||
           may_be_reached_by(a.address ? a : b, a.address ? b.op : a.op);
  if (pointer_base(a.address) == pointer_base(b.address))
    return type_tags_may_alias(a.op, b.op) && !touch_different_members(a, b);
  return traces_may_meet(trace_of(a), trace_of(b)) && type_tags_may_alias(a.op, b.op) &&
         !is_scalar_beside_array(a.address, b.address) &&
         !is_scalar_beside_array(b.address, a.address);
}

Location location_of(MemoryAccess access) {
  Location *location = access.facts ? &access.facts->location : NEW(Location);
  if (location->base)
    return *location;
  Polynomial offset = polynomial_of_address(access.address, &location->base);
  VEC_FOR_EACH (term, offset.terms)
    if (term.atoms.count == 0)
      location->constant = term.coefficient;
  location->variable = offset.is_unknown ? NULL : polynomial_key(offset);
  return *location;
}

bool constant_distance(MemoryAccess a, MemoryAccess b, int64_t *distance) {
  if (pointer_base(a.address) != pointer_base(b.address))
    return false;
  Location x = location_of(a);
  Location y = location_of(b);
  return x.base == y.base && x.variable && x.variable == y.variable &&
         !__builtin_sub_overflow(x.constant, y.constant, distance);
}

bool accesses_may_alias(MemoryAccess a, MemoryAccess b) {
  int64_t distance = 0;
  if (a.size && b.size && constant_distance(a, b, &distance))
    return distance < b.size && distance > -a.size;
  return objects_may_alias(a, b);
}

bool is_same_address(Value *a, Value *b) {
  int64_t distance = 0;
  return a == b || (constant_distance((MemoryAccess){.address = a}, (MemoryAccess){.address = b},
                                      &distance) &&
                    distance == 0);
}

bool is_in_disjoint_row(MemoryAccess access) {
  return defined_by(pointer_base(access.address), OP_LLVM_LOAD) && trace_of(access)->disjoint;
}

bool is_clobbered(MemoryAccess access, MemoryAccesses others) {
  VEC_FOR_EACH (other, others) {
    if (other.writes && accesses_may_alias(access, other))
      return true;
  }
  return false;
}

Readability readability_of(const Op *access) {
  int64_t offset = 0;
  Value *base = strip_constant_offsets(accessed_address(access), &offset);
  const Op *object = compute_operand_of(base) ? compute_operand_of(base)->op : base->op;
  const Type *type = NULL;
  if (acc_is_data_entry(object) && object->code != OP_ACC_NOCREATE &&
      op_group(object, FIELD_bounds).count == 0)
    type = op_type_attr(object, FIELD_varType);
  else if (object && object->code == OP_LLVM_ALLOCA && is_int(op_operand(object, 0), 1))
    type = op_type_attr(object, FIELD_elem_type);
  if (!type || offset < 0 || offset + llvm_size_of(accessed_type(access)) > llvm_size_of(type))
    return MAYBE_UNMAPPED;
  const Value *variable = acc_is_data_entry(object) ? op_operand(object, 0) : base;
  return is_variable(variable) ? ALWAYS_MAPPED : MAPPED_UNLESS_ABSENT;
}
