// Flang evaluates the bounds of a combined construct's loop on the host, whose copy of mapped data
// may be stale. Each load is repeated in the region, and gw-read-on-host turns it into a question
// to the runtime, so the host still knows the trip count.
#include "passes/acc/entry_values.h"

#include "analysis/effects.h"
#include "analysis/results.h"
#include "dialect/branch.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

static const Op *map_of(const Op *target, const Value *variable) {
  Values maps = op_group(target, FIELD_map_vars);
  VEC_FOR_EACH (map, maps)
    if (defined_by(map, OP_OMP_MAP_INFO) &&
        is_same_expression(address_root(op_value(map->op, FIELD_var_ptr)), variable))
      return map->op;
  return NULL;
}

// Flang also lists as private another file's `declare target` scalar, whose map moves nothing.
static bool is_firstprivate(const Op *target, const Value *variable) {
  const Op *map = map_of(target, variable);
  if (map && enum_value(&omp_captures, op_attr(map, FIELD_map_capture_type), 0) == OMP_BY_COPY)
    return true;
  Values privates = op_group(target, FIELD_private_vars);
  VEC_FOR_EACH (original, privates)
    if (is_same_expression(original, variable))
      return !map || omp_map_flags_of(map) != OMP_MAP_IMPLICIT;
  return false;
}

static bool may_assign(const Op *op, const Value *variable) {
  return op->code == OP_LLVM_CALL || op->regions.count > 0 ||
         (op->code == OP_LLVM_STORE &&
          is_same_expression(address_root(accessed_address(op)), variable));
}

// An array's extent was settled by its declaration, whatever has become of the variables since. A
// load from the construct's own lines is none such.
static bool is_just_before(const Op *load, const Op *target) {
  const Value *variable = address_root(accessed_address(load));
  if (load->loc.file == target->loc.file && load->loc.line >= target->loc.line)
    return true;
  const Op *op = load;
  // The calls that choose the construct's device stand on its line.
  while (op && !op_is_inside(target, op) &&
         (op->loc.line == target->loc.line || !may_assign(op, variable)))
    op = op->next ? op->next : op->block->next ? op->block->next->first : NULL;
  return op && op_is_inside(target, op);
}

// Pointers stay the host's, since the runtime is asked by host address.
static bool may_be_stale(const Op *target, const Op *load) {
  Value *variable = address_root(accessed_address(load));
  bool is_mapped = loaded_from(variable) || map_of(target, variable);
  return !is_llvm_ptr(accessed_type(load)) && !is_llvm_aggregate(accessed_type(load)) &&
         is_mapped && !is_firstprivate(target, variable) && is_just_before(load, target);
}

// A pointer enters as an integer, so that nothing translates it.
static Value *untranslated(Op *target, Value *value) {
  Op *compute = op_parent(target);
  if (!is_llvm_ptr(value->type) || value_is_inside(value, compute))
    return value;
  Builder host = builder_before(compute);
  Builder inside = builder_before(target);
  return llvm_cast(&inside, OP_LLVM_INTTOPTR, llvm_cast(&host, OP_LLVM_PTRTOINT, value, I64), PTR);
}

// A larger copy would not fit in a value, and the device's pointers mean nothing to the host.
static bool can_be_fetched(const Type *type) {
  enum { MAX_FETCHED_BYTES = 1024 };
  if (!type || is_llvm_ptr(type) || llvm_size_of(type) > MAX_FETCHED_BYTES)
    return false;
  for (int64_t i = 0; is_llvm_aggregate(type) && i < llvm_member_count(type); i++)
    if (!can_be_fetched(llvm_member_type(type, i)))
      return false;
  return true;
}

// An array's extent, by contrast, also sizes its storage or its map.
static bool is_only_for_targets(const Value *value) {
  FOR_EACH_USE (use, value) {
    const Op *user = use->user;
    bool computes = is_pure(user) && !omp_is_op(user) && user->results.count == 1;
    if (computes ? !is_only_for_targets(op_result(user, 0))
                 : user->code != OP_OMP_TARGET && !acc_enclosing_compute(user))
      return false;
  }
  return true;
}

// A function in the loop's own header runs on the host, and is given copies of the device's data.
static void ask_for_arguments(Op *target, Op *call) {
  for (int i = 0; i < call->operands.count; i++) {
    Value *address = op_operand(call, i);
    const Op *map = is_llvm_ptr(address->type) ? map_of(target, address) : NULL;
    Variable variable = map ? variable_at(address) : (Variable){0};
    if (variable.count || !can_be_fetched(variable.type) || is_firstprivate(target, address))
      continue;
    Builder b = builder_at_start(op_body(enclosing_function(call), 0), call->loc);
    Value *copy = llvm_alloca(&b, variable.type, NULL);
    b = builder_before(call);
    Op *read = build(&b, OP_LAUNCH_DEVICE_VALUE, VALUES(address), TYPES(variable.type));
    llvm_store(&b, op_result(read, 0), copy);
    op_set_operand(call, i, copy);
  }
}

static bool is_declared(const Op *address) {
  const Op *global = addressed_symbol(address);
  return global && acc_declared_clause(global);
}

static bool may_read_declared(const Op *function, Map *seen) {
  if (!op_body(function, 0))
    return op_attr(function, OMP_DECLARE_TARGET);
  Ops ops = set_add(seen, function) ? ops_preorder(function) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    if ((is_declared(op) && op_result(op, 0)->uses) ||
        (is_direct_call(op) && callee_of(op) && may_read_declared(callee_of(op), seen)))
      return true;
  return false;
}

// No copy can stand in for a global that the function names, so the region makes that call.
static bool must_run_on_device(const Op *call) {
  VEC_FOR_EACH (use, call->operands)
    if (is_llvm_ptr(use.value->type) && !can_be_fetched(variable_at(use.value).type))
      return false;
  return is_direct_call(call) && callee_of(call) && may_read_declared(callee_of(call), &(Map){0});
}

static void ask_in_place(Op *target, Use *use, Map *seen);

// MAXVAL, COUNT and their kin are loops, which stay on the host and ask for each element.
static void ask_in_loops(Op *target, const Value *argument, Map *seen) {
  FOR_EACH_BLOCK (block, argument->block->region)
    VEC_FOR_EACH (successor, block->last->successors) {
      if (successor != argument->block)
        continue;
      int position = successor_span(block->last, successor_index).start + argument->index;
      ask_in_place(target, &block->last->operands.items[position], seen);
      if (block->last->code == OP_LLVM_COND_BR)
        ask_in_place(target, &block->last->operands.items[0], seen);
    }
}

static void ask_in_place(Op *target, Use *use, Map *seen) {
  Op *op = use->value->op;
  if (op && is_plain_load(op) && may_be_stale(target, op)) {
    Builder b = builder_after(op);
    op = build(&b, OP_LAUNCH_DEVICE_VALUE, op_operands(op), TYPES(use->value->type));
    use_set(use, op_result(op, 0));
  }
  if (!set_add(seen, use->value))
    return;
  if (!op)
    ask_in_loops(target, use->value, seen);
  else if (is_pure(op) || op->code == OP_LAUNCH_DEVICE_VALUE)
    for (int i = 0; i < op->operands.count; i++)
      ask_in_place(target, &op->operands.items[i], seen);
}

static Value *read_afresh(Op *target, Value *value, Map *known) {
  Op *op = value->op;
  if (!op && value->block->prev)
    ask_in_loops(target, value, &(Map){0});
  if (op && op->code == OP_LLVM_CALL && !is_pure(op) && is_only_for_targets(value) &&
      !map_get(known, value)) {
    Builder b = builder_before(target);
    ask_for_arguments(target, op);
    if (must_run_on_device(op))
      map_put(known, value, op_result(build_clone(&b, op, &(Map){0}), 0));
  }
  if (map_get(known, value) || !op || !(is_pure(op) || is_plain_load(op)))
    return mapped(known, value);
  bool is_repeated = is_plain_load(op) && may_be_stale(target, op);
  bool can_repeat = is_repeated || !is_plain_load(op);
  VEC_FOR_EACH (use, op->operands)
    is_repeated |= can_repeat && read_afresh(target, use.value, known) != use.value;
  map_put(known, value, value);
  if (!is_repeated)
    return value;
  Map operands = {0};
  VEC_FOR_EACH (use, op->operands)
    map_put(&operands, use.value, untranslated(target, mapped(known, use.value)));
  Builder b = builder_before(target);
  Op *copy = build_clone(&b, op, &operands);
  op_set_attr(copy, GW_ENTRY_VALUE, is_plain_load(op) ? attr_unit() : NULL);
  map_put(known, value, op_result(copy, value->index));
  return mapped(known, value);
}

Value *entry_value_of(Op *target, const Value *argument, Value *on_host) {
  bool is_bound = argument->uses && argument->uses->user->code == OP_OMP_LOOP_NEST;
  return is_bound ? read_afresh(target, on_host, &(Map){0}) : on_host;
}
