#include "passes/schedule/report.h"

#include "analysis/loops.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/schedule.h"

void add_note(Map *notes, const Op *loop, const char *phrase) {
  const char *earlier = map_get(notes, loop);
  map_put(notes, loop, format("%s; %s", earlier ? earlier : "", phrase));
}

static const char *level_names(unsigned levels) {
  static const char *const names[] = {"vector", "worker", "gang", "gang(dim:2)", "gang(dim:3)"};
  Text text = {0};
  for (int i = COUNT_OF(names) - 1; i >= 0; i--)
    if (levels & (1U << i))
      text_format(&text, "%s%s", text.length ? ", " : "", names[i]);
  return text_string(&text);
}

static const char *why_sequential(const Op *loop, const Op *region) {
  const char *reason = op_text_attr(loop, GW_SEQUENTIAL);
  if (reason)
    return reason;
  if (is_serial_region(region))
    return "the region has one thread";
  if (loop->code != OP_SCF_FOR)
    return "its trip count is not known on entry";
  if (holds_shared_loop(loop))
    return "the loops inside it use the threads better";
  return "each thread of the loops around it runs all of it";
}

// Whether the band joins a loop to those of a routine that it calls.
static bool spans_call(Band band) {
  return op_attr(band_innermost(band), GW_FROM_ROUTINE) && !op_attr(band.loops[0], GW_FROM_ROUTINE);
}

static void report_calls(const Op *region, const char *target) {
  Ops calls = routine_calls_in(region);
  VEC_FOR_EACH (call, calls) {
    if (shared_by(call))
      diag_remark(call->loc, "%s: the routine's loops are parallel: %s", target,
                  level_names(shared_by(call)));
    else
      diag_remark(call->loc, "%s: the routine runs in its caller's thread", target);
  }
}

static void report_hints(const Op *region, const char *target) {
  if (op_attr(region, GW_ANY_GANGS))
    diag_remark(region->loc,
                "%s: the number of gangs follows the trip counts, since the program cannot tell it",
                target);
  if (is_for_target(region, "gpu") && !holds_team(region) &&
      (has_requested_size(region, LEVEL_WORKER) || has_requested_size(region, LEVEL_VECTOR)))
    diag_remark(region->loc, "gpu: the numbers of workers and lanes follow the trip counts, since "
                             "the program cannot tell them");
}

void report_schedule(const Op *region, const Map *notes) {
  const char *target = is_for_target(region, "gpu") ? "gpu" : "multicore";
  if (op_attr(region, GW_FALLBACK) || op_attr(region, GW_UNREPORTED))
    return;
  Ops loops = loops_in(region);
  Map heads = {0};
  VEC_FOR_EACH (loop, loops) {
    Band band = band_of(loop);
    for (int i = 1; i < band.depth; i++)
      map_put(&heads, band.loops[i], loop);
    Op *head = map_get(&heads, loop);
    const char *note = map_get(notes, loop);
    note = note ? note : "";
    if (spans_call(band_of(head ? head : loop)))
      diag_remark(loop->loc,
                  "%s: loop is parallel, joined across a call to the loop at line %u: %s%s", target,
                  (head ? head : band_innermost(band))->loc.line,
                  level_names(shared_by(head ? head : loop)), note);
    else if (head)
      diag_remark(loop->loc, "%s: loop is parallel: %s, collapsed with the loop at line %u%s",
                  target, level_names(shared_by(head)), head->loc.line, note);
    else if (shared_by(loop))
      diag_remark(loop->loc, "%s: loop is parallel: %s%s", target, level_names(shared_by(loop)),
                  note);
    else if (*note)
      diag_remark(loop->loc, "%s: loop is sequential:%s", target, note + 1);
    else
      diag_remark(loop->loc, "%s: loop is sequential: %s", target, why_sequential(loop, region));
  }
  report_calls(region, target);
  report_hints(region, target);
}
