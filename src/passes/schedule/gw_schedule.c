// Decides which levels share each parallel loop. The levels that the source names say what is
// independent and whose private variables are whose. Where no program could tell the difference,
// they are not binding: a gang loop with nothing private to the gang also gets workers and lanes,
// and a perfect nest is shared out as one band, in the order that memory prefers.
#include "analysis/loops.h"
#include "passes/schedule/kept_rows.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/scheduler.h"
#include "passes/schedule/sizes.h"
#include "passes/schedule/versions.h"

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

static void forget_schedule(Op *region) {
  static const char *const attributes[] = {GW_SHARED_BY,   GW_BAND,   GW_UNROLL,
                                           GW_PATCH_WIDTH, GW_STAGED, GW_LANE_USE};
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops) {
    if (op_attr(loop, GW_LANE_USE) && !has_lane_use(loop, LANES_SPARE))
      op_set_attr(loop, GW_SHORT, attr_unit());
    for (int i = 0; i < COUNT_OF(attributes); i++)
      op_set_attr(loop, attributes[i], NULL);
  }
}

// Whether the inner loops would get so few lanes that sharing them costs more than it gains.
static Value *are_rows_short(Op *region) {
  enum { FEW_LANES = 2 };
  Builder b = builder_before(region);
  Ops loops = lane_sharers(region);
  Value *are_short = llvm_int(&b, I1, 1);
  VEC_FOR_EACH (loop, loops) {
    Value *trips = expected_trips(region, loop), *few = llvm_i64(&b, FEW_LANES);
    int64_t known = 0;
    if (match_int(trips, &known) && known >= SHORT_ROW && !has_lane_use(loop, LANES_SPARE))
      return llvm_int(&b, I1, 0);
    are_short = llvm_and(&b, are_short, llvm_icmp(&b, SLE, lanes_for(region, loop, trips), few));
  }
  return are_short;
}

static void add_version_for_short_rows(const Scheduler *usual) {
  Op *region = usual->region, *last_kept = region->prev;
  Op *nest = outermost_parallel_loops(region).items[0];
  if (shared_by(nest) != (LEVEL_GANG | LEVEL_WORKER) || has_private_memory(region) ||
      routine_calls_in(region).count)
    return;
  Value *are_short = are_rows_short(region);
  if (match_int(are_short, NULL)) {
    erase_between(last_kept, region);
    return;
  }
  Scheduler s = *usual;
  s.region = copy_region(region);
  s.has_short_rows = true;
  s.gang_loops = (Ops){0};
  forget_schedule(s.region);
  schedule_gangs(&s, s.region, 0);
  diag_remark(nest->loc, "gpu: if the inner loops have little use for lanes, each iteration of "
                         "this one gets a thread");
  choose_version(are_short, s.region, region);
}

static void add_versions(const Scheduler *s) {
  if (!s->is_gpu || !s->is_one_nest || !s->may_tile || !lane_sharers(s->region).count ||
      op_attr(s->region, GW_ROW_LANES) || !option_bool(s->options, "versions"))
    return;
  add_version_for_short_rows(s);
  add_version_for_kept_rows(s->region);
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
    add_versions(&s);
  }
}
