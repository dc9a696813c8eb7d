// A target's region is isolated, so each outer value that it uses must come in as an argument:
// evaluated by the host, mapped by OpenMP's implicit rules, or passed as it is.
#include "frontend/openmp/build.h"

#include "dialect/llvm/build.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

// ---- What the host evaluates

const char *const category_names[] = {"scalar", "pointer", "aggregate"};

Category category_at(Value *address) {
  Variable variable = variable_at(address);
  if (!variable.type || variable.count || !is_scalar_type(variable.type))
    return CATEGORY_AGGREGATE;
  return is_llvm_ptr(variable.type) ? CATEGORY_POINTER : CATEGORY_SCALAR;
}

static int default_for(const Target *target, Variable variable) {
  Category category = category_at(variable.address);
  bool is_scalar = category != CATEGORY_AGGREGATE;
  // The rewriter's own variables have no name, and follow no clause.
  if (variable.name && target->default_maps[category] != USUAL_MAP)
    return target->default_maps[category];
  bool is_shared = category == CATEGORY_SCALAR && op_attr(variable.definition, GW_ALIASED);
  return is_scalar && !is_shared ? FIRSTPRIVATE_MAP : OMP_MAP_TO | OMP_MAP_FROM;
}

static bool is_mapped(const Op *target, const Value *address) {
  FOR_EACH_USE (use, address)
    if (use->user->code == OP_OMP_MAP_INFO && !op_is_inside(use->user, target) &&
        op_result(use->user, 0)->uses && op_result(use->user, 0)->uses->user == target)
      return true;
  return false;
}

// Whether the region starts with the host's value of the variable, and still has it at its loop.
static bool has_host_value(const Target *target, Value *address) {
  Variable variable = variable_at(address);
  if (value_is_inside(address, target->op) || !variable.type ||
      default_for(target, variable) != FIRSTPRIVATE_MAP || is_mapped(target->op, address) ||
      (variable.definition->code == OP_LLVM_GLOBAL && target->has_device_globals) ||
      op_attr(variable.definition, OMP_DECLARE_TARGET))
    return false;
  Ops ops = ops_preorder(target->op);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_OMP_LOOP_NEST)
      break;
    for (int i = 0; op->code != OP_LLVM_LOAD && !omp_is_op(op) && i < op->operands.count; i++)
      if (op_operand(op, i) == address)
        return false;
  }
  return true;
}

bool is_known_to_host(const Target *target, Value *value) {
  const Op *op = value->op;
  if (!value_is_inside(value, target->op))
    return !is_llvm_ptr(value->type);
  if (op && op->code == OP_LLVM_LOAD)
    return has_host_value(target, op_operand(op, 0));
  if (!op || !op_has_trait(op, PURE))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_known_to_host(target, use.value))
      return false;
  return true;
}

static Value *compute_on_host(const Target *target, Value *value) {
  if (!value_is_inside(value, target->op))
    return value;
  Map operands = {0};
  VEC_FOR_EACH (use, value->op->operands)
    map_put(&operands, use.value, compute_on_host(target, use.value));
  Builder b = builder_before(target->op);
  return op_result(build_clone(&b, value->op, &operands), value->index);
}

void evaluate_on_host(const Target *target, Op *user, int operand) {
  Value *value = compute_on_host(target, op_operand(user, operand));
  op_set_operand(user, operand, omp_add_clause_operand(target->op, FIELD_host_eval_vars, value));
}

// ---- Isolation

static Value *map_implicitly(const Target *target, Variable variable) {
  Builder before = builder_before(target->op), *b = &before;
  int flags = default_for(target, variable);
  AccData data = {.var = variable.address, .var_type = variable.type, .name = variable.name};
  if (variable.count)
    vec_push(&data.bounds,
             acc_build_bounds(b, (AccBounds){.lower = llvm_i64(b, 0),
                                             .extent = llvm_resize(b, variable.count, I64),
                                             .stride = llvm_i64(b, llvm_size_of(variable.type)),
                                             .stride_in_bytes = true}));
  return omp_add_clause_operand(target->op, FIELD_map_vars,
                                build_map(b, data, flags | OMP_MAP_IMPLICIT,
                                          flags == FIRSTPRIVATE_MAP ? OMP_BY_COPY : OMP_BY_REF));
}

static Value *argument_for(const Target *target, const Map *explicit, Value *value) {
  if (map_get(explicit, value))
    return map_get(explicit, value);
  Variable variable = variable_at(value);
  if (variable.type)
    return map_implicitly(target, variable);
  if (!value->op || value->op->operands.count || !op_has_trait(value->op, PURE))
    return pass_by_value(target->op, value);
  Builder inside = builder_at_start(op_body(target->op, 0), target->op->loc);
  return op_result(build_clone(&inside, value->op, &(Map){0}), 0);
}

// What only the markers needed must not count as a use.
static void erase_unused(Op *target) {
  Ops ops = ops_preorder(target);
  while (ops.count) {
    Op *op = vec_pop(&ops);
    bool is_harmless =
        op_has_trait(op, PURE) || (op->code == OP_LLVM_LOAD && !op_attr(op, FIELD_volatile_) &&
                                   !op_int_attr(op, FIELD_ordering, 0));
    if (is_harmless && op->results.count == 1 && !op_result(op, 0)->uses)
      op_erase(op);
  }
}

void isolate(const Target *target) {
  static const char *const groups[] = {FIELD_map_vars, FIELD_has_device_addr_vars};
  Map explicit = {0}, arguments = {0};
  for (int i = 0; i < COUNT_OF(groups); i++) {
    Values maps = op_group(target->op, groups[i]), args = omp_clause_args(target->op, groups[i]);
    VEC_FOR_EACH (map, maps)
      map_put(&explicit, op_value(map->op, FIELD_var_ptr), args.items[map_index]);
  }
  erase_unused(target->op);
  Values live_ins = op_live_ins(target->op);
  VEC_FOR_EACH (value, live_ins)
    map_put(&arguments, value, argument_for(target, &explicit, value));
  remap_inside(target->op, &arguments);
}
