// The constructs and routines inside a target region, from the outermost in.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

#include <string.h>

// ---- Routines

#define QUERIES(X)                                                                                 \
  X(TEAM, "omp_get_team_num")                                                                      \
  X(TEAMS, "omp_get_num_teams")                                                                    \
  X(THREAD, "omp_get_thread_num")                                                                  \
  X(THREADS, "omp_get_num_threads")                                                                \
  X(IN_PARALLEL, "omp_in_parallel")                                                                \
  X(ACTIVE_LEVEL, "omp_get_active_level")                                                          \
  X(LEVEL, "omp_get_level")                                                                        \
  X(MAX_THREADS, "omp_get_max_threads")                                                            \
  X(THREAD_LIMIT, "omp_get_thread_limit")                                                          \
  X(PROCESSORS, "omp_get_num_procs")                                                               \
  X(DEVICE, "__gw_omp_get_device_num")                                                             \
  X(DYNAMIC, "omp_get_dynamic")

typedef enum {
#define X(id, name) QUERY_##id,
  QUERIES(X)
#undef X
      NO_QUERY
} Query;

static const char *const query_names[] = {
#define X(id, name) name,
    QUERIES(X)
#undef X
};

// Fortran's names may end in an underscore.
static Query query_of(const Op *op) {
  const char *name = op->code == OP_LLVM_CALL && op->results.count ? llvm_callee(op) : NULL;
  for (Query query = 0; name && query < NO_QUERY; query++) {
    size_t length = strlen(query_names[query]);
    if (starts_with(name, query_names[query]) && (!name[length] || equals(name + length, "_")))
      return query;
  }
  return NO_QUERY;
}

bool is_place_query(const Op *op) {
  return query_of(op) != NO_QUERY;
}

static Value *or_else(Builder *b, Value *value, int64_t fallback) {
  return value ? llvm_resize(b, value, I64) : llvm_i64(b, fallback);
}

static Value *thread_limit(Builder *b, Place place, int64_t fallback) {
  return llvm_min(b, or_else(b, place.thread_limit, fallback), llvm_i64(b, MAX_THREADS));
}

static Value *answer(Builder *b, Place place, Query query) {
  switch (query) {
  case QUERY_TEAM:
    return or_else(b, place.team, 0);
  case QUERY_TEAMS:
    return or_else(b, place.teams, 1);
  case QUERY_THREAD:
    return or_else(b, place.thread, 0);
  case QUERY_THREADS:
    return or_else(b, place.threads, 1);
  case QUERY_IN_PARALLEL:
  case QUERY_ACTIVE_LEVEL:
    return llvm_resize_unsigned(
        b, llvm_icmp(b, SGT, or_else(b, place.threads, place.level), llvm_i64(b, 1)), I64);
  case QUERY_LEVEL:
    return llvm_i64(b, place.level);
  case QUERY_MAX_THREADS:
    return thread_limit(b, place, DEFAULT_THREADS);
  case QUERY_DEVICE:
    return llvm_resize(b, device_number(place.compute, place.device), I64);
  case QUERY_DYNAMIC:
    return llvm_i64(b, true);
  default:
    return thread_limit(b, place, MAX_THREADS);
  }
}

bool holds(const Op *scope, OpCode code) {
  return ops_with_code(scope, code).count > 0;
}

static const char *why_query_matters(const Op *scope, Query first, Query last) {
  if (holds(scope, OP_OMP_CRITICAL))
    return "it holds a 'critical' construct";
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls)
    if (query_of(call) >= first && query_of(call) <= last)
      return format("it calls %s", query_names[query_of(call)]);
  return NULL;
}

const char *why_teams_matter(const Op *scope) {
  return why_query_matters(scope, QUERY_TEAM, QUERY_TEAMS);
}

const char *why_threads_matter(const Op *scope) {
  return why_query_matters(scope, QUERY_THREAD, QUERY_ACTIVE_LEVEL);
}

// ---- Teams and threads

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

// A size is worth fixing only when it is known and fills warps.
void ask_for_lanes(Op *compute, Value *count) {
  enum { WARP = 32 };
  int64_t lanes;
  if (match_int(count, &lanes) && lanes > 0 && lanes <= MAX_THREADS && lanes % WARP == 0 &&
      !acc_entries(compute, ACC_CLAUSE_VECTOR_LENGTH).count)
    acc_add_clause(compute, ACC_CLAUSE_VECTOR_LENGTH, ACC_DEVICE_NONE,
                   VALUES(on_host(compute, count)));
}

static Op *loop_over(Builder *b, Value *count, bool is_concurrent, AccClause level) {
  Op *loop = build_counted_loop(b, llvm_i64(b, 0), count, llvm_i64(b, 1),
                                is_concurrent ? ACC_CLAUSE_INDEPENDENT : ACC_CLAUSE_SEQ);
  if (is_concurrent)
    acc_add_clause(loop, level, ACC_DEVICE_NONE, NO_VALUES);
  return loop;
}

// Moves the construct into the body of `holder`, with its private copies around it.
static void move_into(Op *construct, Op *holder) {
  op_move_before(construct, op_body(holder, 0)->last);
  SharedList privates = privates_of(construct);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, construct, construct->next);
  if (op_has_group(construct, "allocate_vars") && op_value(construct, "allocate_vars"))
    diag_error(construct->loc, "the 'allocate' clause is not supported in a target region");
}

static void dissolve(Op *construct) {
  Values operands = op_operands(construct);
  inline_region(op_region(construct, 0), NO_VALUES, construct);
  op_erase(construct);
  erase_dead_maps(operands);
}

static void reduce_all_over(const Op *construct, Op *loop) {
  SharedList reductions = reductions_of(construct);
  VEC_FOR_EACH (variable, reductions)
    reduce_over(variable, loop);
}

// Programs expect `critical` to hold between teams too, as it does with other compilers.
static void number_teams(Place place, Op *teams, const char *reason) {
  Builder b = builder_before(teams);
  Value *asked = op_value(teams, "num_teams_upper"), *condition = op_value(teams, "if_expr");
  place.teams = llvm_max(&b, or_else(&b, asked, DEFAULT_TEAMS), llvm_i64(&b, 1));
  if (condition)
    place.teams = llvm_select(&b, condition, place.teams, llvm_i64(&b, 1));
  if (op_value(teams, "thread_limit"))
    place.thread_limit = op_value(teams, "thread_limit");
  bool is_concurrent = !holds(teams, OP_OMP_CRITICAL);
  diag_remark(teams->loc, "the teams are numbered%s: %s",
              is_concurrent ? "" : " and run one after another", reason);
  if (is_concurrent)
    ask_for_gangs(place.compute, asked ? asked : place.teams);
  Op *loop = loop_over(&b, place.teams, is_concurrent, ACC_CLAUSE_GANG);
  place.team = for_index(loop);
  place.is_in_teams = true;
  move_into(teams, loop);
  lower_nested(place, teams);
  reduce_all_over(teams, loop);
  dissolve(teams);
}

static Value *count_threads(Builder *b, Place place, const Op *parallel) {
  Value *asked = op_value(parallel, "num_threads"), *condition = op_value(parallel, "if_expr"),
        *one = llvm_i64(b, 1);
  if (place.level)
    return one;
  Value *count = asked
                     ? llvm_min(b, llvm_resize(b, asked, I64), thread_limit(b, place, MAX_THREADS))
                     : thread_limit(b, place, DEFAULT_THREADS);
  count = llvm_max(b, count, one);
  return condition ? llvm_select(b, condition, count, one) : count;
}

static bool has_scalar_reductions(const Op *parallel) {
  SharedList reductions = reductions_of(parallel);
  VEC_FOR_EACH (variable, reductions)
    if (!is_scalar_reduction(variable))
      return false;
  return true;
}

// Returns how many threads' variables there must be room for. A count that is not known is capped.
static int64_t cap_threads(Builder *b, Op *count, const Op *parallel) {
  int64_t capacity = DEFAULT_THREADS;
  const Value *asked = op_value(parallel, "num_threads");
  if (!match_int(op_operand(count, 0), &capacity) && asked)
    match_int(asked, &capacity);
  capacity = capacity < 1 ? 1 : capacity > MAX_THREADS ? MAX_THREADS : capacity;
  op_set_operand(count, 0, llvm_min(b, op_operand(count, 0), llvm_i64(b, capacity)));
  return capacity;
}

static void keep_threads_in_step(Op *parallel, Op *loop, Op *count) {
  Builder b = builder_before(count);
  Ops barriers = needed_barriers(loop);
  if (barriers.count && (!can_split(loop) || !has_scalar_reductions(parallel))) {
    diag_remark(
        parallel->loc,
        "the team has one thread: arrays of its threads would have to be kept over a barrier");
    op_set_operand(count, 0, llvm_i64(&b, 1));
  }
  if (is_int(op_operand(count, 0), 1))
    while (barriers.count)
      op_erase(vec_pop(&barriers));
  if (!barriers.count) {
    reduce_all_over(parallel, loop);
    dissolve(parallel);
    return;
  }
  int64_t capacity = cap_threads(&b, count, parallel);
  SharedList reductions = reductions_of(parallel);
  VEC_FOR_EACH (variable, reductions)
    reduce_by_hand(variable, parallel, parallel->next);
  dissolve(parallel);
  split_at_barriers(loop, barriers, capacity);
}

static void number_threads(Place place, Op *parallel, const char *reason) {
  Builder b = builder_before(parallel);
  bool is_critical = holds(parallel, OP_OMP_CRITICAL);
  diag_remark(parallel->loc, "the threads are numbered%s: %s",
              is_critical ? " and run one after another" : "", reason);
  // The count may have to shrink once the barriers are known; this op stands for it until then.
  Op *count = build(&b, OP_LLVM_FREEZE, VALUES(count_threads(&b, place, parallel)), TYPES(I64));
  place.threads = op_result(count, 0);
  Op *loop = loop_over(&b, place.threads, !is_critical && !place.is_in_lanes, ACC_CLAUSE_VECTOR);
  place.thread = for_index(loop);
  place.is_in_lanes = true;
  place.level++;
  move_into(parallel, loop);
  lower_nested(place, parallel);
  keep_threads_in_step(parallel, loop, count);
  op_replace(count, VALUES(op_operand(count, 0)));
}

// ---- Work for some of the threads

static Op *if_thread_is(Builder *b, Place place, Value *thread) {
  return scf_if(b, llvm_icmp(b, EQ, or_else(b, place.thread, 0), thread), NO_TYPES);
}

static void end_with_barrier(Place place, Op *construct) {
  Builder b = builder_after(construct);
  if (place.threads && !op_attr(construct, "nowait"))
    build(&b, OP_OMP_BARRIER, NO_VALUES, NO_TYPES);
}

static void lower_one_thread(Place place, Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_OMP_SINGLE && op_value(op, "copyprivate_vars"))
    diag_error(op->loc, "the 'copyprivate' clause is not supported in a target region");
  if (op->code == OP_OMP_SINGLE)
    end_with_barrier(place, op);
  Value *filter = op->code == OP_OMP_MASKED ? op_value(op, "filtered_thread_id") : NULL;
  move_into(op, if_thread_is(&b, place, or_else(&b, filter, 0)));
  lower_nested(place, op);
  dissolve(op);
}

// The loop of one iteration is there to hold the reductions.
static void lower_sections(Place place, Op *sections) {
  Builder b = builder_before(sections);
  Op *once = loop_over(&b, llvm_i64(&b, 1), false, ACC_CLAUSE_SEQ);
  end_with_barrier(place, sections);
  int number = 0;
  FOR_EACH_OP (section, op_body(sections, 0)) {
    if (section->code != OP_OMP_SECTION)
      continue;
    b = builder_in(once, 0);
    Op *branch = if_thread_is(
        &b, place,
        llvm_binary(&b, OP_LLVM_SREM, llvm_i64(&b, number++), or_else(&b, place.threads, 1)));
    inline_region(op_region(section, 0), op_body(sections, 0)->args, op_body(branch, 0)->last);
  }
  SharedList privates = privates_of(sections);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, once, sections);
  b = builder_before(once);
  if (place.threads && op_attr(sections, "private_needs_barrier"))
    build(&b, OP_OMP_BARRIER, NO_VALUES, NO_TYPES);
  reduce_all_over(sections, once);
  lower_nested(place, once);
  Values operands = op_operands(sections);
  op_erase(sections);
  erase_dead_maps(operands);
}

// ---- Atomics

static void build_fence(Builder *b) {
  enum { ORDER_SEQ_CST = 7 };
  op_set_attr(build(b, OP_LLVM_FENCE, NO_VALUES, NO_TYPES), "ordering",
              attr_int(I64, ORDER_SEQ_CST));
}

// The acc dialect has an op of the same name and shape for each that an atomic is made of.
static void respell_as_acc(Op *op) {
  Builder b = builder_before(op);
  Op *twin = build(&b, op_def_named(intern(format("acc%s", op->name + strlen("omp"))))->code,
                   op_operands(op), NO_TYPES);
  op_set_attr(twin, "element_type", op_attr(op, "element_type"));
  if (op->regions.count) {
    region_move_blocks(op_region(op, 0), op_region(twin, 0), NULL);
    FOR_EACH_OP (inner, op_body(twin, 0))
      if (omp_is_op(inner))
        respell_as_acc(inner);
  }
  op_erase(op);
}

static void lower_atomic(Op *op) {
  Builder before = builder_before(op), after = builder_after(op);
  if (enum_value(&omp_memory_orders, op_attr(op, "memory_order"), OMP_ORDER_RELAXED) !=
      OMP_ORDER_RELAXED) {
    build_fence(&before);
    build_fence(&after);
  }
  respell_as_acc(op);
}

// ---- The walk

static void lower_loop_or_region(Place place, Op *op) {
  const char *reason = why_not_one_loop(place, op);
  if (!reason)
    lower_as_one_loop(place, op);
  else if (op->code == OP_OMP_TEAMS)
    number_teams(place, op, reason);
  else if (op->code == OP_OMP_PARALLEL)
    number_threads(place, op, reason);
  else
    lower_as_shares(place, op);
}

static void lower_construct(Place place, Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_OMP_TEAMS || op->code == OP_OMP_PARALLEL || omp_is_wrapper(op)) {
    lower_loop_or_region(place, op);
  } else if (op->code == OP_OMP_SINGLE || op->code == OP_OMP_MASTER || op->code == OP_OMP_MASKED) {
    lower_one_thread(place, op);
  } else if (op->code == OP_OMP_SECTIONS) {
    lower_sections(place, op);
  } else if (op->code == OP_OMP_CRITICAL) {
    lower_nested(place, op);
    dissolve(op);
  } else if (starts_with(op->name, "omp.atomic.")) {
    lower_atomic(op);
  } else if (op->code == OP_OMP_FLUSH) {
    build_fence(&b);
    op_erase(op);
  } else if (op->code == OP_OMP_BARRIER) {
    if (!place.threads)
      op_erase(op);
  } else if (op->code != OP_OMP_MAP_INFO && op->code != OP_OMP_MAP_BOUNDS &&
             !op_has_trait(op, TERMINATOR)) {
    diag_error(op->loc, "'%s' is not supported in a target region", op->name + sizeof "omp");
  }
}

static void collect(Op *scope, Ops *found) {
  VEC_FOR_EACH (region, scope->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block)
        if (omp_is_op(op) || is_place_query(op))
          vec_push(found, op);
        else
          collect(op, found);
}

void lower_nested(Place place, Op *scope) {
  Ops ops = {0};
  collect(scope, &ops);
  VEC_FOR_EACH (op, ops) {
    if (!op->block)
      continue;
    Builder b = builder_before(op);
    if (omp_is_op(op))
      lower_construct(place, op);
    else
      op_replace(op,
                 VALUES(llvm_resize(&b, answer(&b, place, query_of(op)), op_result(op, 0)->type)));
  }
}
