// Loop constructs in which nothing can tell one team or thread from another. Each becomes one
// acc.loop, which is scheduled as OpenACC's are.
#include "passes/omp/lowering.h"

#include "analysis/alias.h"
#include "dialect/scf/build.h"

// On an omp.wsloop: it stands for a `loop` construct (unit).
#define CONCURRENT "gw.concurrent"

// Flang turns `loop bind(parallel)` into a worksharing loop, which the source could not have put
// directly in a `teams` construct.
void mark_concurrent_loops(Op *target) {
  Ops loops = ops_with_code(target, OP_OMP_WSLOOP);
  VEC_FOR_EACH (loop, loops) {
    const Op *parallel = op_enclosing(loop, OP_OMP_PARALLEL),
             *teams = op_enclosing(loop, OP_OMP_TEAMS);
    if (teams && !(parallel && op_is_inside(parallel, teams)))
      op_set_attr(loop, CONCURRENT, attr_unit());
  }
}

static bool is_used_only_in(const Value *value, const Op *scope) {
  FOR_EACH_USE (use, value) {
    bool is_mould =
        use->user->code == OP_OMP_MAP_INFO || (omp_is_op(use->user) && use->user->regions.count &&
                                               !is_written_in(value, op_parent(use->user)));
    if (!op_is_inside(use->user, scope) && !is_mould)
      return false;
  }
  return true;
}

// The variables that a leaf's own code declares.
static Ops allocas_of(const Op *leaf) {
  Ops allocas = {0};
  FOR_EACH_BLOCK (block, op_region(leaf, 0))
    FOR_EACH_OP (op, block)
      if (op->code == OP_LLVM_ALLOCA)
        vec_push(&allocas, op);
  return allocas;
}

static bool has_simple_copy(Shared variable) {
  return !op_body(variable.recipe, 0);
}

// A team's or thread's variable must either start afresh in each iteration, or not change in any.
static bool carries_state(const Op *leaf, const Op *nest) {
  SharedList privates = privates_of(leaf);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable)
            ? is_written_in(variable.copy, leaf) || !has_simple_copy(variable) ||
                  has_special_storage(variable)
            : !is_used_only_in(variable.copy, nest) && is_written_in(variable.copy, nest))
      return true;
  Ops allocas = allocas_of(leaf);
  VEC_FOR_EACH (alloca, allocas)
    if (!is_used_only_in(op_result(alloca, 0), nest) && is_written_in(op_result(alloca, 0), nest))
      return true;
  return false;
}

static bool is_one(const Value *count) {
  return count && is_int(count, 1);
}

// The source may rely on the order of the iterations if one thread is sure to run them all, or if
// it decides so at run time.
static bool may_be_one_thread(Place place, const Op *teams, const Op *parallel) {
  const Value *threads = parallel ? op_value(parallel, FIELD_num_threads) : NULL;
  if (teams && !is_one(op_value(teams, FIELD_num_teams_upper)))
    return false;
  return !parallel || place.chosen_threads || op_value(parallel, FIELD_if_expr) ||
         (threads && !match_int(threads, NULL)) || is_one(threads) ||
         is_one(teams ? op_value(teams, FIELD_thread_limit) : place.thread_limit);
}

// Whether every gang could run the op, which stands before the parallel region, at any time.
static bool is_repeatable(Op *op, const Op *parallel) {
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses) {
    const Value *base = access.address ? pointer_base(access.address) : NULL;
    bool is_own = base && defined_by(base, OP_LLVM_ALLOCA);
    if (!base || (!is_own && (base->op || access.writes)) || is_written_in(base, parallel))
      return false;
  }
  return op->code != OP_LLVM_ALLOCA || !is_written_in(op_result(op, 0), parallel);
}

// The loop of a `target parallel for` can have all the gangs, since nothing tells them from
// threads.
static bool is_whole_kernel(const Op *construct) {
  const Op *target = op_parent(construct);
  if (target->code != OP_OMP_TARGET || construct->code != OP_OMP_PARALLEL ||
      op_body(target, 0)->next)
    return false;
  // Each gang would have its own copy of such an array.
  SharedList privates = privates_of(target);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && is_written_in(variable.copy, construct) &&
        (defined_by(variable.original, OP_OMP_MAP_INFO) || !has_simple_copy(variable)))
      return false;
  for (Op *op = construct->next; op->next; op = op->next)
    if (memory_accesses(op).count)
      return false;
  for (Op *op = construct->prev; op; op = op->prev)
    if (op->regions.count || !is_repeatable(op, construct))
      return false;
  return true;
}

static const char *why_shape_matters(Place place, Chain chain) {
  const Op *teams = leaf_of(chain, OP_OMP_TEAMS), *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  bool by_teams = binds_to(chain, OMP_BIND_TEAMS), by_threads = binds_to(chain, OMP_BIND_PARALLEL);
  VEC_FOR_EACH (leaf, chain.leaves)
    if (!omp_is_wrapper(leaf) && leaf != teams && leaf != parallel)
      return "it is more than one loop";
  if ((teams && !by_teams) || (parallel && !by_threads))
    return "each of them runs the whole loop";
  if ((by_teams && !teams && place.is_in_teams) || (by_threads && !parallel && place.threads))
    return "the construct around it has them";
  if (parallel && place.home == IN_FUNCTION)
    return "it is in a function";
  if (parallel && place.level)
    return NULL;
  if (parallel && !teams && place.threading == THREADS_FORKED && !is_whole_kernel(parallel))
    return "no teams have the processors";
  return (teams || parallel) && may_be_one_thread(place, teams, parallel)
             ? "it may have a single thread"
             : NULL;
}

static bool has_long_chunks(const Op *wrapper, const char *group) {
  const Value *chunk = wrapper ? op_value(wrapper, group) : NULL;
  return chunk && !is_int(chunk, 1);
}

// One thread runs a chunk in order. Which chunks it gets is certain only if the source says how
// many threads and teams there are.
static bool schedule_matters(Place place, Chain chain) {
  const Op *teams = leaf_of(chain, OP_OMP_TEAMS), *parallel = leaf_of(chain, OP_OMP_PARALLEL),
           *distribute = leaf_of(chain, OP_OMP_DISTRIBUTE), *loop = leaf_of(chain, OP_OMP_WSLOOP);
  bool knows_teams = !teams || op_value(teams, FIELD_num_teams_upper);
  if (!parallel)
    return teams && distribute && op_attr(distribute, FIELD_dist_schedule_static) &&
           (knows_teams || has_long_chunks(distribute, FIELD_dist_schedule_chunk_size));
  int64_t kind =
      loop ? enum_value(&omp_schedules, op_attr(loop, FIELD_schedule_kind), OMP_SCHEDULE_AUTO)
           : OMP_SCHEDULE_AUTO;
  if (kind == OMP_SCHEDULE_AUTO || kind == OMP_SCHEDULE_GUIDED)
    return false;
  bool knows_threads = op_value(parallel, FIELD_num_threads) || (!teams && place.home == ON_CPU);
  return has_long_chunks(loop, FIELD_schedule_chunk) ||
         (kind != OMP_SCHEDULE_DYNAMIC && knows_teams && knows_threads) ||
         behaviour_of(place.facts, loop) & MAY_WAIT;
}

// Where the source leaves the number of teams open, a GPU can give each iteration a thread of its
// own, and tell the callee so.
static bool can_tell_iterations(Place place, const Op *teams) {
  return place.home == ON_GPU && teams && !op_value(teams, FIELD_num_teams_upper) &&
         !op_value(teams, FIELD_if_expr);
}

static const char *why_place_matters(Place place, Chain chain) {
  Op *construct = chain.leaves.items[0], *teams = leaf_of(chain, OP_OMP_TEAMS),
     *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  const char *query = teams ? team_query_in(construct) : NULL;
  if (!query && (!teams || parallel))
    query = thread_query_in(construct);
  if (query)
    return format("it calls %s", query);
  unsigned behaviour = behaviour_of(place.facts, construct);
  if (behaviour & TAKES_LOCKS)
    return "it holds 'critical' or takes a lock";
  if (behaviour & MAY_WAIT && parallel && !teams && !place.level)
    return "its threads may wait for one another";
  if ((teams || parallel) && !can_tell_iterations(place, teams) &&
      holds_asking_call(place.facts, construct))
    return "it calls a function that may ask for its team or thread";
  const Op *loop = leaf_of(chain, OP_OMP_WSLOOP);
  if (parallel && loop && op_attr(loop, FIELD_private_needs_barrier))
    return "its last iteration sets a variable that the others start from";
  if (teams && !parallel && needs_real_threads(place, teams))
    return "their threads must run at the same time";
  return schedule_matters(place, chain) ? "the program may rely on its schedule" : NULL;
}

static bool has_declared_reduction(const Op *leaf) {
  SharedList reductions = reductions_of(leaf);
  VEC_FOR_EACH (variable, reductions)
    if (is_declared_reduction(variable))
      return true;
  return false;
}

const char *why_not_one_loop(Place place, Op *construct) {
  Chain chain = chain_of(construct);
  const char *reason = chain.nest ? why_shape_matters(place, chain) : "it is more than one loop";
  if (chain.nest && why_ordered(chain))
    return why_ordered(chain);
  if (!reason)
    reason = why_place_matters(place, chain);
  VEC_FOR_EACH (leaf, chain.leaves)
    if (!reason && carries_state(leaf, chain.nest))
      reason = "a private variable lives from one iteration to the next";
    else if (!reason && has_declared_reduction(leaf))
      reason = "it has a reduction that the program declares";
  return reason;
}

Op *separate_single_thread(Place place, Op *construct) {
  if (construct->code != OP_OMP_PARALLEL || !place.is_in_teams || place.is_in_lanes)
    return NULL;
  Value *threads = op_value(construct, FIELD_num_threads),
        *condition = op_value(construct, FIELD_if_expr);
  if (!condition && (!threads || match_int(threads, NULL)))
    return NULL;
  Builder b = builder_before(construct);
  Op *several = build_clone(&b, construct, &(Map){0});
  op_set_group(several, FIELD_if_expr, NO_VALUES);
  if (threads && !match_int(threads, NULL))
    op_set_group(several, FIELD_num_threads, NO_VALUES);
  if (why_not_one_loop(place, several) || schedule_matters(place, chain_of(construct))) {
    op_erase(several);
    return NULL;
  }
  Value *is_several = llvm_icmp(&b, SGT, or_else(&b, threads, 2), llvm_i64(&b, 1));
  op_set_group(construct, FIELD_num_threads, VALUES(llvm_i32(&b, 1)));
  Op *branch = scf_if(&b, condition ? llvm_and(&b, condition, is_several) : is_several, NO_TYPES);
  op_move_before(several, op_body(branch, 0)->last);
  op_move_before(construct, op_body(branch, 1)->last);
  op_set_group(construct, FIELD_if_expr, NO_VALUES);
  op_set_attr(construct, SPARE_VERSION, attr_unit());
  return branch;
}

static void place_privates(const Op *leaf, Op *loop) {
  SharedList privates = privates_of(leaf);
  Block *body = op_body(leaf, 0), *iteration = op_body(loop, 0);
  VEC_FOR_EACH (variable, privates) {
    const Op *section = defined_by(variable.original, OP_OMP_MAP_INFO);
    if (is_firstprivate(variable))
      value_replace(variable.copy, section ? op_value(section, FIELD_var_ptr) : variable.original);
    else if (omp_is_wrapper(leaf) || is_used_only_in(variable.copy, loop))
      privatize(variable, iteration->first, iteration->last);
    else
      privatize(variable, body->first, region_exits(op_region(leaf, 0)).items[0]);
  }
  Ops allocas = allocas_of(leaf);
  VEC_FOR_EACH (alloca, allocas)
    if (is_used_only_in(op_result(alloca, 0), loop) && is_written_in(op_result(alloca, 0), loop))
      op_move_before(alloca, iteration->first);
}

static bool holds_lane_loops(const Op *nest) {
  return holds(nest, OP_OMP_PARALLEL) || holds(nest, OP_OMP_SIMD) || holds(nest, OP_OMP_LOOP) ||
         holds(nest, OP_OMP_WSLOOP);
}

// The CPU's gangs are all the threads that it has.
static Value *wanted_gangs(Place place, const Op *teams, const Op *parallel) {
  Value *threads = parallel ? op_value(parallel, FIELD_num_threads) : NULL;
  if (place.home == ON_CPU && parallel)
    return teams ? NULL : threads ? threads : place.thread_limit;
  return teams ? op_value(teams, FIELD_num_teams_upper) : NULL;
}

// Returns the place of the loop's body. A loop with no levels may take all that are free.
static Place choose_levels(Place place, Chain chain, Op *loop) {
  const Op *first = chain.leaves.items[0], *teams = leaf_of(chain, OP_OMP_TEAMS),
           *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  bool is_only_teams = teams && !parallel && !leaf_of(chain, OP_OMP_SIMD);
  Value *threads = parallel && !place.level ? op_value(parallel, FIELD_num_threads) : NULL;
  if (teams && op_value(teams, FIELD_thread_limit))
    place.thread_limit = op_value(teams, FIELD_thread_limit);
  if (teams || is_whole_kernel(first))
    ask_for_gangs(place.compute, wanted_gangs(place, teams, parallel));
  else if (!place.is_in_lanes)
    acc_add_clause(loop, ACC_CLAUSE_VECTOR, ACC_DEVICE_NONE, NO_VALUES);
  if (is_only_teams && holds_lane_loops(chain.nest))
    acc_add_clause(loop, ACC_CLAUSE_GANG, ACC_DEVICE_NONE, NO_VALUES);
  if (place.home == ON_GPU && (threads || place.thread_limit))
    ask_for_lanes(place.compute, threads ? threads : place.thread_limit);
  if (place.home == ON_CPU && (teams || parallel) && !place.level)
    place.threading = THREADS_IN_TURN;
  if (parallel)
    place.thread = place.threads = NULL;
  place.team_loop = parallel ? NULL : place.team_loop;
  place.is_in_teams |= teams != NULL;
  place.has_num_teams |= teams && op_value(teams, FIELD_num_teams_upper);
  place.is_in_lanes |= !is_only_teams;
  place.has_free_lanes =
      op_attr(first, OMP_COLLAPSED) ? place.has_free_lanes : teams || is_whole_kernel(first);
  place.level += parallel != NULL;
  return place;
}

// A linear variable of a `simd` loop is right as it is, once the loop is left to dependence
// analysis. Threads need the iterations to be independent, whatever `simd` adds.
static bool needs_analysis(Chain chain) {
  const Op *simd = leaf_of(chain, OP_OMP_SIMD);
  return simd && !leaf_of(chain, OP_OMP_PARALLEL) &&
         (op_value(simd, FIELD_linear_vars) || op_attr(simd, FIELD_safelen) ||
          op_value(simd, FIELD_if_expr));
}

static AccClause mode_of(Place place, Chain chain) {
  const Op *first = chain.leaves.items[0];
  // A nested team has one thread, on which a program may rely.
  if (first->code == OP_OMP_PARALLEL && place.level)
    return place.is_in_team_loop ? ACC_CLAUSE_SEQ : ACC_CLAUSE_AUTO;
  if (place.is_in_lanes)
    return op_attr(first, OMP_COLLAPSED) && place.has_free_lanes ? ACC_CLAUSE_INDEPENDENT
                                                                 : ACC_CLAUSE_SEQ;
  // simd alone allows dependences that run forwards in the source, and a loop that starts no
  // threads of its own may write what its function takes to be one thread's.
  bool has_one_thread =
      omp_is_wrapper(first) && first->code != OP_OMP_LOOP && !op_attr(first, CONCURRENT);
  return has_one_thread || needs_analysis(chain) ? ACC_CLAUSE_AUTO : ACC_CLAUSE_INDEPENDENT;
}

// Gives each iteration a thread of its own, in as many teams as that takes.
static Place place_of_iteration(Place place, Chain chain, Op *loop) {
  Builder outside = builder_before(loop), b = builder_at_start(op_body(loop, 0), loop->loc);
  Op *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  Value *trips = NULL, *threads = llvm_i64(&outside, 1);
  Ranges ranges = ranges_of_nest(&outside, chain.nest, &trips);
  Value *number = iteration_number(&b, ranges, op_body(loop, 0)->args);
  if (parallel) {
    Place around = place;
    around.level = 0;
    around.is_in_lanes = false;
    place.threads = threads = count_threads(&outside, around, parallel);
    place.thread = llvm_binary(&b, OP_LLVM_UREM, number, threads);
    place.active_level =
        llvm_resize_unsigned(&b, llvm_icmp(&b, SGT, threads, llvm_i64(&b, 1)), I64);
  }
  place.teams = llvm_ceil_div(&outside, trips, threads);
  place.team = llvm_binary(&b, OP_LLVM_UDIV, number, threads);
  return place;
}

// On a GPU the iterations may run in threads that have told nothing yet.
static void lower_body(Place place, Chain chain, Op *loop, Op *first) {
  if (place.home != ON_GPU || !holds_asking_call(place.facts, loop)) {
    lower_nested(place, loop);
    return;
  }
  place.has_free_lanes = false;
  if (leaf_of(chain, OP_OMP_TEAMS))
    place = place_of_iteration(place, chain, loop);
  begin_telling(&place, first);
  lower_nested(place, loop);
  end_telling(place, loop);
}

void lower_as_one_loop(Place place, Op *construct) {
  Chain chain = chain_of(construct);
  VEC_FOR_EACH (leaf, chain.leaves)
    check_wrapper(leaf);
  Builder b = builder_before(chain.nest);
  b.loc = construct->loc;
  Op *loop = build_loop_like(&b, chain.nest, mode_of(place, chain));
  Place inner = choose_levels(place, chain, loop);
  inline_region(op_region(chain.nest, 0), op_body(loop, 0)->args, op_body(loop, 0)->last);
  for (int i = chain.leaves.count - 1; i >= 0; i--)
    place_privates(chain.leaves.items[i], loop);
  SharedList reductions = merged_reductions(chain);
  VEC_FOR_EACH (variable, reductions)
    reduce_over(variable, loop);
  lower_body(inner, chain, loop, op_body(loop, 0)->first);
  dissolve_chain(chain);
}
