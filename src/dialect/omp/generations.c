// LLVM 22 has neither omp.combined nor kernel_type: it guesses both from the shape of a nest. We
// guess once, as such text is read, and note it, so that the guess is left out when LLVM 22's text
// is written again.
#include "dialect/omp/hooks.h"

// Whether a store or copy writes only what the construct has for itself.
static bool writes_own_storage(const Op *op, const Op *construct) {
  bool is_copy =
      starts_with(op->name, "llvm.intr.mem") || starts_with(op->name, "llvm.intr.lifetime");
  if ((op->code != OP_LLVM_STORE && !is_copy) || op->operands.count < (is_copy ? 1 : 2))
    return false;
  const Value *address = op_operand(op, is_copy ? 0 : 1);
  // The count ends a cycle in text that has yet to be verified.
  for (int i = 0;
       i < 64 && defined_by(address, OP_LLVM_GETELEMENTPTR) && address->op->operands.count; i++)
    address = op_operand(address->op, 0);
  return defined_by(address, OP_LLVM_ALLOCA) && op_parent(address->op) == construct;
}

// Whether the op may be what a front end puts between the leaves of one directive.
static bool is_preparation(const Op *op, const Op *construct) {
  return op_has_trait(op, PURE | READS_MEMORY | ALLOCATES | TERMINATOR) ||
         op->code == OP_LLVM_LOAD || op->code == OP_LLVM_ALLOCA ||
         starts_with(op->name, "llvm.intr.dbg") || writes_own_storage(op, construct);
}

// The one construct in the op's only block, if its neighbours allow it to be the next leaf.
static Op *next_leaf(const Op *op, bool has_any_neighbours) {
  Ops children = omp_eligible_children(op);
  if (children.count != 1 || op->code == OP_OMP_SECTIONS || op->code == OP_OMP_WORKSHARE)
    return NULL;
  FOR_EACH_BLOCK (block, op_region(op, 0))
    FOR_EACH_OP (other, block) {
      bool may_branch = other->successors.count > 1 ||
                        (other->successors.count && other->successors.items[0] != block->next);
      bool is_allowed = has_any_neighbours ? !omp_is_op(other) || !other->regions.count
                                           : is_preparation(other, op);
      if (other != children.items[0] && (!is_allowed || (may_branch && !has_any_neighbours)))
        return NULL;
    }
  return children.items[0];
}

static void infer_tag(Op *op) {
  if (op_attr(op, OMP_COMBINED) || op_attr(op, OMP_COMPOSITE))
    return;
  op_set_attr(op, OMP_COMBINED, attr_unit());
  op_set_attr(op, INFERRED_TAG, attr_unit());
}

static void forget_tag(Op *op) {
  if (op_attr(op, INFERRED_TAG))
    op_set_attr(op, OMP_COMBINED, NULL);
  op_set_attr(op, INFERRED_TAG, NULL);
}

void omp_tag_combined(Op *root) {
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    if ((op->code == OP_OMP_PARALLEL || op->code == OP_OMP_TEAMS) && next_leaf(op, false))
      infer_tag(op);
}

static bool uses_argument_of(const Op *op, const Op *target) {
  for (int i = 0; i < op->operands.count; i++) {
    const Value *operand = op_operand(op, i);
    bool is_scalar =
        operand->type && (operand->type->kind == TYPE_INTEGER || operand->type->kind == TYPE_INDEX);
    if (is_scalar && !operand->op && operand->block == op_body(target, 0))
      return true;
  }
  return false;
}

// Flang has the host evaluate a loop's bounds, or its number of threads, only if the source nests
// the directives directly. That settles it, whatever code lies between the ops.
static bool tag_host_evaluated(Op *target) {
  Ops leaves = {0};
  bool is_evaluated = false;
  Op *op = target;
  for (; op && !omp_is_wrapper(op); op = next_leaf(op, true)) {
    vec_push(&leaves, op);
    is_evaluated |= op->code == OP_OMP_PARALLEL && uses_argument_of(op, target);
  }
  if (!op || !(is_evaluated || uses_argument_of(omp_captured_op(op), target)))
    return false;
  VEC_FOR_EACH (leaf, leaves)
    infer_tag(leaf);
  return true;
}

// How many operand groups an op has after LLVM 22, and where those that we lack are among them.
static const struct {
  OpCode code;
  int count;
  const char *added[15];
} later_groups[] = {
    {OP_OMP_TEAMS, 9, {[2] = "dyn_groupprivate"}},
    {OP_OMP_TASK, 12, {[0] = "affinity", [1] = "affinity", [5] = "depend_iterated"}},
    {OP_OMP_TARGET, 15, {[3] = "depend_iterated", [5] = "dyn_groupprivate", [12] = "map_iterated"}},
    {OP_OMP_TARGET_DATA, 6, {[3] = "map_iterated"}},
    {OP_OMP_TARGET_ENTER_DATA, 6, {[1] = "depend_iterated", [5] = "map_iterated"}},
    {OP_OMP_TARGET_EXIT_DATA, 6, {[1] = "depend_iterated", [5] = "map_iterated"}},
    {OP_OMP_TARGET_UPDATE, 6, {[1] = "depend_iterated", [5] = "map_iterated"}},
    {OP_OMP_INTEROP_INIT, 4, {[3] = "depend_iterated"}},
    {OP_OMP_INTEROP_USE, 4, {[3] = "depend_iterated"}},
    {OP_OMP_INTEROP_DESTROY, 4, {[3] = "depend_iterated"}},
};

void omp_upgrade_segments(Parser *p, Op *op) {
  const Attr *segments = op_attr(op, FIELD_operandSegmentSizes);
  if (!segments || segments->kind != ATTR_DENSE_ARRAY || segments->type != I32)
    return;
  for (int row = 0; row < COUNT_OF(later_groups); row++) {
    if (later_groups[row].code != op->code || later_groups[row].count != segments->elements.count)
      continue;
    int32_t sizes[COUNT_OF(later_groups[row].added)];
    int count = 0;
    VEC_FOR_EACH (size, segments->elements) {
      const char *added = later_groups[row].added[size_index];
      if (!added)
        sizes[count++] = (int32_t)size->integer;
      else if (size->integer)
        parse_error(p, "'%s' operands of the preceding '%s' are not supported", added, op->name);
    }
    op_set_attr(op, FIELD_operandSegmentSizes, attr_i32_array(sizes, count));
  }
}

// `var_type` is called `var_ptr_type` after LLVM 22.
void omp_upgrade_map(Parser *p, Op *op) {
  (void)p;
  const Attr *type = op_attr(op, FIELD_var_ptr_type);
  if (!type || op_attr(op, FIELD_var_type))
    return;
  op_set_attr(op, FIELD_var_ptr_type, NULL);
  op_set_attr(op, FIELD_var_type, type);
}

void omp_upgrade_target(Parser *p, Op *op) {
  omp_upgrade_segments(p, op);
  if (op_attr(op, FIELD_kernel_type) || op->regions.count != 1)
    return;
  bool is_bare = op_attr(op, FIELD_bare) != NULL;
  omp_tag_combined(op);
  if (!tag_host_evaluated(op) && (is_bare || next_leaf(op, false)))
    infer_tag(op);
  op_set_attr(
      op, FIELD_kernel_type,
      enum_attr(&omp_kernel_types, is_bare ? OMP_KERNEL_BARE : omp_fitting_kernel_type(op)));
  op_set_attr(op, FIELD_bare, NULL);
  op_set_attr(op, INFERRED_MODE, attr_unit());
}

static void require_type(const Op *copy, const char *group, const Type *type, const char *noun) {
  Values values = op_has_group(copy, group) ? op_group(copy, group) : NO_VALUES;
  VEC_FOR_EACH (value, values)
    if (value->type != type)
      op_error(copy, "has %s of a type that LLVM 22 cannot express", noun);
}

static void require_one(const Op *copy, const char *group, const char *clause) {
  if (op_has_group(copy, group) && op_group_span(copy, group).count > 1)
    op_error(copy, "has several values in '%s', which LLVM 22 cannot express", clause);
}

void omp_downgrade_clauses(Op *copy, Syntax syntax, bool is_generic) {
  (void)is_generic;
  if (syntax == SYNTAX_22) {
    forget_tag(copy);
    require_type(copy, "linear_step_vars", I32, "a linear step");
    require_type(copy, "allocator", I64, "an allocator");
    require_one(copy, "num_threads", "num_threads");
    require_one(copy, "num_teams_upper", "num_teams");
    require_one(copy, "thread_limit", "thread_limit");
    op_set_attr(copy, FIELD_var_ptr_ptr_type, NULL);
    op_set_attr(copy, FIELD_linear_modifiers, NULL); // a loop has only `val`, which is the default
  }
  op_set_attr(copy, INFERRED_TAG, NULL);
}

static void downgrade_to_22(Op *copy) {
  OmpKernelType type = omp_kernel_type(copy);
  if (type == OMP_KERNEL_SPMD_NO_LOOP)
    op_error(copy, "has a kernel_type that LLVM 22 cannot express");
  op_set_attr(copy, FIELD_bare, type == OMP_KERNEL_BARE ? attr_unit() : NULL);
  op_set_attr(copy, FIELD_kernel_type, NULL);
}

// Later generations allow a captured loop only if the host evaluates its bounds.
static void loosen_inferred_mode(Op *copy) {
  Op *target = op_region(copy, 0)->op;
  if (!omp_has_host_trip_count(target) || omp_has_host_bounds(target, omp_captured_op(target)))
    return;
  op_set_attr(copy, FIELD_kernel_type, enum_attr(&omp_kernel_types, OMP_KERNEL_GENERIC));
  if (omp_kernel_type(target) == OMP_KERNEL_GENERIC)
    forget_tag(copy);
}

static void require_teams(Op *copy) {
  Ops children = omp_eligible_children(op_region(copy, 0)->op);
  VEC_FOR_EACH (child, children)
    if (child->code == OP_OMP_TEAMS)
      return;
  op_error(copy, "is bare without 'omp.teams', which only LLVM 22 can express");
}

void omp_downgrade_target(Op *copy, Syntax syntax, bool is_generic) {
  if (syntax == SYNTAX_22)
    downgrade_to_22(copy);
  else if (op_attr(copy, INFERRED_MODE))
    loosen_inferred_mode(copy);
  if (syntax != SYNTAX_22 && omp_kernel_type(copy) == OMP_KERNEL_BARE)
    require_teams(copy);
  op_set_attr(copy, INFERRED_MODE, NULL);
  omp_downgrade_clauses(copy, syntax, is_generic);
}
