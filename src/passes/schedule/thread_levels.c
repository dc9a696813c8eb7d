// Gives workers and lanes to the loops and routine calls of a gang.
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/scheduler.h"
#include "passes/schedule/strides.h"

// Whether lanes can compute the terms, and then combine them in order.
static bool can_keep_order(Op *loop) {
  for (int i = 0; i < loop->results.count; i++) {
    Op *step = defined_by(for_yielded(loop, i), OP_GW_COMBINE);
    if (!step || !value_has_one_use(for_carried(loop, i)) ||
        for_carried(loop, i)->uses->user != step)
      return false;
  }
  return !writes_memory(loop) && !loops_in(loop).count &&
         !ops_with_code(loop, OP_LLVM_ALLOCA).count;
}

static bool can_take_lanes(const Scheduler *s, Op *loop) {
  if (is_proved(loop) && (!option_bool(s->options, "lanes") || has_few_trips(loop)))
    return false;
  if (has_ordered_sum(loop) && (!s->is_one_nest || !can_keep_order(loop)))
    return false;
  return !(named_levels(loop) & ~LEVEL_VECTOR) || !writes_outer_private(s, loop);
}

static bool coalesces_better(Op *inner, const Op *outer) {
  return !has_few_trips(inner) && traffic_across(inner, inner) < 0.7 * traffic_across(outer, inner);
}

// Whether the source sizes the outer loop's own lanes, and only the data knows the inner's length.
static bool is_left_sequential(const Scheduler *s, const Op *inner, Band band) {
  return !named_levels(inner) && (named_levels(band.loops[0]) & LEVEL_VECTOR) &&
         has_requested_size(s->region, LEVEL_VECTOR) &&
         !is_host_computable(s->region, op_operand(inner, FOR_UPPER));
}

static bool may_get_lanes(const Scheduler *s, Op *loop, const Op *row) {
  for (; loop != row; loop = op_parent(loop))
    if (is_parallel_loop(loop) && !has_few_trips(loop) && can_take_lanes(s, loop))
      return true;
  return false;
}

// Whether the lanes would spend much of their time in loops that they cannot share.
static bool is_mostly_sequential(const Scheduler *s, const Op *row) {
  double shared = 0, sequential = 0;
  Ops loops = loops_in(row);
  VEC_FOR_EACH (loop, loops)
    if (!loops_in(loop).count)
      *(may_get_lanes(s, loop, row) ? &shared : &sequential) +=
          weight_of(loop) * executions(op_body(loop, 0)->last, row);
  return 2 * sequential > shared;
}

bool wants_inner_lanes(const Scheduler *s, Band band) {
  Op *innermost = band_innermost(band);
  if (routine_calls_in(innermost).count)
    return true;
  if (s->has_short_rows || (s->may_tile && s->is_one_nest && is_contraction(band)))
    return false;
  bool has_privates = false;
  FOR_EACH_OP (op, op_body(innermost, 0))
    has_privates |= is_private_memory(op);
  Ops loops = loops_in(innermost);
  VEC_FOR_EACH (inner, loops) {
    if (!is_parallel_loop(inner) || has_few_trips(inner) || !can_take_lanes(s, inner) ||
        is_left_sequential(s, inner, band))
      continue;
    bool is_worthwhile =
        is_proved(inner)
            ? coalesces_better(inner, innermost) && !has_privates &&
                  !is_mostly_sequential(s, innermost) &&
                  traffic_across(inner, innermost) < 0.7 * traffic_across(innermost, innermost)
            : named_levels(inner) || !has_privates || coalesces_better(inner, innermost);
    if (is_worthwhile)
      return true;
  }
  return false;
}

static bool holds_better_loop(Op *loop) {
  Ops loops = loops_in(loop);
  VEC_FOR_EACH (inner, loops)
    if (is_parallel_loop(inner) && coalesces_better(inner, loop))
      return true;
  return routine_calls_in(loop).count;
}

void schedule_thread_loop(Scheduler *s, Op *loop, unsigned levels, const Op *outer) {
  if (!can_take_lanes(s, loop) || (has_ordered_sum(loop) && levels != LEVEL_VECTOR) ||
      (is_proved(loop) && holds_asserted_loop(loop))) {
    if (has_ordered_sum(loop))
      add_note(&s->notes, loop, "a floating-point sum with no reduction clause keeps its order");
    schedule_threads(s, loop, levels, outer);
    return;
  }
  bool is_ordered = has_ordered_sum(loop);
  Band band = grow_band(s, loop, is_ordered ? 0 : THREAD_LEVELS);
  order_band(s, band);
  Op *innermost = band_innermost(band);
  if (!is_ordered && wants_inner_lanes(s, band) &&
      (levels == THREAD_LEVELS || holds_better_loop(innermost))) {
    share_by(loop, levels & LEVEL_WORKER);
    if (!shared_by(loop))
      op_set_attr(loop, GW_BAND, NULL);
    schedule_threads(s, innermost, LEVEL_VECTOR, innermost);
    return;
  }
  share_by(loop, levels);
  const char *use = is_ordered ? LANES_ORDERED
                    : !outer || coalesces_better(innermost, outer) ||
                            traffic_across(innermost, innermost) <= traffic_across(outer, innermost)
                        ? LANES_COALESCE
                        : LANES_SPARE;
  op_set_attr(loop, GW_LANE_USE, attr_string(use));
  add_note(&s->notes, loop,
           is_ordered ? "its sums keep their order" : "lanes follow its trip count");
  if (s->may_tile)
    apply_tile(s, band, choose_lane_tile(band));
}

void schedule_threads(Scheduler *s, const Op *scope, unsigned levels, const Op *outer) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops)
    schedule_thread_loop(s, loop, levels, outer);
  Ops calls = direct_routine_calls(scope);
  VEC_FOR_EACH (call, calls)
    share_by(call, levels);
}
