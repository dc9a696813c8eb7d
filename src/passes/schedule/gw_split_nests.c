// A parallel region that holds several loop nests, and nothing that depends on being one kernel,
// becomes one region a nest. Each then gets its own schedule, and a later nest sees all that an
// earlier one wrote, which programs often count on although the standard does not promise it.
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/schedule.h"

// The nest whose result a gw.accumulate takes, or NULL.
static Op *accumulated_nest(const Op *op) {
  Op *source = op->code == OP_GW_ACCUMULATE ? op_operand(op, 0)->op : NULL;
  return source && is_parallel_loop(source) ? source : NULL;
}

static bool only_accumulates(const Op *nest) {
  VEC_FOR_EACH (result, nest->results)
    FOR_EACH_USE (use, result)
      if (use->user->code != OP_GW_ACCUMULATE || use->user->block != nest->block)
        return false;
  return true;
}

// Each new region repeats the loads that it needs, so no nest before a use may change their memory.
static bool can_repeat(Op *op, Ops nests) {
  if (op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY || writes_memory(op))
    return false;
  MemoryAccesses reads = memory_accesses(op);
  VEC_FOR_EACH (read, reads)
    VEC_FOR_EACH (nest, nests)
      if (nest != vec_last(&nests) && op_comes_before(op, nest) &&
          is_clobbered(read, memory_accesses(nest)))
        return false;
  return true;
}

static Ops separable_nests(Op *region) {
  Ops nests = outermost_parallel_loops(region);
  if (nests.count < 2 || is_serial_region(region) || is_routine_region(region) ||
      holds_team(region))
    return (Ops){0};
  VEC_FOR_EACH (nest, nests)
    if (op_parent(nest) != region || !only_accumulates(nest))
      return (Ops){0};
  FOR_EACH_OP (op, op_body(region, 0))
    if (op->next && !is_parallel_loop(op) && !accumulated_nest(op) && !can_repeat(op, nests))
      return (Ops){0};
  return nests;
}

static void clone_with_nest(Op *region, const Op *kept) {
  Builder b = builder_before(region);
  Map mapping = {0};
  Op *clone = build_clone(&b, region, &mapping);
  clone->loc = kept->loc;
  Op *original = op_body(region, 0)->last;
  FOR_EACH_OP_REVERSE (op, op_body(clone, 0)) {
    const Op *nest = is_parallel_loop(original) ? original : accumulated_nest(original);
    if (nest && nest != kept)
      op_erase(op);
    original = original->prev;
  }
  remove_dead_code(clone);
}

void pass_gw_split_nests(Op *root, const PassOptions *options) {
  Ops regions =
      option_bool(options, "enable") ? ops_with_code(root, OP_ACC_COMPUTE_REGION) : (Ops){0};
  VEC_FOR_EACH (region, regions) {
    Ops nests = separable_nests(region);
    if (!nests.count)
      continue;
    VEC_FOR_EACH (nest, nests)
      clone_with_nest(region, nest);
    diag_remark(region->loc, "each of the region's %d loop nests gets its own kernel", nests.count);
    op_erase(region);
  }
}
