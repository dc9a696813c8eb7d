// gw-order-reductions: each iteration has its own copy of a reduction's variable, which starts from
// the identity. A loop that looks at the running value, as a prefix sum or a search for the place
// of a maximum does, would see it restart. Such a loop works on the variable itself, in order.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "analysis/observation.h"
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

// The loops that come back to the same variable, innermost first.
static Ops loops_repeating(Op *copy, const Op *region) {
  Ops loops = {0};
  for (Op *op = op_parent(copy); op != region; op = op_parent(op)) {
    if (!is_loop(op))
      continue;
    if (!is_loop_invariant(op_value(copy, FIELD_target), op))
      break;
    vec_push(&loops, op);
  }
  return loops;
}

static bool any_loop(Ops loops, bool (*test)(const Op *)) {
  VEC_FOR_EACH (loop, loops)
    if (test(loop))
      return true;
  return false;
}

static bool is_in_independent_loop(const Op *op) {
  const Op *loop = op_enclosing(op, OP_SCF_FOR);
  return loop && (is_independent(loop) || is_in_independent_loop(loop));
}

// Outside loops, each of several gangs has its own copy by right.
static bool needs_original(Op *copy, Ops loops, const Op *region) {
  bool is_alone = is_kernels_region(region) || op_attr(region, GW_ONE_GANG);
  if (is_in_threads_loop(copy) || (!loops.count && !is_alone))
    return false;
  return is_observed_in(copy->block, op_result(copy, 0),
                        any_loop(loops, is_independent) ? CALLS_ONLY_COMPUTE : CALLS_OBSERVE);
}

static void use_original(Op *copy, Ops loops, Op *region) {
  VEC_FOR_EACH (loop, loops)
    keep_in_order(loop,
                  format("it uses the running value of %s",
                         quoted_name(pointer_name(op_value(copy, FIELD_target)), "a reduction")));
  if (!is_kernels_region(region) && !is_in_independent_loop(copy))
    op_set_attr(region, GW_ONE_GANG, attr_unit());
  FOR_EACH_USE (use, op_result(copy, 0))
    if (use->user->code == OP_GW_REDUCTION_MERGE)
      op_erase(use->user);
  op_replace(copy, VALUES(op_value(copy, FIELD_target)));
}

static void order_reductions(Op *region) {
  Ops copies = ops_with_code(region, OP_GW_REDUCTION_COPY);
  bool changed = false;
  while (copies.count > 0) {
    Op *copy = vec_pop(&copies);
    Ops loops = loops_repeating(copy, region);
    if (!needs_original(copy, loops, region))
      continue;
    use_original(copy, loops, region);
    changed = true;
  }
  if (changed)
    clean_region(region);
}

void pass_gw_order_reductions(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, order_reductions);
}
