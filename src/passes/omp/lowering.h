// What the files of omp-target-lowering share.
//
// A construct is lowered in one of two ways. If nothing in it can tell which team or thread runs an
// iteration, its loop becomes an independent acc.loop, which the schedule maps as it likes. Else
// its teams or threads are *numbered*: they are the iterations of an acc.loop, and each works out
// its own share of the loops inside. Either way the result is right on any number of real threads.
#ifndef GANGWAY_PASSES_OMP_LOWERING_H
#define GANGWAY_PASSES_OMP_LOWERING_H

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "passes/acc/rewrite.h"
#include "passes/omp/calls.h"

enum { DEFAULT_TEAMS = 256, DEFAULT_THREADS = 128, MAX_THREADS = 1024 };

// Where in a target region some code stands. The values are i64.
typedef struct {
  Op *compute;
  Value *device;           // the host's value of the `device` clause, or NULL
  Value *team, *teams;     // NULL if the teams are not numbered
  Value *thread, *threads; // of the innermost team; NULL if it has one thread or none is numbered
  Value *thread_limit;     // NULL if the source sets none
  int level;               // how many parallel regions are around
  bool is_in_teams;
  bool is_in_lanes; // a loop around it is shared among threads already
} Place;

// ---- constructs.c

// Lowers the omp ops, and answers the calls of OpenMP's routines, in the op's regions.
void lower_nested(Place place, Op *scope);
// Whether the op calls a routine whose answer depends on the Place.
bool is_place_query(const Op *op);
// Why the code in `scope` needs numbered teams or threads, or NULL.
const char *why_teams_matter(const Op *scope);
const char *why_threads_matter(const Op *scope);
bool holds(const Op *scope, OpCode code);
// Sets the number of gangs, unless the value is known only on the device.
void ask_for_gangs(Op *compute, Value *count);
void ask_for_lanes(Op *compute, Value *count);

// ---- loops.c

// An acc.loop with an i64 index and an empty body that ends in acc.yield.
Op *build_counted_loop(Builder *b, Value *first, Value *end, Value *step, AccClause mode);
// Why the construct cannot become one independent loop, or NULL if it can.
const char *why_not_one_loop(Place place, Op *construct);
void lower_as_one_loop(Place place, Op *construct);
// Each numbered team and thread runs its share of the wrapper's loop.
void lower_as_shares(Place place, Op *wrapper);

// ---- sharing.c

typedef struct {
  Value *original, *copy; // the operand and the region's argument
  Op *recipe;             // the omp.private or omp.declare_reduction
  bool is_by_reference;
} Shared;
typedef VEC(Shared) SharedList;

SharedList privates_of(const Op *construct);
SharedList reductions_of(const Op *construct);
bool is_firstprivate(Shared variable);
// Whether the memory behind the address may change, through uses nested in `scope`.
bool is_written_in(const Value *address, const Op *scope);
// Makes the copy before `start` and destroys it before `end`.
void privatize(Shared variable, Op *start, Op *end);
// Makes the reduction one of the acc.loop's, whose body must hold all the uses that are to count.
void reduce_over(Shared variable, Op *loop);
// Whether reduce_by_hand() takes it.
bool is_scalar_reduction(Shared variable);
// Like privatize(), with a copy that is an ordinary variable.
void reduce_by_hand(Shared variable, Op *start, Op *end);
// Moves a copy of the region's code before `anchor`, and returns what it yields.
Values inline_copy(const Region *region, Values args, Op *anchor);

// ---- phases.c

// The barriers that the loop's threads must meet at; erases any that has nothing to order.
Ops needed_barriers(Op *loop);
// Whether each thread's variables have a fixed size, so that they can be kept over a barrier.
bool can_split(const Op *loop);
// Replaces a loop over at most `capacity` threads by one such loop for each stretch of code between
// its barriers.
void split_at_barriers(Op *loop, Ops barriers, int64_t capacity);

// ---- maps.c

// What a map clause's item covers.
AccData data_of_map(Builder *b, const Op *map);
// The member that is the data of a Fortran descriptor, or NULL if the item is no descriptor.
Op *described_data(const Op *map);
// The items of a construct's map clauses that need data ops, with their members, each once.
Ops mapped_items(const Op *construct);
// The entry op that the item calls for, just before `directive` and among its operands.
Op *add_map_entry(Op *directive, const Op *map, OpCode code);
Op *add_map_exit(Op *directive, const Op *entry, const Op *map);
void lower_target_data_clauses(Op *target, Op *compute, bool has_many_gangs);
void erase_dead_maps(Values operands);

// ---- mappers.c

void expand_mappers(Op *module);

// ---- data_directives.c

void lower_data_directive(Op *op);
void lower_declare_target(Op *module);

// ---- devices.c

// The calls around a construct that make its device the current one.
typedef struct {
  Value *token;
  Value *offloads; // false when it must run on the host
} Selection;
Selection select_device(Builder *b, const Op *construct);
void restore_device(Builder *b, Selection selection);
// The number of the device that the compute construct runs on, computed before it.
Value *device_number(Op *compute, Value *device);
// Decides which `nowait` constructs run asynchronously, and where the host waits for them.
void place_waits(Op *module);
// Waits for the host's tasks that the construct depends on.
void wait_for_dependences(Builder *b, const Op *construct);
// Puts the acc op on the queue of `nowait` constructs if place_waits() said so.
void copy_nowait(Builder *b, const Op *construct, Op *op);

#endif
