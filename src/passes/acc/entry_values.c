// Flang evaluates the bounds of a combined construct's loop on the host, whose copy of mapped data
// may be stale. Each load is repeated in the region, and gw-read-on-host turns it into a question
// to the runtime, so the host still knows the trip count.
#include "passes/acc/entry_values.h"

#include "analysis/effects.h"
#include "analysis/results.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "passes/acc/variables.h"

static const Op *map_of(const Op *target, const Value *variable) {
  Values maps = op_group(target, "map_vars");
  VEC_FOR_EACH (map, maps)
    if (defined_by(map, OP_OMP_MAP_INFO) &&
        is_same_expression(address_root(op_value(map->op, "var_ptr")), variable))
      return map->op;
  return NULL;
}

static bool is_firstprivate(const Op *target, const Value *variable) {
  Values privates = op_group(target, "private_vars");
  VEC_FOR_EACH (original, privates)
    if (is_same_expression(original, variable))
      return true;
  const Op *map = map_of(target, variable);
  return map && enum_value(&omp_captures, op_attr(map, "map_capture_type"), 0) == OMP_BY_COPY;
}

// Pointers stay the host's, since the runtime is asked by host address.
static bool may_be_stale(const Op *target, const Op *load) {
  Value *variable = address_root(accessed_address(load));
  return !is_llvm_ptr(accessed_type(load)) && !is_llvm_aggregate(accessed_type(load)) &&
         !is_firstprivate(target, variable) &&
         (!defined_by(variable, OP_LLVM_ALLOCA) || map_of(target, variable));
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

static Value *read_afresh(Op *target, Value *value, Map *known) {
  Op *op = value->op;
  if (map_get(known, value) || !op || !(op_has_trait(op, PURE) || is_plain_load(op)))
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
