#include "passes/schedule/scheduler.h"

#include "analysis/loops.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/strides.h"

enum { FEW_TRIPS = 8 };

unsigned named_levels(const Op *loop) {
  return (unsigned)op_int_attr(loop, GW_LEVELS, 0);
}

bool is_proved(const Op *loop) {
  return op_attr(loop, GW_PROVED) != NULL;
}

// A collapsed loop repeats the levels of the loop that it is joined to.
static bool is_own_parallel_loop(const Op *loop) {
  return is_parallel_loop(loop) && !op_attr(loop, GW_COLLAPSED);
}

unsigned levels_named_inside(const Op *loop) {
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

bool holds_asserted_loop(const Op *loop) {
  Ops loops = loops_in(loop);
  VEC_FOR_EACH (inner, loops)
    if (is_own_parallel_loop(inner) && !is_proved(inner))
      return true;
  return routine_calls_in(loop).count;
}

bool is_private_memory(const Op *op) {
  return op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY;
}

bool writes_outer_private(const Scheduler *s, Op *loop) {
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

bool has_few_trips(const Op *loop) {
  int64_t trips = 0;
  return match_int(op_operand(loop, FOR_UPPER), &trips) && trips < FEW_TRIPS;
}

Band grow_band(Scheduler *s, Op *head, unsigned allowed) {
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

void order_band(Scheduler *s, Band band) {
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

void share_by(Op *loop, unsigned levels) {
  op_set_attr(loop, GW_SHARED_BY, levels ? attr_int(I32, levels) : NULL);
}

void apply_tile(Scheduler *s, Band band, Tile tile) {
  record_tile(band, tile);
  for (int i = 0; tile.reason && i < band.depth; i++)
    if (tile.unroll[i] > 1)
      add_note(&s->notes, band.loops[i],
               format("%d iterations a thread (%s)", tile.unroll[i], tile.reason));
  if (tile.is_staged)
    add_note(&s->notes, band.loops[0],
             format("%s are staged in shared memory",
                    loops_in(band_innermost(band)).count
                        ? "the inner loop's loads"
                        : "the accesses that cross the innermost loop"));
  else if (tile.patch_width)
    add_note(&s->notes, band.loops[0],
             format("blocks take patches %d threads wide", tile.patch_width));
}
