// Gives gangs to loops and routine calls, and with them the thread levels where that is right.
#include "passes/schedule/agreement.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/scheduler.h"

static bool may_stage(const Scheduler *s) {
  return s->may_tile && option_bool(s->options, "stage") && s->is_one_nest;
}

static void schedule_device_band(Scheduler *s, Band band, unsigned gangs) {
  share_by(band.loops[0], gangs | THREAD_LEVELS);
  // Several nests in one kernel keep one distribution, so that a thread meets its own elements.
  if (!s->is_one_nest || !s->may_tile)
    return;
  const char *forced = option_text(s->options, "force-tile");
  apply_tile(s, band, *forced ? parse_tile(band, forced) : choose_device_tile(band, may_stage(s)));
}

static bool names_only_gangs(const Op *loop) {
  return named_levels(loop) && !(named_levels(loop) & THREAD_LEVELS);
}

// Programs make a gang loop run in order by asking for one gang.
static bool is_kept_in_order(const Scheduler *s, const Op *loop) {
  return has_one_gang(s->region) && names_only_gangs(loop);
}

static bool keeps_gangs_apart(const Scheduler *s, Op *loop) {
  return is_kept_in_order(s, loop) ||
         (!(named_levels(loop) & THREAD_LEVELS) && writes_outer_private(s, loop));
}

static bool leaves_threads_to_its_body(const Scheduler *s, Op *loop) {
  return keeps_gangs_apart(s, loop) ||
         (!(named_levels(loop) & THREAD_LEVELS) && holds_asserted_loop(loop));
}

// Whether gang loops that another file holds may run in the same kernel.
static bool meets_unseen_loops(const Scheduler *s) {
  Ops calls = routine_calls_in(s->region);
  VEC_FOR_EACH (call, calls)
    if (callee_levels(call) & LEVEL_ANY_GANG)
      return true;
  return is_routine_region(s->region);
}

// Of loops that must agree, those that the source shares alike get threads all or none.
static bool agrees_on_gangs_alone(const Scheduler *s, Op *loop) {
  if (is_static_loop(loop) && meets_unseen_loops(s))
    return true;
  VEC_FOR_EACH (other, s->gang_loops) {
    bool is_alike = other == loop || (is_static_loop(loop) && is_static_loop(other)) ||
                    (names_only_gangs(loop) && names_only_gangs(other));
    if (is_alike && leaves_threads_to_its_body(s, other))
      return true;
  }
  return false;
}

static void schedule_agreeing_loop(Scheduler *s, Op *loop, unsigned gangs) {
  Band band = grow_band(s, loop, 0);
  bool is_narrow = s->is_gpu && agrees_on_gangs_alone(s, loop);
  share_by(loop, s->is_gpu && !is_narrow ? gangs | THREAD_LEVELS : gangs);
  add_note(&s->notes, loop, "each gang keeps its iterations from one loop to the next");
  if (is_narrow)
    schedule_threads(s, band_innermost(band), THREAD_LEVELS, NULL);
}

static void schedule_gang_loop(Scheduler *s, Op *loop, unsigned gangs, unsigned taken) {
  unsigned inner_gangs = s->is_one_nest ? 0 : levels_named_inside(loop) & LEVEL_ANY_GANG;
  if (!inner_gangs && !taken && (meets_unseen_loops(s) || must_agree(loop, s->gang_loops))) {
    schedule_agreeing_loop(s, loop, gangs);
    return;
  }
  bool is_narrow = inner_gangs || keeps_gangs_apart(s, loop);
  Band band = grow_band(s, loop, is_narrow ? 0 : s->is_one_nest ? ~0U : THREAD_LEVELS);
  if (s->is_one_nest)
    order_band(s, band);
  Op *innermost = band_innermost(band);
  share_by(loop, gangs);
  if (inner_gangs) {
    schedule_gangs(s, innermost, taken | gangs);
  } else if (!s->is_gpu) {
    if (!is_narrow && s->may_tile && !is_routine_region(s->region))
      apply_tile(s, band, choose_simd_tile(band));
  } else if (is_narrow) {
    add_note(&s->notes, loop,
             is_kept_in_order(s, loop) ? "there is one gang"
                                       : "it writes a variable that is private to the gang");
    schedule_threads(s, innermost, THREAD_LEVELS, NULL);
  } else if (!wants_inner_lanes(s, band)) {
    schedule_device_band(s, band, gangs);
  } else if (!(named_levels(loop) & THREAD_LEVELS) &&
             (levels_named_inside(innermost) & LEVEL_WORKER)) {
    schedule_threads(s, innermost, THREAD_LEVELS, NULL);
  } else {
    share_by(loop, gangs | LEVEL_WORKER);
    schedule_threads(s, innermost, LEVEL_VECTOR, innermost);
  }
}

// A routine is told of its callers' gangs along one dimension, which its outermost gang loops take.
static unsigned usable_gangs(const Scheduler *s, unsigned wanted, unsigned taken) {
  if (!is_routine_region(s->region))
    return wanted & LEVEL_ANY_GANG & ~taken;
  unsigned own = routine_levels(op_enclosing(s->region, OP_LLVM_FUNC));
  return !taken && (wanted & own & LEVEL_ANY_GANG) ? LEVEL_GANG : 0;
}

static unsigned gang_levels_for(const Scheduler *s, const Op *loop, unsigned taken) {
  if (s->is_one_nest)
    return LEVEL_GANG;
  if (named_levels(loop) || is_proved(loop))
    return usable_gangs(s, named_levels(loop), taken);
  return taken || (levels_named_inside(loop) & LEVEL_ANY_GANG) ? 0 : usable_gangs(s, LEVEL_GANG, 0);
}

static bool passes_gangs_inward(const Op *loop) {
  return !named_levels(loop) && holds_asserted_loop(loop);
}

void find_gang_loops(Scheduler *s, const Op *scope) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops) {
    if (gang_levels_for(s, loop, 0))
      vec_push(&s->gang_loops, loop);
    else if (passes_gangs_inward(loop))
      find_gang_loops(s, loop);
  }
}

void schedule_gangs(Scheduler *s, const Op *scope, unsigned taken) {
  Ops loops = outermost_parallel_loops(scope), calls = direct_routine_calls(scope);
  VEC_FOR_EACH (loop, loops) {
    unsigned gangs = gang_levels_for(s, loop, taken);
    if (gangs)
      schedule_gang_loop(s, loop, gangs, taken);
    else if (passes_gangs_inward(loop))
      schedule_gangs(s, loop, taken);
    else if (s->is_gpu)
      schedule_thread_loop(s, loop, THREAD_LEVELS, NULL);
  }
  VEC_FOR_EACH (call, calls)
    share_by(call, usable_gangs(s, callee_levels(call), taken) | (s->is_gpu ? THREAD_LEVELS : 0));
}

void schedule_teams(Scheduler *s, const Op *scope, bool may_take_gangs) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops) {
    unsigned levels = may_take_gangs ? named_levels(loop) & LEVEL_GANG : 0;
    if (is_threads_loop(loop))
      levels = s->is_gpu ? THREAD_LEVELS : 0;
    else if (s->is_gpu && !holds_team(loop) && (named_levels(loop) & THREAD_LEVELS))
      levels |= THREAD_LEVELS;
    if (levels)
      grow_band(s, loop, 0);
    share_by(loop, levels);
    if (!(levels & THREAD_LEVELS) && !is_threads_loop(loop))
      schedule_teams(s, band_innermost(band_of(loop)), may_take_gangs && !levels);
  }
}
