// `teams` and `parallel` constructs whose teams and threads are numbered.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"
#include "dialect/simt/simt.h"
#include "passes/to_threads/fork.h"
#include "passes/to_threads/phases.h"

bool holds(const Op *scope, OpCode code) {
  return ops_with_code(scope, code).count > 0;
}

Value *team_variable(Place place, const Type *type, int64_t count) {
  Builder b = builder_before(place.team_loop);
  Value *variable = llvm_alloca(&b, llvm_array_type(type, count), NULL);
  op_set_attr(variable->op, GW_NAME, attr_string("team"));
  op_set_attr(variable->op, FIELD_alignment, attr_int(I64, USUAL_ALIGNMENT));
  return variable;
}

void build_team_barrier(Builder *b, Place place) {
  if (place.threads)
    build(b, OP_OMP_BARRIER, NO_VALUES, NO_TYPES);
}

// ---- The launch

// The value as the host knows it, or NULL.
static Value *on_host(Op *compute, Value *value) {
  int64_t constant;
  Builder b = builder_before(compute);
  if (value && match_int(value, &constant))
    return llvm_i64(&b, constant);
  return value && !value_is_inside(value, compute) ? value : NULL;
}

void ask_for_gangs(Op *compute, Value *count) {
  if (count && value_is_inside(count, compute))
    count = on_host(compute, count);
  acc_set_entries(compute, ACC_CLAUSE_NUM_GANGS, (AccEntries){0});
  if (count)
    acc_add_clause(compute, ACC_CLAUSE_NUM_GANGS, ACC_DEVICE_NONE, VALUES(count));
}

static int64_t lanes_asked_for(const Op *compute) {
  int64_t lanes = 0;
  const Value *asked = acc_clause_value(compute, ACC_CLAUSE_VECTOR_LENGTH, ACC_DEVICE_NONE);
  return asked && match_int(asked, &lanes) ? lanes : 0;
}

static void make_room_for(Op *compute, int64_t lanes) {
  if (lanes <= lanes_asked_for(compute))
    return;
  Builder b = builder_before(compute);
  acc_set_entries(compute, ACC_CLAUSE_VECTOR_LENGTH, (AccEntries){0});
  acc_add_clause(compute, ACC_CLAUSE_VECTOR_LENGTH, ACC_DEVICE_NONE, VALUES(llvm_i64(&b, lanes)));
}

// A size is worth fixing only when it is known and fills warps.
void ask_for_lanes(Op *compute, Value *count) {
  int64_t lanes;
  if (match_int(count, &lanes) && lanes <= MAX_BLOCK_THREADS && lanes % MIN_WARP_SIZE == 0 &&
      !lanes_asked_for(compute))
    make_room_for(compute, lanes);
}

static Op *loop_over(Builder *b, Value *count, bool is_concurrent, AccClause level) {
  Op *loop = build_counted_loop(b, llvm_i64(b, 0), count, llvm_i64(b, 1),
                                is_concurrent ? ACC_CLAUSE_INDEPENDENT : ACC_CLAUSE_SEQ);
  if (is_concurrent)
    acc_add_clause(loop, level, ACC_DEVICE_NONE, NO_VALUES);
  return loop;
}

static void report(Place place, const Op *construct, const char *what, const char *reason) {
  if (place.home != IN_FUNCTION && !op_attr(construct, SPARE_VERSION))
    diag_remark(construct->loc, "%s: %s: %s", place.home == ON_GPU ? "gpu" : "cpu", what, reason);
}

// Lowers what the construct holds as the body of the loop, for code that stands at `place`.
static void fill_loop(Place place, Op *construct, Op *loop) {
  begin_telling(&place, op_body(loop, 0)->last);
  move_into(construct, loop);
  SharedList reductions = reductions_of(construct);
  VEC_FOR_EACH (variable, reductions)
    if (is_declared_reduction(variable))
      reduce_as_declared(place, variable,
                         construct->code == OP_OMP_TEAMS ? OMP_BIND_TEAMS : OMP_BIND_PARALLEL,
                         construct, construct->next);
  lower_nested(place, construct);
  end_telling(place, loop);
}

// The block's threads are combined as their loop ends.
static void reduce_all(Place place, Op *construct, Op *loop) {
  SharedList reductions = reductions_of(construct);
  VEC_FOR_EACH (variable, reductions) {
    if (is_declared_reduction(variable))
      continue;
    if (!op_attr(loop, GW_THREADS) && is_reduced_by_hand(place, variable))
      reduce_by_hand(place, variable, construct, construct->next);
    else
      reduce_over(variable, loop);
  }
}

// ---- What the CPU does for threads

static bool holds_variable_storage(const Op *scope) {
  Ops ops = ops_preorder(scope);
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_OMP_MAP_INFO ||
        (op->code == OP_LLVM_ALLOCA && !match_int(op_operand(op, 0), NULL)))
      return true;
  return false;
}

static bool has_variable_copies(const Op *construct) {
  if (!omp_is_op(construct))
    return false;
  SharedList privates = privates_of(construct), reductions = reductions_of(construct);
  VEC_FOR_EACH (variable, reductions)
    if (!is_scalar_reduction(variable))
      return true;
  VEC_FOR_EACH (variable, privates)
    if (defined_by(variable.original, OP_OMP_MAP_INFO) || holds_variable_storage(variable.recipe))
      return true;
  return false;
}

static bool may_end_in_barrier(const Op *op) {
  return op->code == OP_OMP_BARRIER || op->code == OP_OMP_WSLOOP || op->code == OP_OMP_LOOP ||
         op->code == OP_OMP_SINGLE || op->code == OP_OMP_SECTIONS || op->code == OP_OMP_SCOPE;
}

static bool broadcasts(const Op *op) {
  return op->code == OP_OMP_SINGLE && op_value(op, FIELD_copyprivate_vars);
}

// Threads that take turns keep their variables over a barrier in arrays of a fixed size.
static bool can_take_turns_at_barriers(const Op *parallel) {
  if (!ops_where(parallel, may_end_in_barrier).count)
    return true;
  return !holds_variable_storage(parallel) && !has_variable_copies(parallel) &&
         !ops_where(parallel, has_variable_copies).count;
}

static bool can_take_turns(Place place, Op *parallel) {
  bool may_wait = behaviour_of(place.facts, parallel) & MAY_WAIT;
  if (is_one_shared_loop(parallel))
    return !may_wait || !op_value(parallel, FIELD_num_threads);
  return !may_wait && !ops_where(parallel, broadcasts).count &&
         !holds_asking_call(place.facts, parallel) && can_take_turns_at_barriers(parallel);
}

bool needs_real_threads(Place place, Op *scope) {
  Ops regions = place.home == ON_CPU ? ops_with_code(scope, OP_OMP_PARALLEL) : (Ops){0};
  VEC_FOR_EACH (parallel, regions) {
    const Op *outer = op_enclosing(parallel, OP_OMP_PARALLEL);
    if (!(outer && op_is_inside(outer, scope)) && !can_take_turns(place, parallel))
      return true;
  }
  return false;
}

// ---- Teams

static Value *default_teams(Builder *b, Place place) {
  Value *usual = place.home == ON_GPU                ? setting(place, GW_OMP_GPU_TEAMS)
                 : place.threading == THREADS_FORKED ? llvm_i64(b, 1)
                                                     : setting(place, GW_OMP_HOST_THREADS);
  Value *asked = setting(place, GW_OMP_ASKED_TEAMS);
  return llvm_select(b, llvm_icmp(b, SGT, asked, llvm_i64(b, 0)), asked, usual);
}

static Value *clamp_teams(Builder *b, Value *count) {
  return llvm_min(b, llvm_max(b, llvm_resize(b, count, I64), llvm_i64(b, 1)),
                  llvm_i64(b, INT32_MAX));
}

// libomp's threads serve either the teams, or the threads of one team after another.
static Threading host_threading(Place place, Op *teams) {
  const Value *asked = op_value(teams, FIELD_num_teams_upper);
  bool is_one_team = asked && is_int(asked, 1) && !place.thread_limit;
  return is_one_team || needs_real_threads(place, teams) ? THREADS_FORKED : THREADS_IN_TURN;
}

void number_teams(Place place, Op *teams, const char *reason) {
  if (op_value(teams, FIELD_thread_limit))
    place.thread_limit = op_value(teams, FIELD_thread_limit);
  if (place.home == ON_CPU)
    place.threading = host_threading(place, teams);
  bool is_concurrent = place.threading != THREADS_FORKED;
  Builder b = builder_before(teams), host = builder_before(place.compute);
  Value *asked = op_value(teams, FIELD_num_teams_upper),
        *condition = op_value(teams, FIELD_if_expr);
  // More teams would only repeat such a loop.
  bool is_unshared = leaf_of(chain_of(teams), OP_OMP_LOOP) &&
                     !binds_to(chain_of(teams), OMP_BIND_TEAMS) &&
                     !leaf_of(chain_of(teams), OP_OMP_PARALLEL);
  Value *wanted = asked ? asked : is_unshared ? llvm_i64(&host, 1) : default_teams(&host, place);
  // The one value for both the gangs and the loop shows that each team has a gang.
  Value *known = on_host(place.compute, wanted);
  place.teams = known ? clamp_teams(&host, known) : clamp_teams(&b, wanted);
  // Else the launch may have fewer gangs, to spare memory.
  if (is_concurrent)
    ask_for_gangs(place.compute, place.home == ON_GPU && asked ? place.teams : NULL);
  if (condition)
    place.teams = llvm_select(&b, condition, place.teams, llvm_i64(&b, 1));
  report(place, teams, is_concurrent ? "the teams are numbered" : "the teams run one after another",
         reason);
  Op *loop = loop_over(&b, place.teams, is_concurrent, ACC_CLAUSE_GANG);
  place.team = for_index(loop);
  place.is_in_teams = true;
  place.has_num_teams = asked != NULL;
  place.is_one_loop = binds_to(chain_of(teams), OMP_BIND_TEAMS);
  track_chosen_threads(&place, teams, op_body(loop, 0)->last);
  fill_loop(place, teams, loop);
  reduce_all(place, teams, loop);
  dissolve_construct(teams);
}

// ---- Threads

Value *count_threads(Builder *b, Place place, Op *parallel) {
  Value *asked = op_value(parallel, FIELD_num_threads),
        *condition = op_value(parallel, FIELD_if_expr), *one = llvm_i64(b, 1);
  if (place.level || (place.is_in_lanes && place.compute) || (asked && is_int(asked, 1)))
    return one;
  Value *count = asked ? llvm_min(b, llvm_resize(b, asked, I64), thread_limit_of(b, place))
                       : default_threads(b, place, is_one_shared_loop(parallel));
  if (place.threading == THREADS_IN_TURN)
    count = llvm_min(b, count, llvm_i64(b, GW_OMP_MAX_THREADS));
  count = llvm_max(b, count, one);
  return condition ? llvm_select(b, condition, count, one) : count;
}

static int64_t within(int64_t bound, const Value *size) {
  int64_t known = 0;
  return size && match_int(size, &known) && known < bound ? (known > 1 ? known : 1) : bound;
}

// What count_threads() comes to at most, for threads that are not forked.
static int64_t most_threads(Place place, const Op *parallel) {
  const Value *asked = op_value(parallel, FIELD_num_threads);
  return asked || place.thread_limit || place.chosen_threads
             ? within(within(GW_OMP_MAX_THREADS, asked), place.thread_limit)
             : GW_OMP_GPU_THREADS;
}

static Place enter_team(Place place, Op *loop, Value *threads) {
  Builder b = builder_in(loop, 0);
  Value *is_active = llvm_resize_unsigned(&b, llvm_icmp(&b, SGT, threads, llvm_i64(&b, 1)), I64);
  place.active_level = llvm_add(&b, or_else(&b, place.active_level, 0), is_active);
  place.thread = place.outer_thread = for_index(loop);
  place.threads = place.outer_threads = threads;
  place.team_loop = loop;
  place.has_free_lanes = false;
  place.is_in_lanes = place.is_in_team_loop = true;
  place.level++;
  return place;
}

// Whether the thread does nothing more after this op.
static bool is_last_work(const Op *op, const Op *loop) {
  for (int jumps = 0; jumps < 16;) {
    const Op *next = op->next;
    if (!next)
      return false;
    if (next->code == OP_LLVM_BR) {
      next = next->successors.items[0]->first;
      jumps++;
    }
    if (op_has_trait(next, TERMINATOR) && !next->successors.count) {
      op = op_parent(next);
      if (op == loop || (op->code != OP_OMP_PARALLEL && op->code != OP_SCF_EXECUTE_REGION))
        return op == loop;
    } else if (starts_with(next->name, "llvm.intr.lifetime") || next->code == OP_OMP_BARRIER ||
               op_has_trait(next, PURE)) {
      op = next;
    } else {
      return false;
    }
  }
  return false;
}

// The barriers that the loop's threads must meet at; erases any that has nothing to order.
static Ops needed_barriers(Op *loop) {
  Ops all = ops_with_code(loop, OP_OMP_BARRIER), needed = {0};
  VEC_FOR_EACH (barrier, all) {
    const Op *around = op_parent(barrier);
    while (around->code == OP_SCF_EXECUTE_REGION || around->code == OP_OMP_PARALLEL)
      around = op_parent(around);
    if (around != loop)
      diag_error(barrier->loc, "a barrier must be reached by all threads of the team");
    if (around != loop || is_last_work(barrier, loop))
      op_erase(barrier);
    else
      vec_push(&needed, barrier);
  }
  return needed;
}

void lower_barrier(Place place, Op *barrier) {
  Builder b = builder_before(barrier);
  if (place.threading == THREADS_OF_BLOCK)
    build_simt(&b, OP_SIMT_TEAM_BARRIER, NO_VALUES);
  else
    llvm_call(&b, "__gw_omp_barrier", NULL, VALUES(llvm_resize(&b, place.threads, I32)));
  op_erase(barrier);
}

static void lower_barriers(Place place, Op *loop) {
  Ops barriers = needed_barriers(loop);
  VEC_FOR_EACH (barrier, barriers)
    lower_barrier(place, barrier);
}

// The loop of one iteration is there to hold the reductions.
static void run_alone(Place place, Op *parallel) {
  Builder b = builder_before(parallel);
  Op *once = loop_over(&b, llvm_i64(&b, 1), false, ACC_CLAUSE_SEQ);
  place.thread = place.threads = NULL;
  place.team_loop = NULL;
  place.has_free_lanes = false;
  place.level++;
  fill_loop(place, parallel, once);
  reduce_all(place, parallel, once);
  dissolve_construct(parallel);
}

static void run_in_block(Place place, Op *parallel, Value *count) {
  Builder b = builder_before(parallel);
  place.most_threads = most_threads(place, parallel);
  make_room_for(place.compute, place.most_threads);
  Op *loop = loop_over(&b, count, true, ACC_CLAUSE_VECTOR);
  op_set_attr(loop, GW_THREADS, attr_unit());
  place = enter_team(place, loop, count);
  fill_loop(place, parallel, loop);
  lower_barriers(place, loop);
  reduce_all(place, parallel, loop);
  dissolve_construct(parallel);
}

static void run_in_turn(Place place, Op *parallel, Value *count) {
  Builder b = builder_before(parallel);
  int64_t capacity = most_threads(place, parallel);
  Op *loop = loop_over(&b, count, false, ACC_CLAUSE_SEQ);
  place = enter_team(place, loop, count);
  fill_loop(place, parallel, loop);
  Ops barriers = needed_barriers(loop);
  reduce_all(place, parallel, loop);
  dissolve_construct(parallel);
  if (barriers.count)
    split_at_barriers(loop, barriers, capacity);
}

static void run_forked(Place place, Op *parallel, Value *count) {
  Builder b = builder_before(parallel);
  Op *loop = loop_over(&b, count, false, ACC_CLAUSE_SEQ);
  b = builder_in(loop, 0);
  place = enter_team(place, loop, llvm_undef(&b, I64));
  fill_loop(place, parallel, loop);
  lower_barriers(place, loop);
  reduce_all(place, parallel, loop);
  dissolve_construct(parallel);
  fork_threads(loop, place.threads);
}

void number_threads(Place place, Op *parallel, const char *reason) {
  Builder b = builder_before(parallel);
  Value *count = count_threads(&b, place, parallel);
  place.is_one_loop = is_one_shared_loop(parallel);
  if (is_int(count, 1)) {
    report(place, parallel, "the team has one thread", reason);
    run_alone(place, parallel);
  } else if (place.threading == THREADS_OF_BLOCK) {
    report(place, parallel, "the threads are numbered, and are the block's", reason);
    run_in_block(place, parallel, count);
  } else if (place.threading == THREADS_IN_TURN) {
    report(place, parallel, "the threads are numbered, and take turns", reason);
    run_in_turn(place, parallel, count);
  } else {
    report(place, parallel, "the threads are numbered, and are libomp's", reason);
    if (place.home == IN_FUNCTION)
      diag_remark(parallel->loc, "gpu: the team has one thread where this function is not inlined");
    run_forked(place, parallel, count);
  }
}
