// Decides which levels share each parallel loop. The levels that the source names say what is
// independent and whose private variables are whose. Where no program could tell the difference,
// they are not binding: a gang loop with nothing private to the gang also gets workers and lanes,
// and a perfect nest is shared out as one band, in the order that memory prefers.
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "dialect/gw/compute.h"
#include "passes/pass.h"
#include "passes/schedule/agreement.h"
#include "passes/schedule/report.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/strides.h"
#include "passes/schedule/tile.h"

enum { FEW_TRIPS = 8 };

typedef struct {
  Op *region;
  const PassOptions *options;
  bool is_gpu, may_tile;
  // The region is one nest whose result does not depend on how many gangs run it.
  bool is_one_nest;
  Ops gang_loops; // the outermost ones
  Map notes;
} Scheduler;

static unsigned named_levels(const Op *loop) {
  return (unsigned)op_int_attr(loop, GW_LEVELS, 0);
}

static bool is_proved(const Op *loop) {
  return op_attr(loop, GW_PROVED) != NULL;
}

// A collapsed loop repeats the levels of the loop that it is joined to.
static bool is_own_parallel_loop(const Op *loop) {
  return is_parallel_loop(loop) && !op_attr(loop, GW_COLLAPSED);
}

static unsigned levels_named_inside(const Op *loop) {
  Ops loops = loops_in(loop);
  unsigned levels = 0;
  VEC_FOR_EACH (inner, loops)
    if (is_own_parallel_loop(inner))
      levels |= named_levels(inner);
  Ops calls = routine_calls_in(loop);
  VEC_FOR_EACH (call, calls)
    levels |= callee_levels(call);
  return levels;
}

static bool holds_asserted_loop(const Op *loop) {
  Ops loops = loops_in(loop);
  VEC_FOR_EACH (inner, loops)
    if (is_own_parallel_loop(inner) && !is_proved(inner))
      return true;
  return routine_calls_in(loop).count;
}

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

static bool is_private_memory(const Op *op) {
  return op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY;
}

// Whether the loop may write a variable that belongs to the gang or worker that runs it.
static bool writes_outer_private(const Scheduler *s, Op *loop) {
  MemoryAccesses accesses = memory_accesses(loop);
  for (Op *op = loop; op != s->region; op = op_parent(op))
    for (Op *earlier = op->prev; earlier; earlier = earlier->prev) {
      if (!is_private_memory(earlier))
        continue;
      MemoryAccess private = {.op = earlier, .address = op_result(earlier, 0)};
      VEC_FOR_EACH (access, accesses)
        if (access.writes && access.op->code != OP_GW_ACCUMULATE &&
            access.op->code != OP_GW_REDUCTION_MERGE && objects_may_alias(private, access))
          return true;
    }
  return false;
}

// The one parallel loop that a loop holds directly, or NULL.
static Op *only_inner_loop(const Op *loop) {
  Ops inner = outermost_parallel_loops(loop);
  return inner.count == 1 ? inner.items[0] : NULL;
}

static bool has_few_trips(const Op *loop) {
  int64_t trips = 0;
  return match_int(op_operand(loop, FOR_UPPER), &trips) && trips < FEW_TRIPS;
}

// `allowed` are the levels that a loop may name and still join.
static Band grow_band(Scheduler *s, Op *head, unsigned allowed) {
  Band band = band_of(head);
  for (Op *inner = only_inner_loop(head); inner; inner = only_inner_loop(inner)) {
    bool is_asked = op_attr(inner, GW_COLLAPSED) != NULL;
    bool is_wanted = option_bool(s->options, "collapse") && allowed && !has_few_trips(inner) &&
                     !(named_levels(inner) & ~allowed);
    if (!(is_asked || is_wanted) || !band_extend(&band, inner))
      break;
  }
  op_set_attr(head, GW_BAND, attr_int(I32, band.depth));
  return band;
}

static void order_band(Scheduler *s, Band band) {
  Op *innermost = band_innermost(band);
  int best = band.depth - 1;
  double least = 0.8 * traffic_across(innermost, innermost);
  for (int i = band.depth - 2; i >= 0 && option_bool(s->options, "interchange"); i--) {
    double traffic = traffic_across(band.loops[i], innermost);
    if (traffic < least && !has_few_trips(band.loops[i]))
      best = i, least = traffic;
  }
  if (best == band.depth - 1)
    return;
  band_make_innermost(band, best);
  add_note(&s->notes, innermost, "made innermost, since memory is contiguous along it");
}

static void share(Op *loop, unsigned levels) {
  op_set_attr(loop, GW_SHARED_BY, levels ? attr_int(I32, levels) : NULL);
}

static void apply_tile(Scheduler *s, Band band, Tile tile) {
  record_tile(band, tile);
  for (int i = 0; tile.reason && i < band.depth; i++)
    if (tile.unroll[i] > 1)
      add_note(&s->notes, band.loops[i],
               format("%d iterations a thread (%s)", tile.unroll[i], tile.reason));
  if (tile.is_staged)
    add_note(
        &s->notes, band.loops[0],
        format("%s are staged in shared memory", loops_in(band_innermost(band)).count
                                                     ? "the inner loop's loads"
                                                     : "the loads that cross the innermost loop"));
  else if (tile.patch_width)
    add_note(&s->notes, band.loops[0],
             format("blocks take patches %d threads wide", tile.patch_width));
}

static bool can_take_lanes(const Scheduler *s, Op *loop) {
  if (is_proved(loop) && (!option_bool(s->options, "lanes") || has_few_trips(loop)))
    return false;
  if (has_ordered_sum(loop) &&
      (!s->is_one_nest || !can_keep_order(loop) || requested_size(s->region, LEVEL_VECTOR)))
    return false;
  return !(named_levels(loop) & ~LEVEL_VECTOR) || !writes_outer_private(s, loop);
}

static bool coalesces_better(Op *inner, const Op *outer) {
  return !has_few_trips(inner) && traffic_across(inner, inner) < 0.7 * traffic_across(outer, inner);
}

static bool may_stage(const Scheduler *s) {
  return s->may_tile && option_bool(s->options, "stage") && s->is_one_nest &&
         !requested_size(s->region, LEVEL_VECTOR);
}

// Whether the lanes should go to loops inside the band and not to the band.
static bool wants_inner_lanes(const Scheduler *s, Band band) {
  Op *innermost = band_innermost(band);
  if (routine_calls_in(innermost).count)
    return true;
  if (s->may_tile && s->is_one_nest && is_contraction(band))
    return false;
  bool has_privates = false;
  FOR_EACH_OP (op, op_body(innermost, 0))
    has_privates |= is_private_memory(op);
  Ops loops = loops_in(innermost);
  VEC_FOR_EACH (inner, loops) {
    if (!is_parallel_loop(inner) || has_few_trips(inner) || !can_take_lanes(s, inner))
      continue;
    bool is_worthwhile =
        is_proved(inner)
            ? coalesces_better(inner, innermost) && !has_privates &&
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

// Gives the thread levels that are left to the loops in `scope`. `outer` is the loop whose
// neighbouring iterations would otherwise be neighbouring threads.
static void schedule_threads(Scheduler *s, const Op *scope, unsigned levels, const Op *outer);

static void schedule_thread_loop(Scheduler *s, Op *loop, unsigned levels, const Op *outer) {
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
    share(loop, levels & LEVEL_WORKER);
    if (!shared_by(loop))
      op_set_attr(loop, GW_BAND, NULL);
    schedule_threads(s, innermost, LEVEL_VECTOR, innermost);
    return;
  }
  share(loop, levels);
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

static void schedule_threads(Scheduler *s, const Op *scope, unsigned levels, const Op *outer) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops)
    schedule_thread_loop(s, loop, levels, outer);
  Ops calls = direct_routine_calls(scope);
  VEC_FOR_EACH (call, calls)
    share(call, levels);
}

static void schedule_device_band(Scheduler *s, Band band, unsigned gangs) {
  share(band.loops[0], gangs | THREAD_LEVELS);
  // Several nests in one kernel keep one distribution, so that a thread meets its own elements.
  if (!s->is_one_nest || !s->may_tile)
    return;
  const char *forced = option_text(s->options, "force-tile");
  apply_tile(s, band, *forced ? parse_tile(band, forced) : choose_device_tile(band, may_stage(s)));
}

static void schedule_gangs(Scheduler *s, const Op *scope, unsigned taken);

static bool keeps_gangs_apart(const Scheduler *s, Op *loop) {
  return !(named_levels(loop) & THREAD_LEVELS) && writes_outer_private(s, loop);
}

static bool leaves_threads_to_its_body(const Scheduler *s, Op *loop) {
  return keeps_gangs_apart(s, loop) ||
         (!(named_levels(loop) & THREAD_LEVELS) && holds_asserted_loop(loop));
}

static bool names_only_gangs(const Op *loop) {
  return named_levels(loop) && !(named_levels(loop) & THREAD_LEVELS);
}

// Of loops that must agree, those that the source shares alike get threads all or none.
static bool agrees_on_gangs_alone(const Scheduler *s, Op *loop) {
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
  share(loop, s->is_gpu && !is_narrow ? gangs | THREAD_LEVELS : gangs);
  add_note(&s->notes, loop, "each gang keeps its iterations from one loop to the next");
  if (is_narrow)
    schedule_threads(s, band_innermost(band), THREAD_LEVELS, NULL);
}

static void schedule_gang_loop(Scheduler *s, Op *loop, unsigned gangs, unsigned taken) {
  unsigned inner_gangs = s->is_one_nest ? 0 : levels_named_inside(loop) & LEVEL_ANY_GANG;
  if (!inner_gangs && !taken && must_agree(loop, s->gang_loops)) {
    schedule_agreeing_loop(s, loop, gangs);
    return;
  }
  bool is_narrow = inner_gangs || keeps_gangs_apart(s, loop);
  Band band = grow_band(s, loop, is_narrow ? 0 : s->is_one_nest ? ~0U : THREAD_LEVELS);
  if (s->is_one_nest)
    order_band(s, band);
  Op *innermost = band_innermost(band);
  share(loop, gangs);
  if (inner_gangs) {
    schedule_gangs(s, innermost, taken | gangs);
  } else if (!s->is_gpu) {
    if (!is_narrow && s->may_tile && !is_routine_region(s->region))
      apply_tile(s, band, choose_simd_tile(band));
  } else if (is_narrow) {
    add_note(&s->notes, loop, "it writes a variable that is private to the gang");
    schedule_threads(s, innermost, THREAD_LEVELS, NULL);
  } else if (!wants_inner_lanes(s, band)) {
    schedule_device_band(s, band, gangs);
  } else if (!(named_levels(loop) & THREAD_LEVELS) &&
             (levels_named_inside(innermost) & LEVEL_WORKER)) {
    schedule_threads(s, innermost, THREAD_LEVELS, NULL);
  } else {
    share(loop, gangs | LEVEL_WORKER);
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

static void find_gang_loops(Scheduler *s, const Op *scope) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops) {
    if (gang_levels_for(s, loop, 0))
      vec_push(&s->gang_loops, loop);
    else if (passes_gangs_inward(loop))
      find_gang_loops(s, loop);
  }
}

static void schedule_gangs(Scheduler *s, const Op *scope, unsigned taken) {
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
    share(call, usable_gangs(s, callee_levels(call), taken) | (s->is_gpu ? THREAD_LEVELS : 0));
}

// Where threads are numbered, each level is the one that the source names, and a block has one row.
static void schedule_teams(Scheduler *s, const Op *scope, bool may_take_gangs) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops) {
    unsigned levels = may_take_gangs ? named_levels(loop) & LEVEL_GANG : 0;
    if (is_team_loop(loop))
      levels = s->is_gpu ? THREAD_LEVELS : 0;
    else if (s->is_gpu && !holds_team(loop) && (named_levels(loop) & THREAD_LEVELS))
      levels |= THREAD_LEVELS;
    if (levels)
      grow_band(s, loop, 0);
    share(loop, levels);
    if (!(levels & THREAD_LEVELS) && !is_team_loop(loop))
      schedule_teams(s, band_innermost(band_of(loop)), may_take_gangs && !levels);
  }
}

// Whether the op only hands a result of the nest to its reduction variable.
static bool passes_result_on(const Op *op, const Op *nest) {
  Value *value = op_operand(op, 0);
  return value->op == nest && value_has_one_use(value) &&
         is_identity(for_init(nest, value->index), reduction_of(op));
}

static bool is_one_nest(Op *region) {
  Ops loops = outermost_parallel_loops(region);
  if (loops.count != 1 || op_parent(loops.items[0]) != region || is_routine_region(region) ||
      requested_size(region, LEVEL_GANG_2))
    return false;
  Op *nest = loops.items[0];
  Ops calls = routine_calls_in(nest);
  VEC_FOR_EACH (call, calls)
    if (callee_levels(call) & LEVEL_ANY_GANG)
      return false;
  bool is_redundant =
      is_proved(nest) || (named_levels(nest) && !(named_levels(nest) & LEVEL_ANY_GANG));
  if ((is_redundant && requested_size(region, LEVEL_GANG) && !has_origin(region, "acc.kernels")) ||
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
      share(head, shared_by(head) | LEVEL_VECTOR);
    else if (!head && has_ordered_sum(loop))
      add_note(&s->notes, loop, "a floating-point sum with no reduction clause keeps its order");
    else if (!head && !loops_in(loop).count && !map_get(&s->notes, loop))
      share(loop, LEVEL_VECTOR);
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
      find_gang_loops(&s, region);
      schedule_gangs(&s, region, 0);
      if (!s.is_gpu)
        schedule_simd(&s);
    }
    report_schedule(region, &s.notes);
  }
}
