// What gw-schedule decides, as attributes that the gpu and cpu lowerings read. A band is a perfect,
// rectangular nest of parallel loops that is shared out as one. Its attributes are on the outermost
// loop, and its innermost loop varies fastest.
#ifndef GANGWAY_PASSES_SCHEDULE_SCHEDULE_H
#define GANGWAY_PASSES_SCHEDULE_SCHEDULE_H

#include "analysis/affine.h"
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

// The levels that share the band, or that make a call of a parallel routine together (i32, a set of
// Level). On a GPU a gang is a block, a worker is a row of it and a vector is the row's lanes.
#define GW_SHARED_BY "gw.shared_by"
// How many loops the band has (i32).
#define GW_BAND "gw.band"
// For each loop, how many iterations a thread runs interleaved (i32 array).
#define GW_UNROLL "gw.unroll"
// A block covers a patch of the two innermost loops, this many threads wide (i32).
#define GW_PATCH_WIDTH "gw.patch_width"
// The block fetches into shared memory the loads of the band's inner loop, or if there is none,
// those that cross its innermost loop (unit).
#define GW_STAGED "gw.staged"
// On a band shared by lanes alone: why, which decides how many it gets (string).
#define GW_LANE_USE "gw.lane_use"
#define LANES_COALESCE "coalesce" // neighbouring iterations touch neighbouring memory
#define LANES_SPARE "spare"       // only if the loops around it leave the device idle
#define LANES_ORDERED "ordered"   // as coalesce, but sums keep the source's order
#define LANES_KEPT "kept"         // one tile covers the loop, and its data stays in registers
// On a load or store in such a loop: which of the thread's copies of a row it uses (i32).
#define GW_KEPT_ROW "gw.kept_row"
// On such a load: it fills the copy. On such a store: memory needs the value too (unit).
#define GW_REACHES_MEMORY "gw.reaches_memory"
// On a loop that one thread runs: the host has found it to be short (unit).
#define GW_SHORT "gw.short"
// On a compute region: its rows have this many lanes, whatever the trip counts are (i32).
#define GW_ROW_LANES "gw.row_lanes"

// On a compute region: it stands in for another, whose loops -Minfo reports (unit).
#define GW_UNREPORTED "gw.unreported"

// On a compute region: no program can tell how many gangs run it, so num_gangs is not binding
// (unit).
#define GW_ANY_GANGS "gw.any_gangs"

// After lowering: the loop in which one thread runs its part of a gang loop (unit).
#define GW_THREAD_LOOP "gw.thread_loop"
// On gw.accumulate and llvm.alloca: no other thread touches the memory (unit).
#define GW_EXCLUSIVE "gw.exclusive"

// Values for a loop's annotation, which LLVM reads.
#define NO_UNROLLING "#llvm.loop_annotation<unroll = <disable = true>, mustProgress = true>"
#define UNROLLING_BY_16 "#llvm.loop_annotation<unroll = <count = 16 : i32>>"
#define FULL_UNROLLING "#llvm.loop_annotation<unroll = <full = true>, mustProgress = true>"

enum { THREAD_LEVELS = LEVEL_WORKER | LEVEL_VECTOR };
enum { MAX_BAND_DEPTH = 8, ORDERED_LANES = 4, MAX_KEPT_LANES = 512 };

typedef struct {
  Op *loops[MAX_BAND_DEPTH];
  int depth;
} Band;

// The band that gw-schedule made of this loop; the loop alone if it made none.
Band band_of(Op *head);
static inline Op *band_innermost(Band band) {
  return band.loops[band.depth - 1];
}
// Makes the band's innermost body nothing but its one parallel loop, and adds that. Changes nothing
// if that would not be right.
bool band_extend(Band *band, Op *inner);
// Whether the inner loop only continues the outer loop's reductions.
bool continues_reductions(const Op *outer, const Op *inner);
// Moves one loop of the band to the innermost place.
void band_make_innermost(Band band, int index);
// Copies the innermost body for one iteration, and returns what it yields.
Values band_clone_body(Builder *b, Band band, Values indices, Values carried);

static inline unsigned shared_by(const Op *op) {
  return (unsigned)op_int_attr(op, GW_SHARED_BY, 0);
}
static inline bool has_lane_use(const Op *loop, const char *use) {
  return equals(op_text_attr(loop, GW_LANE_USE), use);
}
// The loops and routine calls that a row's lanes share.
Ops lane_sharers(const Op *region);
bool holds_shared_loop(const Op *op);
bool has_private_memory(const Op *op);
bool is_parallel_loop(const Op *op);
// Whether a directive, and no proof, makes it one.
bool is_asserted_loop(const Op *op);
// Whether the op has a GW_THREADS loop inside.
bool holds_team(const Op *op);
// Whether num_gangs is the very count of this gang loop.
bool has_gang_for_each_iteration(const Op *loop);
// The parallel loops in `op` that have no other between them and `op`.
Ops outermost_parallel_loops(const Op *op);
// Without a reduction clause, a floating-point sum must keep its order.
bool has_ordered_sum(const Op *loop);
ReductionKind loop_reduction(const Op *loop, int index);
Values loop_identities(Builder *b, const Op *loop);
MemoryAccesses accesses_in_body(const Op *region);
// Whether one list may write what the other touches.
bool may_conflict(MemoryAccesses first, MemoryAccesses second);

// Whether all its atoms come from outside the loop.
bool is_fixed_in(Polynomial p, const Op *loop);
// Whether the access is at `base + rest + step * index`, with only the loop's index changing in it.
typedef struct {
  Value *base;
  Polynomial step, rest;
} Walk;
bool match_walk(const Op *access, const Op *loop, Walk *walk);
// Repeats the ops in `scope` that lead to the value, but for those whose results `mapping` has.
Value *recompute(Builder *b, Value *value, const Op *scope, Map *mapping);
// The op's operands, and the outer values that its regions use.
Values inputs_of(const Op *op);
bool has_input_in(const Op *op, const Map *set);

// The size that a clause gives a level, as a host i64; NULL if none does.
Value *requested_size(Op *region, Level level);
bool has_requested_size(const Op *region, Level level);
// Whether the region is one nest, whose result does not depend on how many gangs run it.
bool is_one_nest(Op *region);
// Whether num_gangs is the constant 1.
bool has_one_gang(const Op *region);
bool is_serial_region(const Op *region);
// Whether the region is a routine's body, and runs in its caller's thread.
bool is_routine_region(const Op *region);

#endif
