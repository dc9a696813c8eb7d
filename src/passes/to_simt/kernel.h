// A compute region on its way to becoming a SIMT kernel, and the steps that take it there.
//
// Code that lies outside the loops shared by lanes is run by a group of threads: the whole block,
// or one row of it. Every thread of the group computes the same values, its leader alone changes
// memory, and barriers keep the two in order.
#ifndef GANGWAY_PASSES_TO_SIMT_KERNEL_H
#define GANGWAY_PASSES_TO_SIMT_KERNEL_H

#include "dialect/gw/compute.h"
#include "dialect/simt/simt.h"
#include "passes/pass.h"
#include "passes/schedule/outline.h"
#include "passes/schedule/sizes.h"
#include "passes/to_simt/estimate.h"

#include <assert.h>

enum { MEMORY_ALIGNMENT = 16 };

// Named by the thread levels that it has yet to share out.
typedef enum { ONE_THREAD = 0, ONE_ROW = LEVEL_VECTOR, WHOLE_BLOCK = THREAD_LEVELS } Group;

typedef struct {
  Op *alloca;
  Value *address;
} Moved;

typedef struct {
  Op *region;
  bool is_routine;
  Builder host;  // just before the region
  Builder entry; // the start of the body, after what was built there before

  // Host values, all i64. Lanes and rows are powers of two, except in a team's kernel, which has
  // one row. A row that is wider than a warp is its block's only row.
  Value *lanes, *rows, *wanted_blocks, *slab_bytes;
  int max_threads, max_rows, least_lanes;
  bool rows_fit_warps; // never more lanes than a warp has
  bool aligns_rows, widens_accesses;
  bool needs_all_blocks; // a thread takes only one tile of some gang loop
  int waves;             // the most blocks worth launching, in devices full; 0: no limit

  // Device values. The first line is i32.
  Value *lane, *row, *thread, *lane_count, *row_count, *warp_lane, *warp_size;
  Value *scratch, *slab_stride;
  Share blocks;

  int64_t shared_bytes;
  bool synchronizes, shares_privates, has_team;
  bool has_epilogue; // the whole block has more to do after the region's own code

  // Host values: of the bytes that are placed at launch, those that follow `shared_bytes` in shared
  // memory and those in the slab.
  Value *late_shared_bytes, *late_slab_bytes;
  Value *shared_end; // stands for `shared_bytes` on the device, until that is final

  // The workspace. `needs` are the host's guesses of its bytes, for each Group.
  Estimator estimator;
  Value *needs[WHOLE_BLOCK + 1];
  VEC(Moved) moved;
  Map kept_rows; // by GW_KEPT_ROW
  // In a routine: the Group that calls it, and how much deeper its host function may guess.
  Value *calling_group, *guess_depth;
} Kernel;

// gw_gpu_lowering.c
// The first steps for a kernel or a routine, which need no shape.
void prepare_body(Kernel *k, const PassOptions *options);

// launch.c
Value *log2_of(Builder *b, Value *power_of_two);
// Sets `entry`, and locates the thread. A kernel begins with the second.
void begin_body(Kernel *k);
void begin_kernel(Kernel *k);
// Whether the launch will have all the blocks that want_parallelism() asks for.
bool has_unlimited_blocks(Kernel *k);
// Says that this many threads, rows or blocks, by `levels`, would each have work.
void want_parallelism(Kernel *k, Value *count, unsigned levels);
// The most scratch memory that a launch should take, on the host.
Value *scratch_budget(Kernel *k);
void launch_kernel(Kernel *k);

// shape.c
void choose_block_shape(Kernel *k);

// group.c
Group group_of(const Op *op);
// Fills in the device values that say where the thread is.
void locate_thread(Kernel *k);
Value *group_size(Kernel *k, Builder *b, Group group);
// A thread's place among those that share a loop by these levels.
Share thread_share(Kernel *k, Builder *b, unsigned levels);
Value *is_leader(Kernel *k, Builder *b, Group group);
void build_barrier(Kernel *k, Builder *b, Group group);
// What the row's lane `from` has. The row must fit a warp.
Value *read_lane(Kernel *k, Builder *b, Value *value, Value *from);
// These give every thread of the group the leader's value, and all values combined.
Value *broadcast(Kernel *k, Builder *b, Group group, Value *value);
Value *reduce_group(Kernel *k, Builder *b, Group group, ReductionKind kind, Value *value);

// storage.c
Value *reserve_shared(Kernel *k, int64_t bytes);
// Reserves a host-computed size in each block's slab of scratch memory; returns the device offset.
Value *reserve_slab(Kernel *k, Value *bytes);
Value *slab_address(Kernel *k, Builder *b, Value *block, Value *offset);
// The aligned size of `count` of the alloca's elements.
Value *array_bytes(Builder *b, const Op *alloca, Value *count);
// The group whose threads share the variable. Needs predicate_groups().
Group owner_of(const Kernel *k, const Op *alloca);
// Moves the private variables that a group shares, and those too large for a thread's stack.
void place_private_memory(Kernel *k);

// workspace.c
bool needs_workspace(const Kernel *k);
// Places the variables that live there, and completes the calls of parallel routines.
void hand_out_workspace(Kernel *k, Value *top, Value *room);

// needs.c
void add_need(Kernel *k, Group group, Value *bytes);
void add_callee_needs(Kernel *k, Op *call, Group group);
Value *needs_of_block(Kernel *k);
// The most iterations that lanes share in a callee, and in the routine being lowered; 0 if unknown.
Value *callee_lane_trips(Kernel *k, Op *call);
Value *routine_lane_trips(Kernel *k);
// A routine's host function. begin_needs() returns the builder for its guesses.
Op *declare_needs(const Op *routine);
Builder begin_needs(Kernel *k, Op *function, const Op *routine);
void finish_needs(Kernel *k, Value *lane_trips);

// routine.c
void lower_routines(Op *module, const PassOptions *options);
// `k` is NULL for a call outside any region.
void complete_routine_call(Op *call, Kernel *k, Value *top, Value *room);

// predicate.c
// Whether the op's work is shared among gangs or threads, or holds such work.
bool is_spread(const Op *op);
void predicate_groups(Kernel *k);

// distribute.c
void distribute_bands(Kernel *k);

// kept_rows.c
// The most iterations of a LANES_KEPT loop that a lane takes.
int kept_trips(const Op *loop);
// Gives each thread its copies of the rows. Needs place_private_memory().
void declare_kept_rows(Kernel *k);
// Has each lane run its iterations, and returns its parts of the loop's reductions.
Values run_kept_row(Kernel *k, Builder *b, Op *loop);

// team.c
// On a loop over teams, whose team loops are distributed first: is_one_team_a_block() held (unit).
#define RUNS_ONCE "gw.runs_once"
// Chooses the block's shape if the region has a team's loop, and else returns false.
bool choose_team_shape(Kernel *k);
// Whether a team in the op may wait at a barrier or a lock.
bool threads_may_meet(const Op *op);
// Whether each block runs one iteration of the loop over teams, and so needs no loop.
bool is_one_team_a_block(const Op *loop);
// Has each thread run its iteration, and returns its parts of the loop's reductions.
Values run_team(Kernel *k, Builder *b, Op *loop);

// finish.c
// reduce_group() for the whole block, through a function that kernels share.
Value *block_total(Kernel *k, Builder *b, ReductionKind kind, Value *value);
// Takes the region's final accumulations out of its body, and then performs them for all blocks.
Ops detach_final_accumulations(Kernel *k);
void finish_reductions(Kernel *k, Ops accumulations);

#endif
