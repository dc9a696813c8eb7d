// Kinds of omp op, the way from a combined construct to the op that it captures, and the region
// arguments of clauses.
#include "dialect/gw/gw.h"
#include "dialect/omp/hooks.h"

const Type *omp_bounds_type(void) {
  return type_opaque("!omp.map_bounds_ty");
}

bool omp_is_op(const Op *op) {
  return op && op->code != OP_UNKNOWN && starts_with(op->name, "omp.");
}

enum { WRAPPER = 1, COMPOSABLE = 2 };

static int roles_of(const Op *op) {
  static const unsigned char roles[OP_COUNT] = {
      [OP_OMP_WSLOOP] = WRAPPER | COMPOSABLE,
      [OP_OMP_SIMD] = WRAPPER | COMPOSABLE,
      [OP_OMP_DISTRIBUTE] = WRAPPER | COMPOSABLE,
      [OP_OMP_TASKLOOP] = WRAPPER | COMPOSABLE,
      [OP_OMP_TASKLOOP_WRAPPER] = WRAPPER | COMPOSABLE,
      [OP_OMP_LOOP] = WRAPPER,
      [OP_OMP_WORKSHARE_LOOP_WRAPPER] = WRAPPER,
      [OP_OMP_PARALLEL] = COMPOSABLE,
      [OP_OMP_TEAMS] = COMPOSABLE,
      [OP_OMP_SECTIONS] = COMPOSABLE,
      [OP_OMP_SINGLE] = COMPOSABLE,
      [OP_OMP_WORKSHARE] = COMPOSABLE,
      [OP_OMP_WORKDISTRIBUTE] = COMPOSABLE,
      [OP_OMP_TASK] = COMPOSABLE,
      [OP_OMP_TASKLOOP_CONTEXT] = COMPOSABLE,
      [OP_OMP_TARGET] = COMPOSABLE,
      [OP_OMP_TARGET_DATA] = COMPOSABLE,
      [OP_OMP_MASTER] = COMPOSABLE,
      [OP_OMP_MASKED] = COMPOSABLE,
  };
  return op ? roles[op->code] : 0;
}

bool omp_is_wrapper(const Op *op) {
  return roles_of(op) & WRAPPER;
}

bool omp_is_composable(const Op *op) {
  return roles_of(op) & COMPOSABLE;
}

Ops omp_eligible_children(const Op *op) {
  Ops children = {0};
  for (Block *block = op->regions.count ? op_body(op, 0) : NULL; block; block = block->next)
    FOR_EACH_OP (child, block)
      if (roles_of(child))
        vec_push(&children, child);
  return children;
}

Op *omp_wrapped(const Op *wrapper) {
  return wrapper->regions.count && op_body(wrapper, 0) ? op_body(wrapper, 0)->first : NULL;
}

Op *omp_captured_op(Op *op) {
  while (!omp_is_wrapper(op) && (op_attr(op, OMP_COMBINED) || op_attr(op, OMP_COMPOSITE))) {
    Ops children = omp_eligible_children(op);
    if (!children.count)
      break;
    op = children.items[0];
  }
  while (omp_is_wrapper(op) && omp_wrapped(op))
    op = omp_wrapped(op);
  return op;
}

OmpKernelType omp_kernel_type(const Op *target) {
  return (OmpKernelType)enum_value(&omp_kernel_types, op_attr(target, FIELD_kernel_type),
                                   OMP_KERNEL_GENERIC);
}

// Whether exactly these ops lie between a loop and its target, innermost first, apart from a simd.
static bool is_nested_as(const Op *loop, const Op *target, const OpCode *codes) {
  if (loop->code != OP_OMP_LOOP_NEST)
    return false;
  const Op *op = op_parent(loop);
  if (op->code == OP_OMP_SIMD)
    op = op_parent(op);
  for (; *codes; codes++, op = op_parent(op))
    if (op->code != *codes)
      return false;
  return op == target;
}
#define IS_NESTED_AS(loop, target, ...)                                                            \
  is_nested_as(loop, target, (const OpCode[]){__VA_ARGS__, OP_UNKNOWN})

OmpKernelType omp_fitting_kernel_type(Op *target) {
  const Op *loop = omp_captured_op(target);
  bool is_spmd =
      IS_NESTED_AS(loop, target, OP_OMP_WSLOOP, OP_OMP_DISTRIBUTE, OP_OMP_PARALLEL, OP_OMP_TEAMS) ||
      IS_NESTED_AS(loop, target, OP_OMP_LOOP, OP_OMP_TEAMS) ||
      IS_NESTED_AS(loop, target, OP_OMP_WSLOOP, OP_OMP_PARALLEL) ||
      IS_NESTED_AS(loop, target, OP_OMP_LOOP, OP_OMP_PARALLEL);
  return is_spmd ? OMP_KERNEL_SPMD : OMP_KERNEL_GENERIC;
}

bool omp_has_host_trip_count(Op *target) {
  OmpKernelType type = omp_kernel_type(target);
  if (type != OMP_KERNEL_GENERIC)
    return type != OMP_KERNEL_BARE;
  return IS_NESTED_AS(omp_captured_op(target), target, OP_OMP_DISTRIBUTE, OP_OMP_TEAMS);
}

const BodyClause omp_body_clauses[] = {
    {"has_device_addr", "has_device_addr_vars", BODY_PLAIN},
    {"host_eval", "host_eval_vars", BODY_PLAIN},
    {"in_reduction", "in_reduction_vars", BODY_REDUCTION},
    {"map_entries", "map_vars", BODY_PLAIN},
    {"private", "private_vars", BODY_PRIVATE},
    {"reduction", "reduction_vars", BODY_MODIFIED_REDUCTION},
    {"task_reduction", "task_reduction_vars", BODY_REDUCTION},
    {"use_device_addr", "use_device_addr_vars", BODY_PLAIN},
    {"use_device_ptr", "use_device_ptr_vars", BODY_PLAIN},
    {0},
};

bool omp_binds_clause(const Op *op, const BodyClause *clause) {
  return op_has_group(op, clause->group) &&
         (op->code == OP_OMP_TARGET || !equals(clause->group, "map_vars"));
}

// How many arguments come before those of `group`; all of them if that is NULL.
static int args_before(const Op *op, const char *group) {
  int count = 0;
  for (const BodyClause *clause = omp_body_clauses;
       clause->group && !(group && equals(clause->group, group)); clause++)
    if (omp_binds_clause(op, clause))
      count += op_group_span(op, clause->group).count;
  return count;
}

int omp_clause_arg_count(const Op *op) {
  return args_before(op, NULL);
}

Values omp_clause_args(const Op *op, const char *group) {
  Values args = {0};
  int start = args_before(op, group);
  int count = op_has_group(op, group) ? op_group_span(op, group).count : 0;
  for (int i = 0; i < count; i++)
    vec_push(&args, block_arg(op_body(op, 0), start + i));
  return args;
}

Value *omp_add_clause_operand(Op *op, const char *group, Value *operand) {
  Block *body = op_body(op, 0);
  int position = args_before(op, group) + op_group_span(op, group).count;
  op_add_to_group(op, group, operand);
  Value *arg = block_add_arg(body, operand->type);
  for (int i = arg->index; i >= position; i--) {
    body->args.items[i] = i == position ? arg : body->args.items[i - 1];
    body->args.items[i]->index = i;
  }
  return arg;
}

void omp_append_attr(Op *op, const char *name, const Attr *element) {
  const Attr *old = op_attr(op, name);
  Attrs elements = {0};
  for (int i = 0; old && i < old->elements.count; i++)
    vec_push(&elements, old->elements.items[i]);
  vec_push(&elements, element);
  op_set_attr(op, name, attr_array(elements));
}

int omp_map_flags_of(const Op *map) {
  return (int)enum_value(&omp_map_flags, op_attr(map, FIELD_map_type), OMP_MAP_NONE);
}

bool omp_is_by_copy(const Op *map) {
  return enum_value(&omp_captures, op_attr(map, FIELD_map_capture_type), OMP_BY_REF) == OMP_BY_COPY;
}

void omp_copy_data_marks(Op *to, const Op *from) {
  static const char *const marks[] = {GW_RESTRICT, GW_NOT_NULL, GW_DESCRIPTOR_BYTES};
  for (int i = 0; i < COUNT_OF(marks); i++)
    op_set_attr(to, marks[i], op_attr(from, marks[i]));
}
