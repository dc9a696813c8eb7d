// What the files of omp-target-lowering share.
//
// A construct is lowered in one of two ways. If nothing in it can tell which team or thread runs an
// iteration, its loop becomes an independent acc.loop, which the schedule maps as it likes. Else
// its teams or threads are *numbered*, and each works out its own share of the loops inside. Teams
// are then the iterations of a gang loop; Threading says what threads are.
#ifndef GANGWAY_PASSES_OMP_LOWERING_H
#define GANGWAY_PASSES_OMP_LOWERING_H

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "gangway/abi/openmp.h"
#include "passes/acc/ranges.h"
#include "passes/acc/rewrite.h"
#include "passes/omp/calls.h"
#include "passes/omp/writes.h"

// A target region is lowered once for each target. A function that is called rather than inlined
// has one body for every device and the host.
typedef enum { ON_GPU, ON_CPU, IN_FUNCTION } Home;

typedef enum {
  THREADS_OF_BLOCK, // a GW_THREADS loop
  THREADS_IN_TURN,  // an ordinary loop, split at its barriers
  THREADS_FORKED,   // calls of a function by __gw_omp_fork()
} Threading;

typedef struct Telling Telling;

// Where some code stands among the teams and threads. The values are i64.
typedef struct {
  Map *facts; // for calls.c
  Home home;
  Threading threading;
  Op *compute;             // NULL in a function
  Value *team, *teams;     // NULL if the teams are not numbered
  Value *thread, *threads; // of the innermost team; NULL if it has one thread or none is numbered
  Value *thread_limit;     // NULL if the source sets none
  Value *chosen_threads;   // where omp_set_num_threads() leaves its value, or 0; NULL if unused
  Value *outer_thread,
      *outer_threads;    // as `thread` and `threads`, of the outermost parallel region
  Value *active_level;   // NULL for 0
  Value *const *callers; // in a function, its caller's place, by GwOmpPart
  int level;             // how many parallel regions of this region or function are around
  Op *team_loop;         // over the threads of the innermost team; NULL if that is not in this code
  int64_t most_threads;  // in that team, unless they are forked
  bool is_in_teams;
  bool has_num_teams;
  bool is_in_lanes;     // a loop around it is shared among threads already
  bool has_free_lanes;  // but the schedule may still give that loop's lanes to one inside
  bool is_in_team_loop; // its threads are numbered, so no loop inside can have others
  bool is_one_loop;     // the innermost numbered construct is nothing but a loop
  Telling *telling;
} Place;

// ---- calls.c

// What code may do, itself or in the functions that it calls.
typedef enum {
  USES_OPENMP = 1 << 0,   // it holds a directive that needs threads, or asks for its place
  NEEDS_REGION = 1 << 1,  // a `simd` loop, or a routine that only a region can answer
  CALLS_UNKNOWN = 1 << 2, // a function of the program's whose body is not here
  TAKES_LOCKS = 1 << 3,
  MAY_WAIT = 1 << 4,   // for another thread, other than at a barrier
  NEEDS_HOST = 1 << 5, // it holds a directive that a device's function cannot
} Behaviour;

// `facts` starts empty, and keeps what is known of the module's functions.
unsigned behaviour_of(Map *facts, const Op *scope);
// The omp op's own, without what it holds.
unsigned behaviour_of_directive(const Op *op);
// Whether the op is a call of a function that may ask for the thread's place.
bool may_ask_place(Map *facts, const Op *op);
bool holds_asking_call(Map *facts, const Op *scope);
// Inlines what holds directives, so that its loops and parallel regions get threads.
void inline_openmp_callees(Op *target, Map *facts);
// The function with a body that the op calls or takes the address of, or NULL.
Op *function_named_by(const Op *op);

// ---- place.c

bool is_place_query(const Op *op);
bool is_thread_number(const Op *op);
void answer_query(Place place, Op *call);
// The name of a routine that `scope` calls and that tells teams, or threads, apart; or NULL.
const char *team_query_in(const Op *scope);
const char *thread_query_in(const Op *scope);
// If `scope` calls omp_set_num_threads(), gives its code a variable for that, before `first`.
void track_chosen_threads(Place *place, const Op *scope, Op *first);
// The value, or a constant for NULL, as an i64.
Value *or_else(Builder *b, Value *value, int64_t fallback);
// Read on the host, before the compute construct.
Value *setting(Place place, GwOmpSetting which);
Value *thread_limit_of(Builder *b, Place place);
// How many threads a parallel region gets without `num_threads`.
Value *default_threads(Builder *b, Place place, bool is_one_loop);

// Code whose place differs from that of the code around it begins before `first`. If it turns out
// to hold a call that may ask, the thread tells its place there, and the outer one after
// `construct`.
void begin_telling(Place *place, Op *first);
void need_telling(Place place);
void end_telling(Place place, Op *construct);

// ---- settings.c

bool asks_for_setting(const Op *call);
// Answers those calls in a target that stands in its compute construct.
void answer_settings(Place place, Op *target);

// ---- teams.c

// Storage that the threads of the place's team share. The place must have a team_loop.
Value *team_variable(Place place, const Type *type, int64_t count);
// Does nothing where the team is sure to have one thread.
void build_team_barrier(Builder *b, Place place);
bool holds(const Op *scope, OpCode code);
// Sets the number of gangs, unless the value is known only on the device.
void ask_for_gangs(Op *compute, Value *count);
void ask_for_lanes(Op *compute, Value *count);
// Whether the CPU must run the threads of a parallel region in `scope` at the same time.
bool needs_real_threads(Place place, Op *scope);
Value *count_threads(Builder *b, Place place, Op *parallel);
void number_teams(Place place, Op *teams, const char *reason);
void number_threads(Place place, Op *parallel, const char *reason);
// Replaces the omp.barrier, which stands in code whose threads run at the same time.
void lower_barrier(Place place, Op *barrier);

// ---- constructs.c

// Lowers the omp ops, and answers the calls of OpenMP's routines, in the op's regions.
void lower_nested(Place place, Op *scope);
// Moves the construct into the body of `holder`, with its private copies around it.
void move_into(Op *construct, Op *holder);
// Lets other threads of a GPU's warp run at each `flush` in `scope`.
void yield_at_flushes(Op *scope);
// Puts the construct's body in its place.
void dissolve_construct(Op *construct);

// ---- critical.c

// Takes and releases the lock that reductions share.
void build_reduction_lock(Builder *b, Place place, bool takes);
// Puts the calls that take and release its lock around the omp.critical.
void guard_critical(Op *critical);
// The host's `critical` constructs take the same locks as those that were lowered.
void share_critical_locks(Op *module);

// ---- exceptions.c

// Makes plain calls of the invokes that pass the test, or of all if that is NULL.
void drop_unwinding(Op *scope, bool (*never_throws)(const Op *invoke));

// ---- functions.c

// Lowers the functions that use OpenMP and that device code calls, here or in another file.
void lower_device_functions(Op *module, Ops regions, Map *facts);

// ---- loops.c

// The leaves of a combined or composite construct, outermost first, and the loop that they share.
typedef struct {
  Ops leaves;
  Op *nest; // NULL if the tags lead to no loop
} Chain;

Chain chain_of(Op *construct);
Op *leaf_of(Chain chain, OpCode code);
OmpBinding binding_of(const Op *wrapper);
bool binds_to(Chain chain, OmpBinding binding);
// Whether the omp.parallel is nothing but a loop that its threads share.
bool is_one_shared_loop(Op *parallel);
void check_wrapper(const Op *op);
// Takes away what is left of the leaves once their loop is lowered.
void dissolve_chain(Chain chain);
// An acc.loop with an i64 index and an empty body that ends in acc.yield.
Op *build_counted_loop(Builder *b, Value *first, Value *end, Value *step, AccClause mode);
// An empty acc.loop with the bounds of the omp.loop_nest.
Op *build_loop_like(Builder *b, const Op *nest, AccClause mode);
// The nest's dimensions, and the product of their counts.
Ranges ranges_of_nest(Builder *b, const Op *nest, Value **trips);
// Counts from 0 in the order of the source.
Value *iteration_number(Builder *b, Ranges ranges, Values indices);

// ---- free_loops.c

// On the copy that separate_single_thread() makes for one thread, which needs no remark (unit).
#define SPARE_VERSION "gw.spare_version"

// Call it before inlining.
void mark_concurrent_loops(Op *target);
// Why the construct cannot become one independent loop, or NULL if it can.
const char *why_not_one_loop(Place place, Op *construct);
// If only the chance of having one thread keeps a team's omp.parallel from being one loop, puts it
// under a test, beside a copy that has one thread. Returns the scf.if, or NULL.
Op *separate_single_thread(Place place, Op *construct);
void lower_as_one_loop(Place place, Op *construct);

// ---- linear.c

// Turns the `linear` clauses of the loops that threads or teams share into code, and gives a
// `simd` loop's index its last value.
void expand_linear_clauses(Op *scope);

// ---- shares.c

// Each numbered team and thread runs its share of the wrapper's loop.
void lower_as_shares(Place place, Op *wrapper);

// ---- sharing.c

typedef struct {
  Value *original, *copy; // the operand and the region's argument
  Op *recipe;             // the omp.private or omp.declare_reduction
  bool is_by_reference;
  Value *allocator;  // NULL unless the program made it
  int64_t alignment; // that an `allocate` clause asks for, or 0
} Shared;
typedef VEC(Shared) SharedList;

SharedList privates_of(const Op *construct);
SharedList reductions_of(const Op *construct);
bool is_firstprivate(Shared variable);
// Makes the copy before `start` and destroys it before `end`.
void privatize(Shared variable, Op *start, Op *end);
// Moves a copy of the region's code before `anchor`, and returns what it yields.
Values inline_copy(const Region *region, Values args, Op *anchor);

// ---- sizes.c

// Replaces by constants the host's values for `num_teams` and its kin, where they are.
void fold_sizes(Op *target);
// Drops the `if` of each leaf of a combined construct that has the same one as its `target`.
void assume_offloaded(Op *target);

// ---- stepped.c

// Makes firstprivate the shared variables that all threads of a region step by their numbers.
void privatize_stepped_variables(Op *target);

// ---- reductions.c

// An inner leaf's reduction of an outer leaf's copy is the same reduction.
SharedList merged_reductions(Chain chain);
// Makes the reduction one of the acc.loop's, whose body must hold all the uses that are to count.
void reduce_over(Shared variable, Op *loop);
// Like privatize(), with a copy that is an ordinary variable and is combined before `end`.
void reduce_by_hand(Place place, Shared variable, Op *start, Op *end);
// Whether code at the place needs that, or may leave its reduction to an acc.loop.
bool is_reduced_by_hand(Place place, Shared variable);
// The reduction of a loop that each of the place's threads runs for itself.
void reduce_share(Place place, Shared variable, OmpBinding sharers, Op *loop);
// REDUCE_NONE if it is not one of the language's own.
ReductionKind kind_of(Shared variable);
// Moves the builder into a loop over the elements, if there are several, and returns the index.
Value *each_element(Builder *b, Value *count);
bool is_scalar_reduction(Shared variable);

// ---- tasks.c

// Lowers the op if it is a task or deals with tasks, and returns whether it is.
bool lower_tasking(Place place, Op *op);
// Makes a construct's tasks work on the variables of their `in_reduction` clauses themselves.
void join_task_reductions(Op *construct);

// ---- ordering.c

// Why the iterations of the loop cannot run in any order, or NULL.
const char *why_ordered(Chain chain);
// Expands `ordered` and `scan` in the loop. Returns the test of whether this thread runs the whole
// loop, or NULL if it is shared as usual.
Value *order_iterations(Place place, Chain chain);

// ---- allocators.c

// What Clang assumes of an array.
enum { USUAL_ALIGNMENT = 16 };

// Storage for the copy that a clause asks for, from before `start` to before `end`.
Value *allocate_copy(Shared variable, const Type *type, Value *count, Op *start, Op *end);
// Fills in what the construct's `allocate` clause says of the variable.
void find_allocation(const Op *construct, Shared *variable);
bool has_special_storage(Shared variable);
// Makes the static variables that `allocate` puts in a team's memory variables of the team.
void give_teams_their_statics(Op *target);
void lower_allocate_directive(Op *op);

// ---- declared_reductions.c

// Whether only the regions of its declaration say what the reduction does.
bool is_declared_reduction(Shared variable);
// Like reduce_by_hand(), for such a one. `sharers` says who else has the same original.
void reduce_as_declared(Place place, Shared variable, OmpBinding sharers, Op *start, Op *end);

// The elements that a reduction's declaration applies to.
typedef struct {
  Shared variable;
  const Type *type;
  Value *original, *count;
  Value *shift; // the bytes from the address that the body uses to the first element
} Elements;

Elements elements_of(Builder *b, Shared variable);
// These take the addresses of first elements, and put their code before `anchor`.
void initialize_elements(Elements elements, Value *copy, Op *anchor);
void combine_elements(Elements elements, Value *into, Value *from, Op *anchor);
void destroy_elements(Elements elements, Value *copy, Op *anchor);
// Makes a copy, which is not initialised, the one that the construct's body uses.
Value *give_copy(Builder *b, Elements elements);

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

// This lowers the data directives that have mappers, and leaves other constructs with none.
void expand_mappers(Op *module, Ops constructs);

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
// As an i32, which may be GW_OMP_DEFAULT_DEVICE.
Value *device_number(Builder *b, const Op *construct);

// ---- target_tasks.c

void defer_constructs(Ops constructs);
// Waits for the tasks that the construct depends on, and takes the clause away.
void wait_for_dependences(Builder *b, Op *construct);
// Puts the acc op on its task's queue if the construct is deferred.
void copy_nowait(Builder *b, const Op *construct, Op *op);

#endif
