// The routines that ask for a thread's place among the teams and threads. Where that place is
// known, they become values. A thread tells it to the functions that it calls.
#include "passes/omp/lowering.h"

#include <string.h>

// These continue GwOmpPart.
enum {
  QUERY_IN_PARALLEL = GW_OMP_PLACE_PARTS,
  // A function that is not inlined leaves the rest to libomp, which a GPU lacks.
  QUERY_TEAM_SIZE,
  QUERY_ANCESTOR,
  SET_THREADS,
  NO_QUERY
};

static const char *const query_names[] = {
#define X(id, routine) #routine,
    GW_OMP_PLACE(X) "omp_in_parallel", "omp_get_team_size", "omp_get_ancestor_thread_num",
    "omp_set_num_threads"
#undef X
};

// Fortran's names may end in an underscore.
static int query_of(const Op *op) {
  bool is_call = op->code == OP_LLVM_CALL || op->code == OP_LLVM_INVOKE;
  const char *name = is_call ? op_text_attr(op, FIELD_callee) : NULL;
  for (int query = 0; name && query < NO_QUERY; query++) {
    size_t length = strlen(query_names[query]);
    if (starts_with(name, query_names[query]) && (!name[length] || equals(name + length, "_")))
      return (query == SET_THREADS || op->results.count) &&
                     (query < QUERY_TEAM_SIZE || op_group(op, FIELD_callee_operands).count == 1)
                 ? query
                 : NO_QUERY;
  }
  return NO_QUERY;
}

bool is_place_query(const Op *op) {
  return query_of(op) != NO_QUERY;
}

bool is_thread_number(const Op *op) {
  return query_of(op) == GW_OMP_THREAD;
}

static const char *query_in(const Op *scope, unsigned queries) {
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls)
    if (queries >> query_of(call) & 1)
      return query_names[query_of(call)];
  return NULL;
}

const char *team_query_in(const Op *scope) {
  return query_in(scope, 1U << GW_OMP_TEAM | 1U << GW_OMP_TEAMS | 1U << SET_THREADS);
}

const char *thread_query_in(const Op *scope) {
  return query_in(scope, 1U << GW_OMP_THREAD | 1U << GW_OMP_THREADS | 1U << GW_OMP_ACTIVE_LEVEL |
                             1U << QUERY_IN_PARALLEL | 1U << QUERY_TEAM_SIZE |
                             1U << QUERY_ANCESTOR);
}

// ---- Answers

Value *or_else(Builder *b, Value *value, int64_t fallback) {
  return value ? llvm_resize(b, value, I64) : llvm_i64(b, fallback);
}

Value *setting(Place place, GwOmpSetting which) {
  Builder b = builder_before(place.compute);
  return llvm_resize(&b, llvm_call(&b, "__gw_omp_setting", I32, VALUES(llvm_i32(&b, which))), I64);
}

Value *thread_limit_of(Builder *b, Place place) {
  if (place.home == IN_FUNCTION)
    return place.callers[GW_OMP_THREAD_LIMIT];
  if (place.thread_limit || place.home == ON_GPU)
    return llvm_min(b, or_else(b, place.thread_limit, GW_OMP_MAX_THREADS),
                    llvm_i64(b, GW_OMP_MAX_THREADS));
  return setting(place, place.is_in_teams ? GW_OMP_TEAMS_THREAD_LIMIT : GW_OMP_HOST_THREAD_LIMIT);
}

// Teams that run side by side have the processors already. But ports of CUDA kernels rely on
// getting their `thread_limit`, which they give together with `num_teams`.
static Value *default_host_threads(Builder *b, Place place, bool is_one_loop) {
  bool is_forked = place.threading == THREADS_FORKED;
  Value *usual = is_forked
                     ? llvm_min(b, setting(place, GW_OMP_HOST_THREADS), thread_limit_of(b, place))
                     : llvm_i64(b, 1);
  if (is_one_loop || !place.is_in_teams || !place.thread_limit)
    return usual;
  GwOmpSetting test = place.has_num_teams ? GW_OMP_IS_OFFLOADED : GW_OMP_HOST_IS_UNCONSTRAINED;
  Value *is_free = llvm_icmp(b, NE, setting(place, test), llvm_i64(b, 0));
  return llvm_select(b, is_free, thread_limit_of(b, place), usual);
}

static Value *usual_threads(Builder *b, Place place, bool is_one_loop) {
  if (place.home == IN_FUNCTION)
    return place.callers[GW_OMP_DEFAULT_THREADS];
  if (place.home == ON_CPU)
    return default_host_threads(b, place, is_one_loop);
  if (place.thread_limit)
    return thread_limit_of(b, place);
  Value *usual = llvm_i64(b, GW_OMP_GPU_THREADS);
  return place.is_in_teams ? llvm_min(b, setting(place, GW_OMP_TEAMS_THREAD_LIMIT), usual) : usual;
}

Value *default_threads(Builder *b, Place place, bool is_one_loop) {
  Value *usual = usual_threads(b, place, is_one_loop);
  if (!place.chosen_threads)
    return usual;
  Value *chosen = llvm_load(b, I64, place.chosen_threads);
  return llvm_select(b, llvm_icmp(b, SGT, chosen, llvm_i64(b, 0)),
                     llvm_min(b, chosen, thread_limit_of(b, place)), usual);
}

void track_chosen_threads(Place *place, const Op *scope, Op *first) {
  if (!query_in(scope, 1U << SET_THREADS))
    return;
  Builder b = builder_before(first);
  place->chosen_threads = llvm_alloca(&b, I64, NULL);
  llvm_store(&b, llvm_i64(&b, 0), place->chosen_threads);
}

static Value *answer(Builder *b, Place place, int query) {
  switch (query) {
  case GW_OMP_TEAM:
    return or_else(b, place.team, 0);
  case GW_OMP_TEAMS:
    return or_else(b, place.teams, 1);
  case GW_OMP_THREAD:
    return or_else(b, place.thread, 0);
  case GW_OMP_THREADS:
    return or_else(b, place.threads, 1);
  case GW_OMP_ACTIVE_LEVEL:
    return or_else(b, place.active_level, 0);
  case QUERY_IN_PARALLEL:
    return llvm_min(b, or_else(b, place.active_level, 0), llvm_i64(b, 1));
  case GW_OMP_LEVEL:
    return llvm_add(b, or_else(b, place.callers ? place.callers[query] : NULL, 0),
                    llvm_i64(b, place.level));
  case GW_OMP_DEFAULT_THREADS:
    return default_threads(b, place, false);
  case GW_OMP_THREAD_LIMIT:
    return thread_limit_of(b, place);
  default:
    return place.callers ? place.callers[GW_OMP_DEVICE] : setting(place, GW_OMP_SELECTED_DEVICE);
  }
}

// Fortran passes it by reference to a routine that has no interface.
static Value *argument_of(Builder *b, const Op *call) {
  Value *argument = op_operand(call, 0);
  return llvm_resize(b, is_llvm_ptr(argument->type) ? llvm_load(b, I32, argument) : argument, I64);
}

// Every level but the first has one thread.
static Value *answer_for_level(Builder *b, Place place, Value *level, Value *first, int others) {
  Value *value = llvm_select(b, llvm_icmp(b, EQ, level, llvm_i64(b, 1)), or_else(b, first, others),
                             llvm_i64(b, others));
  return llvm_select(b, llvm_icmp(b, ULE, level, llvm_i64(b, place.level)), value, llvm_i64(b, -1));
}

void answer_query(Place place, Op *call) {
  int query = query_of(call);
  if (query >= QUERY_TEAM_SIZE && place.home == IN_FUNCTION)
    return;
  Builder b = builder_before(call);
  if (query == SET_THREADS) {
    if (!place.level)
      llvm_store(&b, argument_of(&b, call), place.chosen_threads);
    op_erase(call);
    return;
  }
  Value *value = query == QUERY_TEAM_SIZE
                     ? answer_for_level(&b, place, argument_of(&b, call), place.outer_threads, 1)
                 : query == QUERY_ANCESTOR
                     ? answer_for_level(&b, place, argument_of(&b, call), place.outer_thread, 0)
                     : answer(&b, place, query);
  op_replace(call, VALUES(llvm_resize(&b, value, op_result(call, 0)->type)));
}

// ---- Telling

struct Telling {
  Telling *outer;
  Ops marks; // where the code starts, and where it resumes after code that told another place
  bool is_needed;
};

static void add_mark(Telling *telling, Builder b) {
  vec_push(&telling->marks, llvm_undef(&b, I1)->op);
}

void begin_telling(Place *place, Op *first) {
  Telling *telling = NEW(Telling);
  telling->outer = place->telling;
  place->telling = telling;
  if (first)
    add_mark(telling, builder_before(first));
}

void need_telling(Place place) {
  place.telling->is_needed = true;
}

static void tell(Place place, Op *mark) {
  Builder b = builder_before(mark);
  Values parts = {0};
  for (int part = 0; part < GW_OMP_PLACE_PARTS; part++)
    vec_push(&parts, llvm_resize(&b, answer(&b, place, part), I32));
  llvm_call(&b, "__gw_omp_tell", NULL, parts);
}

void end_telling(Place place, Op *construct) {
  const Telling *telling = place.telling;
  if (telling->outer && (telling->is_needed || telling->marks.count > 1))
    add_mark(telling->outer, builder_after(construct));
  VEC_FOR_EACH (mark, telling->marks) {
    if (telling->is_needed)
      tell(place, mark);
    op_erase(mark);
  }
}
