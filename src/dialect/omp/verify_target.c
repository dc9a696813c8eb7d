// Checks omp.target, its kernel type and host_eval arguments, and the map clauses. The messages are
// upstream's.
#include "dialect/omp/hooks.h"

bool omp_verify_bounds(const Op *op) {
  return op_value(op, FIELD_extent) || op_value(op, FIELD_upper_bound) ||
         plain_error(op, "expected extent or upperbound.");
}

static bool verify_are_maps(const Op *op, const char *clause, const char *group) {
  Values operands = op_group(op, group);
  VEC_FOR_EACH (operand, operands)
    if (!defined_by(operand, OP_OMP_MAP_INFO))
      return op_error(op, "'%s' arguments must be defined by 'omp.map.info' ops", clause);
  return true;
}

bool omp_verify_map_info(const Op *op) {
  const Attr *symbol = op_attr(op, FIELD_mapper_id);
  const Op *mapper = symbol ? symbol_resolve(op, symbol) : NULL;
  if (symbol && (!mapper || mapper->code != OP_OMP_DECLARE_MAPPER))
    return plain_error(op, "invalid mapper id");
  if (op_attr(op, FIELD_var_ptr_ptr_type) && !op_value(op, FIELD_var_ptr_ptr))
    return op_error(op, "has a 'var_ptr_ptr_type' but no 'var_ptr_ptr'");
  return verify_are_maps(op, "members", "members");
}

// `updated` holds the variables already seen with `to`, and those with `from`.
static const char *update_fault(const Op *map, Map updated[2]) {
  int flags = omp_map_flags_of(map);
  bool to = flags & OMP_MAP_TO, from = flags & OMP_MAP_FROM;
  if (flags & OMP_MAP_DEL || (!to && !from))
    return "at least one of to or from map types must be specified, other map types are not "
           "permitted";
  if ((to && from) || set_has(&updated[to], op_operand(map, 0)))
    return "either to or from map types can be specified, not both";
  set_add(&updated[from], op_operand(map, 0));
  if (flags & (OMP_MAP_ALWAYS | OMP_MAP_CLOSE | OMP_MAP_IMPLICIT))
    return "present, mapper and iterator map type modifiers are permitted";
  return NULL;
}

static const char *map_fault(const Op *op, const Op *map, Map updated[2]) {
  int flags = omp_map_flags_of(map);
  switch (op->code) {
  case OP_OMP_TARGET:
  case OP_OMP_TARGET_DATA:
    return flags & OMP_MAP_DEL ? "to, from, tofrom and alloc map types are permitted" : NULL;
  case OP_OMP_TARGET_ENTER_DATA:
    return flags & (OMP_MAP_FROM | OMP_MAP_DEL) ? "to and alloc map types are permitted" : NULL;
  case OP_OMP_TARGET_EXIT_DATA:
    return flags & OMP_MAP_TO ? "from, release and delete map types are permitted" : NULL;
  case OP_OMP_TARGET_UPDATE:
    return update_fault(map, updated);
  default:
    return NULL;
  }
}

static bool verify_maps(const Op *op) {
  Values maps = op_group(op, FIELD_map_vars);
  Map updated[2] = {0};
  VEC_FOR_EACH (map, maps) {
    if (!map->op)
      return plain_error(op, "missing map operation");
    if (map->op->code != OP_OMP_MAP_INFO && op->code != OP_OMP_DECLARE_MAPPER_INFO)
      return plain_error(op, "map argument is not a map entry operation");
    const char *fault = map_fault(op, map->op, updated);
    if (fault)
      return plain_error(op, "%s", fault);
  }
  return true;
}

bool omp_verify_data_motion(const Op *op) {
  return omp_verify_depend(op) && verify_maps(op);
}

bool omp_verify_target_data(const Op *op) {
  if (!omp_verify_body_args(op))
    return false;
  if (!op_value(op, FIELD_map_vars) && !omp_clause_arg_count(op))
    return plain_error(op, "At least one of map, use_device_ptr_vars, or use_device_addr_vars "
                           "operand must be present");
  return verify_are_maps(op, "use_device_ptr", "use_device_ptr_vars") &&
         verify_are_maps(op, "use_device_addr", "use_device_addr_vars") && verify_maps(op);
}

bool omp_verify_target(const Op *op) {
  if (!omp_verify_size(op, "thread_limit") || !omp_verify_body_args(op) || !omp_verify_depend(op) ||
      !verify_are_maps(op, "has_device_addr", "has_device_addr_vars") || !verify_maps(op))
    return false;
  const Attr *private_maps = op_attr(op, FIELD_private_maps);
  if (private_maps && private_maps->elements.count != op_group_span(op, FIELD_private_vars).count)
    return plain_error(op,
                       "sizes of `private` operand range and `private_maps` attribute mismatch");
  if (op_attr(op, FIELD_bare))
    return op_error(op, "cannot have both 'kernel_type' and 'ompx_bare'");
  if (op_group_span(op, FIELD_allocate_vars).count != op_group_span(op, FIELD_allocator_vars).count)
    return plain_error(op, "expected equal sizes for allocate and allocator variables");
  return omp_kernel_type(op) != OMP_KERNEL_BARE || op_attr(op, OMP_COMBINED) ||
         op_error(op, "bare kernel requires 'omp.combined'");
}

bool omp_has_host_bounds(const Op *target, const Op *loop) {
  Values evaluated = omp_clause_args(target, "host_eval_vars"), bounds = op_operands(loop);
  Map is_evaluated = {0};
  VEC_FOR_EACH (arg, evaluated)
    set_add(&is_evaluated, arg);
  VEC_FOR_EACH (bound, bounds)
    if (!set_has(&is_evaluated, bound))
      return op_int_attr(op_root(target), FIELD_omp_is_target_device, false);
  return true;
}

static bool is_in_group(const Use *use, const char *group) {
  OperandSpan span = op_group_span(use->user, group);
  return use_index(use) >= span.start && use_index(use) < span.start + span.count;
}

static bool verify_host_use(Op *target, const Use *use) {
  const Op *user = use->user, *captured = omp_captured_op(target);
  switch (user->code) {
  case OP_OMP_TEAMS:
    return is_in_group(use, "num_teams_lower") || is_in_group(use, "num_teams_upper") ||
           is_in_group(use, "thread_limit") ||
           op_error(
               target,
               "host_eval argument only legal as 'num_teams' and 'thread_limit' in 'omp.teams'");
  case OP_OMP_PARALLEL:
    if (!op_attr(target, INFERRED_MODE))
      return is_in_group(use, "num_threads") ||
             op_error(target, "host_eval argument only legal as 'num_threads' in 'omp.parallel'");
    return (is_in_group(use, "num_threads") && omp_kernel_type(target) == OMP_KERNEL_SPMD &&
            op_is_inside(captured, user)) ||
           op_error(target, "host_eval argument only legal as 'num_threads' in 'omp.parallel' when "
                            "representing target SPMD");
  case OP_OMP_LOOP_NEST:
    return (user == captured && omp_has_host_trip_count(target)) ||
           op_error(target, "host_eval argument only legal as loop bounds and steps in "
                            "'omp.loop_nest' when trip count must be evaluated in the host");
  default:
    return op_error(target, "host_eval argument illegal use in '%s' operation", user->name);
  }
}

static bool verify_mode(Op *target, const Op *teams) {
  OmpKernelType type = omp_kernel_type(target);
  if (!teams && (type == OMP_KERNEL_BARE || type == OMP_KERNEL_SPMD_NO_LOOP))
    return op_error(target, "%s kernel must contain a nested 'omp.teams' operation",
                    enum_name(&omp_kernel_types, type));
  if (type >= OMP_KERNEL_SPMD && omp_captured_op(target)->code != OP_OMP_LOOP_NEST)
    return op_error(target, "SPMD kernel must capture an 'omp.loop_nest' operation");
  return type != OMP_KERNEL_SPMD_NO_LOOP || !op_value(teams, FIELD_num_teams_upper) ||
         op_error(teams, "'num_teams' not allowed in SPMD-no-loop kernels");
}

bool omp_verify_kernel(const Op *op) {
  if (!omp_verify_nesting(op))
    return false;
  Op *target = op_region(op, 0)->op;
  const Op *teams = NULL;
  Ops children = omp_eligible_children(op);
  VEC_FOR_EACH (child, children) {
    if (child->code == OP_OMP_TEAMS && teams)
      return plain_error(op, "target containing multiple 'omp.teams' nested ops");
    teams = child->code == OP_OMP_TEAMS ? child : teams;
  }
  bool is_from_22 = op_attr(op, INFERRED_MODE) != NULL;
  if (!is_from_22 && !verify_mode(target, teams))
    return false;
  Values evaluated = omp_clause_args(op, "host_eval_vars");
  VEC_FOR_EACH (arg, evaluated)
    FOR_EACH_USE (use, arg)
      if (!verify_host_use(target, use))
        return false;
  return is_from_22 || !omp_has_host_trip_count(target) ||
         omp_has_host_bounds(op, omp_captured_op(target)) ||
         op_error(op, "nested 'omp.loop_nest' bounds expected to be host-evaluated");
}
