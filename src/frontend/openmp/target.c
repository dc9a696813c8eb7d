// Builds an omp.target, and chooses the type of its kernel.
#include "frontend/openmp/leaves.h"

#include "dialect/llvm/build.h"

// Constants stay where the lowering sees them.
static void evaluate_size(const Target *target, Op *leaf, const char *group) {
  Value *size = op_has_group(leaf, group) ? op_value(leaf, group) : NULL;
  if (size && !match_int(size, NULL) && is_known_to_host(target, size))
    evaluate_on_host(target, leaf, op_group_span(leaf, group).start);
}

static bool has_flag(const Source *source, const char *wanted) {
  VEC_FOR_EACH (flag, source->flags)
    if (equals(flag, wanted))
      return true;
  return false;
}

static OmpKernelType choose_kernel_type(const OmpSite *site, Op *op) {
  const Source *source = site->source;
  if (omp_clause(site->directive, "ompx_bare", LEAF_TARGET))
    return OMP_KERNEL_BARE;
  Ops children = omp_eligible_children(op);
  OmpKernelType type = omp_fitting_kernel_type(op);
  bool needs_no_loop = type == OMP_KERNEL_SPMD && children.items[0]->code == OP_OMP_TEAMS &&
                       !op_value(children.items[0], FIELD_num_teams_upper) &&
                       has_flag(source, "-fopenmp-assume-teams-oversubscription") &&
                       has_flag(source, "-fopenmp-assume-threads-oversubscription");
  return needs_no_loop ? OMP_KERNEL_SPMD_NO_LOOP : type;
}

// A mode that needs the host to know the loop's bounds is given up if only the device knows them.
static void choose_mode(const OmpSite *site, const Target *target) {
  Op *op = target->op;
  op_set_attr(op, OMP_COMBINED, has_next_leaf(site, LEAF_TARGET) ? attr_unit() : NULL);
  op_set_attr(op, FIELD_kernel_type, enum_attr(&omp_kernel_types, choose_kernel_type(site, op)));
  Op *captured = omp_captured_op(op);
  for (Op *leaf = captured; leaf != op; leaf = op_parent(leaf)) {
    evaluate_size(target, leaf, FIELD_num_teams_upper);
    evaluate_size(target, leaf, FIELD_thread_limit);
    evaluate_size(target, leaf, FIELD_num_threads);
  }
  if (!omp_has_host_trip_count(op))
    return;
  bool is_known = true;
  VEC_FOR_EACH (use, captured->operands)
    is_known &= is_known_to_host(target, use.value);
  for (int i = 0; is_known && i < captured->operands.count; i++)
    evaluate_on_host(target, captured, i);
  if (is_known)
    return;
  op_set_attr(op, FIELD_kernel_type, enum_attr(&omp_kernel_types, OMP_KERNEL_GENERIC));
  if (omp_has_host_trip_count(op))
    op_set_attr(op, OMP_COMBINED, NULL);
}

static Target describe(const OmpSite *site, Op *op) {
  Target target = {.op = op, .has_device_globals = site->has_device_globals};
  for (int i = 0; i < CATEGORY_COUNT; i++) {
    target.default_maps[i] = USUAL_MAP;
    VEC_FOR_EACH (clause, site->directive->clauses)
      if (clause->leaves && is(clause->name, "defaultmap") &&
          (!clause->keyword || equals(clause->keyword, category_names[i])))
        target.default_maps[i] = (int)clause->constant;
  }
  return target;
}

void finish_target(LeafOp *leaf) {
  add_clauses(leaf);
  Target target = describe(leaf->site, leaf->op);
  choose_mode(leaf->site, &target);
  rebind_all(leaf);
  isolate(&target);
}
