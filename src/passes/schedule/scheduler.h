// What the files of gw-schedule share.
#ifndef GANGWAY_PASSES_SCHEDULE_SCHEDULER_H
#define GANGWAY_PASSES_SCHEDULE_SCHEDULER_H

#include "passes/pass.h"
#include "passes/schedule/report.h"
#include "passes/schedule/tile.h"

typedef struct {
  Op *region;
  const PassOptions *options;
  bool is_gpu, may_tile;
  // The region is one nest whose result does not depend on how many gangs run it.
  bool is_one_nest;
  bool has_short_rows; // so no inner loop gets lanes
  Ops gang_loops;      // the outermost ones
  Map notes;
} Scheduler;

// scheduler.c
unsigned named_levels(const Op *loop);
bool is_proved(const Op *loop);
unsigned levels_named_inside(const Op *loop);
bool holds_asserted_loop(const Op *loop);
bool is_private_memory(const Op *op);
// Whether the loop may write a variable that belongs to the gang or worker that runs it.
bool writes_outer_private(const Scheduler *s, Op *loop);
bool has_few_trips(const Op *loop);
// `allowed` are the levels that a loop may name and still join.
Band grow_band(Scheduler *s, Op *head, unsigned allowed);
void order_band(Scheduler *s, Band band);
void share_by(Op *loop, unsigned levels);
void apply_tile(Scheduler *s, Band band, Tile tile);

// thread_levels.c
// Whether the lanes should go to loops inside the band and not to the band.
bool wants_inner_lanes(const Scheduler *s, Band band);
void schedule_thread_loop(Scheduler *s, Op *loop, unsigned levels, const Op *outer);
// Gives the thread levels that are left to the loops in `scope`. `outer` is the loop whose
// neighbouring iterations would otherwise be neighbouring threads.
void schedule_threads(Scheduler *s, const Op *scope, unsigned levels, const Op *outer);

// gang_levels.c
void find_gang_loops(Scheduler *s, const Op *scope);
void schedule_gangs(Scheduler *s, const Op *scope, unsigned taken);
// Where threads are numbered, each level is the one that the source names, and a block has one row.
void schedule_teams(Scheduler *s, const Op *scope, bool may_take_gangs);

#endif
