// Checks which omp constructs hold which: loop wrappers, the combined and composite tags, and the
// directives that bind to a construct around them. The messages are upstream's.
#include "dialect/omp/hooks.h"
#include "ir/dominance.h"

static const char missing_from_wrapper[] =
    "'omp.composite' attribute missing from composite wrapper";
static const char stray_on_wrapper[] = "'omp.composite' attribute present in non-composite wrapper";

static bool is_composite(const Op *op) {
  return op_attr(op, OMP_COMPOSITE) != NULL;
}

// ---- Composable ops

static bool is_in_cycle(const Block *block) {
  Map seen = {0};
  Blocks pending = {0};
  for (const Block *from = block; from; from = pending.count ? vec_pop(&pending) : NULL)
    VEC_FOR_EACH (successor, from->last->successors)
      if (set_add(&seen, successor))
        vec_push(&pending, successor);
  return set_has(&seen, block);
}

static bool always_runs(const Block *block) {
  Dominance dominance = {0};
  FOR_EACH_BLOCK (other, block->region)
    if (!other->last->successors.count && !block_dominates(&dominance, block, other))
      return false;
  return true;
}

static bool verify_composable(const Op *op) {
  if (is_composite(op) && !omp_is_wrapper(op) && op->code != OP_OMP_PARALLEL)
    return op_error(op, "non-loop wrapper cannot be composite");
  // A tag that we inferred stands for what LLVM 22 accepted.
  if (!op_attr(op, OMP_COMBINED) || op_attr(op, INFERRED_TAG))
    return true;
  Ops children = omp_eligible_children(op);
  if (children.count > 1)
    return op_error(op, "multiple eligible child ops found in combined op");
  if (children.count && is_in_cycle(children.items[0]->block))
    return op_error(op, "nested combined child op is part of a loop");
  return !children.count || always_runs(children.items[0]->block) ||
         op_error(op, "nested combined child op doesn't unconditionally execute");
}

// ---- Loop wrappers

static bool verify_wrapper(const Op *op) {
  const Op *nested = omp_wrapped(op);
  if (!nested || nested->next)
    return op_error(op, "loop wrapper does not contain exactly one nested op");
  return omp_is_wrapper(nested) || nested->code == OP_OMP_LOOP_NEST ||
         op_error(op, "nested in loop wrapper is not another loop wrapper or `omp.loop_nest`");
}

static bool verify_nested_wrapper(const Op *op, const Op *nested) {
  if (!is_composite(op))
    return plain_error(op, "%s", missing_from_wrapper);
  if (nested->code == OP_OMP_SIMD)
    return true;
  if (op->code != OP_OMP_DISTRIBUTE)
    return plain_error(op, "only supported nested wrapper is 'omp.simd'");
  if (nested->code != OP_OMP_WSLOOP)
    return plain_error(op, "only supported nested wrappers are 'omp.simd' and 'omp.wsloop'");
  const Op *parent = op_parent(op);
  return (parent->code == OP_OMP_PARALLEL && is_composite(parent)) ||
         plain_error(op, "an 'omp.wsloop' nested wrapper is only allowed when a composite "
                         "'omp.parallel' is the direct parent");
}

static bool verify_wrapper_place(const Op *op) {
  const Op *nested = omp_wrapped(op);
  bool is_wrapped = omp_is_wrapper(op_parent(op));
  if (!omp_is_composable(op))
    return (!is_wrapped && !omp_is_wrapper(nested)) ||
           op_error(op, "expected to be a standalone loop wrapper");
  if (op->code == OP_OMP_SIMD)
    return !omp_is_wrapper(nested) || op_error(op, "must wrap an 'omp.loop_nest' directly");
  if (omp_is_wrapper(nested))
    return verify_nested_wrapper(op, nested);
  bool is_inner_leaf = is_wrapped && op->code == OP_OMP_WSLOOP;
  return is_composite(op) == is_inner_leaf ||
         plain_error(op, "%s", is_inner_leaf ? missing_from_wrapper : stray_on_wrapper);
}

// ---- Other constructs

static bool verify_parallel_body(const Op *op) {
  int distributes = 0;
  const Op *stray = NULL;
  FOR_EACH_BLOCK (block, op_region(op, 0))
    FOR_EACH_OP (child, block)
      if (child->code == OP_OMP_DISTRIBUTE)
        distributes++;
      else if (!stray && omp_is_op(child) && !op_has_trait(child, TERMINATOR))
        stray = child;
  if (distributes > 1)
    return plain_error(op, "multiple 'omp.distribute' nested inside of 'omp.parallel'");
  if (!distributes)
    return !is_composite(op) ||
           plain_error(op, "'omp.composite' attribute present in non-composite operation");
  if (!is_composite(op))
    return plain_error(op, "'omp.composite' attribute missing from composite operation");
  return !stray ||
         plain_error(op, "unexpected OpenMP operation inside of composite 'omp.parallel': %s",
                     stray->name);
}

static bool verify_sections_body(const Op *op) {
  FOR_EACH_OP (child, op_body(op, 0))
    if (child->code != OP_OMP_SECTION && child->code != OP_OMP_TERMINATOR)
      return op_error(op, "expected omp.section op or terminator op inside region");
  return true;
}

bool omp_verify_nesting(const Op *op) {
  bool is_combined = op_attr(op, OMP_COMBINED) != NULL;
  if (is_combined && (op->code == OP_OMP_SECTIONS || op->code == OP_OMP_WORKSHARE))
    return op_error(op, "cannot be a non-innermost combined construct leaf");
  if (!is_combined && op->code == OP_OMP_TASKLOOP_CONTEXT)
    return op_error(op, "must always contain the 'omp.combined' attribute");
  if ((omp_is_composable(op) && !verify_composable(op)) ||
      (omp_is_wrapper(op) && !verify_wrapper(op)))
    return false;
  if (omp_is_wrapper(op))
    return verify_wrapper_place(op);
  if (op->code == OP_OMP_PARALLEL)
    return verify_parallel_body(op);
  return op->code != OP_OMP_SECTIONS || verify_sections_body(op);
}

static bool verify_workdistribute_body(const Op *op) {
  Ops nested = ops_postorder(op);
  VEC_FOR_EACH (child, nested) {
    if (child->code == OP_OMP_BARRIER)
      return op_error(op, "explicit barriers are not allowed in workdistribute region");
    if (child->code == OP_OMP_PARALLEL || child->code == OP_OMP_TEAMS)
      return op_error(op, "nested %s constructs not allowed in workdistribute",
                      child->code == OP_OMP_TEAMS ? "teams" : "parallel");
  }
  return true;
}

bool omp_verify_workdistribute(const Op *op) {
  if (!op_body(op, 0))
    return op_error(op, "region cannot be empty");
  if (!op_body(op, 0)->first)
    return op_error(op, "region must contain a structured block");
  int exits = 0;
  FOR_EACH_BLOCK (block, op_region(op, 0))
    exits += block->last && block->last->code == OP_OMP_TERMINATOR;
  if (exits != 1)
    return op_error(op, "%s",
                    exits ? "region must have exactly one terminator"
                          : "region must be terminated with omp.terminator");
  return verify_workdistribute_body(op) &&
         (op_parent(op)->code == OP_OMP_TEAMS ||
          op_error(op, "workdistribute must be nested under teams"));
}

bool omp_verify_workshare_loop(const Op *op) {
  return op_enclosing(op, OP_OMP_WORKSHARE) || op_error(op, "must be nested in an omp.workshare");
}

// ---- Directives that bind to a construct around them

static bool verify_ordered_loop(const Op *op, const Op *wrapper) {
  if (wrapper->code == OP_OMP_SIMD)
    return true;
  if (wrapper->code != OP_OMP_WSLOOP)
    return op_error(op, "must be nested inside of a worksharing, simd or worksharing simd loop");
  if (!op_attr(wrapper, FIELD_ordered))
    return op_error(op, "the enclosing worksharing-loop region must have an ordered clause");
  bool has_parameter = op_int_attr(wrapper, FIELD_ordered, 0) != 0;
  return has_parameter == (op->code == OP_OMP_ORDERED) ||
         op_error(op, "the enclosing loop's ordered clause must %shave a parameter present",
                  has_parameter ? "not " : "");
}

bool omp_verify_ordered(const Op *op) {
  const Op *loop = op_enclosing(op, OP_OMP_LOOP_NEST), *wsloop = op_enclosing(op, OP_OMP_WSLOOP);
  if (!loop)
    return op->code == OP_OMP_ORDERED_REGION || op_error(op, "must be nested inside of a loop");
  if (!verify_ordered_loop(op, op_parent(loop)))
    return false;
  return op->code == OP_OMP_ORDERED_REGION ||
         (wsloop && op_attr(wsloop, FIELD_ordered) == op_attr(op, FIELD_doacross_num_loops)) ||
         op_error(op, "number of variables in depend clause does not match number of iteration "
                      "variables in the doacross loop");
}

static bool verify_cancelled(const Op *op, const Op *construct) {
  const char *noun = construct->code == OP_OMP_WSLOOP ? "worksharing" : "sections";
  if (op_attr(construct, FIELD_nowait))
    return plain_error(op, "A %s construct that is canceled must not have a nowait clause", noun);
  return !op_attr(construct, FIELD_ordered) ||
         plain_error(op, "A %s construct that is canceled must not have an ordered clause", noun);
}

bool omp_verify_cancel(const Op *op) {
  static const char *const regions[] = {[OMP_CANCEL_PARALLEL] = "parallel",
                                        [OMP_CANCEL_LOOP] = "worksharing-loop",
                                        [OMP_CANCEL_SECTIONS] = "sections",
                                        [OMP_CANCEL_TASKGROUP] = "task"};
  bool is_point = op->code == OP_OMP_CANCELLATION_POINT;
  const Op *inner = op_parent(op);
  while (inner && !omp_is_op(inner))
    inner = op_parent(inner);
  if (!inner)
    return op_error(op, "Orphaned %s", is_point ? "cancellation point" : "cancel construct");
  const Op *outer = op_parent(inner);
  const bool is_inside[] = {
      [OMP_CANCEL_PARALLEL] = inner->code == OP_OMP_PARALLEL,
      [OMP_CANCEL_LOOP] = outer->code == OP_OMP_WSLOOP,
      [OMP_CANCEL_SECTIONS] = outer->code == OP_OMP_SECTIONS,
      [OMP_CANCEL_TASKGROUP] = inner->code == OP_OMP_TASK || outer->code == OP_OMP_TASKLOOP ||
                               outer->code == OP_OMP_TASKLOOP_WRAPPER,
  };
  int64_t kind = enum_value(&omp_cancels, op_attr(op, FIELD_cancel_directive), OMP_CANCEL_PARALLEL);
  if (!is_inside[kind])
    return op_error(op, "%s %s must appear inside a %s region",
                    is_point ? "cancellation point" : "cancel", enum_name(&omp_cancels, kind),
                    regions[kind]);
  return is_point || (kind != OMP_CANCEL_LOOP && kind != OMP_CANCEL_SECTIONS) ||
         verify_cancelled(op, outer);
}

static bool scans(const Op *wrapper) {
  return wrapper && enum_value(&omp_reduction_modifiers, op_attr(wrapper, FIELD_reduction_mod),
                               0) == OMP_REDUCTION_INSCAN;
}

bool omp_verify_scan(const Op *op) {
  if (!op_value(op, FIELD_inclusive_vars) == !op_value(op, FIELD_exclusive_vars))
    return plain_error(op, "Exactly one of EXCLUSIVE or INCLUSIVE clause is expected");
  return scans(op_enclosing(op, OP_OMP_WSLOOP)) || scans(op_enclosing(op, OP_OMP_SIMD)) ||
         plain_error(op, "SCAN directive needs to be enclosed within a parent worksharing loop "
                         "construct or SIMD construct with INSCAN reduction modifier");
}
