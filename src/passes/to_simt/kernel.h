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
#include "passes/schedule/schedule.h"
#include "passes/to_simt/estimate.h"

#include <assert.h>

enum { BLOCK_THREADS = 256, MEMORY_ALIGNMENT = 16 };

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
  int max_threads, max_rows;
  bool rows_fit_warps; // never more lanes than a warp has
  bool aligns_rows, widens_accesses;
  int waves; // the most blocks worth launching, in devices full; 0: no limit

  // Device values. The first line is i32.
  Value *lane, *row, *thread, *lane_count, *row_count, *warp_lane, *warp_size;
  Value *scratch, *slab_stride;
  Share blocks;

  int64_t shared_bytes;
  bool synchronizes, shares_privates, has_team;
  bool has_epilogue; // the whole block has more to do after the region's own code

  // The workspace. Host values: the guessed bytes for each Group, and of those, the block's bytes
  // that follow `shared_bytes` in shared memory and that are in its slab.
  Estimator estimator;
  Value *needs[WHOLE_BLOCK + 1], *shared_workspace, *slab_workspace;
  Value *shared_end; // stands for `shared_bytes` on the device, until that is final
  VEC(Moved) moved;
  // In a routine: the Group that calls it, and how much deeper its host function may guess.
  Value *calling_group, *guess_depth;
} Kernel;

// gw_gpu_lowering.c
// The first steps for a kernel or a routine, which need no shape.
void prepare_body(Kernel *k, const PassOptions *options);

// launch.c
// The largest power of two up to the value, which is first clamped.
Value *power_of_two_within(Builder *b, Value *value, int64_t low, int64_t high);
Value *log2_of(Builder *b, Value *power_of_two);
// Takes a divisor below 1 for 1.
Value *quotient(Builder *b, Value *dividend, Value *divisor);
Value *resident_threads(Kernel *k);
// Sets `entry`, and locates the thread. A kernel begins with the second.
void begin_body(Kernel *k);
void begin_kernel(Kernel *k);
// Says that this many threads, rows or blocks, by `levels`, would each have work.
void want_parallelism(Kernel *k, Value *count, unsigned levels);
// The most scratch memory that a launch should take, on the host.
Value *scratch_budget(Kernel *k);
void launch_kernel(Kernel *k);

// shape.c
// The size of the array that a pointer is into, on the host; NULL or 0 if that is not known.
Value *mapped_bytes(Kernel *k, Value *pointer);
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
