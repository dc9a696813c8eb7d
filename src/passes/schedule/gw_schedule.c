// Decides which levels share each parallel loop. The levels that the source names say what is
// independent and whose private variables are whose. Where no program could tell the difference,
// they are not binding: a gang loop with nothing private to the gang also gets workers and lanes,
// and a perfect nest is shared out as one band, in the order that memory prefers.
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/scheduler.h"

// Whether the op only hands a result of the nest to its reduction variable.
static bool passes_result_on(const Op *op, const Op *nest) {
  Value *value = op_operand(op, 0);
  return value->op == nest && value_has_one_use(value) &&
         is_identity(for_init(nest, value->index), reduction_of(op));
}

static bool is_one_nest(Op *region) {
  Ops loops = outermost_parallel_loops(region);
  if (loops.count != 1 || op_parent(loops.items[0]) != region || is_routine_region(region) ||
      has_requested_size(region, LEVEL_GANG_2))
    return false;
  Op *nest = loops.items[0];
  Ops calls = routine_calls_in(nest);
  VEC_FOR_EACH (call, calls)
    if (callee_levels(call) & LEVEL_ANY_GANG)
      return false;
  bool is_redundant =
      is_proved(nest) || (named_levels(nest) && !(named_levels(nest) & LEVEL_ANY_GANG));
  if ((is_redundant && has_requested_size(region, LEVEL_GANG) &&
       !has_origin(region, "acc.kernels")) ||
      has_ordered_sum(nest))
    return false;
  MemoryAccesses inside = memory_accesses(nest);
  FOR_EACH_OP (op, nest->block) {
    if (op == nest || op == op->block->last ||
        (op->code == OP_GW_ACCUMULATE && (!is_redundant || passes_result_on(op, nest))))
      continue;
    MemoryAccesses accesses = memory_accesses(op);
    VEC_FOR_EACH (access, accesses)
      if (access.writes || (is_redundant && is_clobbered(access, inside)))
        return false;
    if (is_private_memory(op))
      return false;
  }
  return true;
}

// The innermost parallel loops become SIMD loops, if the code generator finds that worthwhile.
static void schedule_simd(Scheduler *s) {
  Ops loops = loops_in(s->region);
  Map heads = {0};
  VEC_FOR_EACH (loop, loops) {
    if (shared_by(loop))
      map_put(&heads, band_innermost(band_of(loop)), loop);
    if (!is_parallel_loop(loop) || outermost_parallel_loops(loop).count ||
        routine_calls_in(loop).count)
      continue;
    Op *head = map_get(&heads, loop);
    if (head && !loops_in(loop).count)
      share_by(head, shared_by(head) | LEVEL_VECTOR);
    else if (!head && has_ordered_sum(loop))
      add_note(&s->notes, loop, "a floating-point sum with no reduction clause keeps its order");
    else if (!head && !loops_in(loop).count && !map_get(&s->notes, loop))
      share_by(loop, LEVEL_VECTOR);
  }
}

void pass_gw_schedule(Op *root, const PassOptions *options) {
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    Scheduler s = {.region = region, .options = options, .is_gpu = is_for_target(region, "gpu")};
    // The version for overlapping arrays seldom runs, and is not worth the code.
    s.may_tile = option_bool(options, "tile") && !op_attr(region, GW_FALLBACK);
    if (holds_team(region)) {
      schedule_teams(&s, region, true);
    } else if (!is_serial_region(region)) {
      s.is_one_nest = is_one_nest(region);
      if (s.is_one_nest && has_requested_size(region, LEVEL_GANG) && !has_one_gang(region))
        op_set_attr(region, GW_ANY_GANGS, attr_unit());
      find_gang_loops(&s, region);
      schedule_gangs(&s, region, 0);
      if (!s.is_gpu)
        schedule_simd(&s);
    }
    report_schedule(region, &s.notes);
  }
}
