// The routines that ask for a setting which the host knows, or which follows from the constructs
// around the call. A region answers them, so a function that calls one is inlined.
#include "passes/omp/lowering.h"

#include <string.h>

typedef enum {
  ASK_MAX_TEAMS,
  ASK_TEAMS_THREAD_LIMIT,
  ASK_DEVICES,
  ASK_INITIAL_DEVICE,
  ASK_DEFAULT_DEVICE,
  ASK_IN_FINAL,
  ASK_IN_EXPLICIT_TASK,
  GET_SCHEDULE,
  SET_SCHEDULE,
  NO_QUESTION
} Question;

static const char *const routines[] = {"omp_get_max_teams",
                                       "omp_get_teams_thread_limit",
                                       "__gw_omp_get_num_devices",
                                       "__gw_omp_get_initial_device",
                                       "__gw_omp_get_default_device",
                                       "omp_in_final",
                                       "omp_in_explicit_task",
                                       "omp_get_schedule",
                                       "omp_set_schedule"};

// Fortran's names may end in an underscore.
static Question question_of(const Op *op) {
  const char *name = op->code == OP_LLVM_CALL ? llvm_callee(op) : NULL;
  for (Question question = 0; name && question < NO_QUESTION; question++) {
    size_t length = strlen(routines[question]);
    if (starts_with(name, routines[question]) && (!name[length] || equals(name + length, "_")))
      return (question < GET_SCHEDULE ? op->results.count : op->operands.count == 2) ? question
                                                                                     : NO_QUESTION;
  }
  return NO_QUESTION;
}

bool asks_for_setting(const Op *call) {
  return question_of(call) != NO_QUESTION;
}

static bool is_explicit_task(const Op *op) {
  return op->code == OP_OMP_TASK || op->code == OP_OMP_TASKLOOP ||
         op->code == OP_OMP_TASKLOOP_CONTEXT;
}

static Value *ask_tasks(Builder *b, const Op *call, bool wants_final) {
  Value *answer = llvm_int(b, I1, false);
  for (const Op *op = op_parent(call); op->code != OP_OMP_TARGET && op->code != OP_OMP_PARALLEL;
       op = op_parent(op))
    if (is_explicit_task(op) && (!wants_final || op_value(op, FIELD_final)))
      answer = llvm_or(b, answer, wants_final ? op_value(op, FIELD_final) : llvm_int(b, I1, true));
  return llvm_resize_unsigned(b, answer, I64);
}

static Value *answer(Builder *b, Place place, const Op *call) {
  switch (question_of(call)) {
  case ASK_MAX_TEAMS:
    return setting(place, GW_OMP_ASKED_TEAMS);
  case ASK_TEAMS_THREAD_LIMIT:
    return setting(place, GW_OMP_ASKED_TEAMS_THREAD_LIMIT);
  case ASK_DEVICES:
  case ASK_INITIAL_DEVICE:
    return setting(place, GW_OMP_DEVICES);
  case ASK_DEFAULT_DEVICE:
    return setting(place, GW_OMP_SELECTED_DEVICE);
  default:
    return ask_tasks(b, call, question_of(call) == ASK_IN_FINAL);
  }
}

// ---- A GPU's schedule(runtime). libomp keeps the host's.

// omp_sched_t
enum { STATIC_SCHEDULE = 1, SCHEDULE_KIND_BITS = 0xff };

typedef struct {
  Value *kind, *chunk;
} Schedule;

static Schedule start_schedule(Op *target) {
  Builder b = builder_at_start(op_body(target, 0), target->loc);
  Schedule schedule = {llvm_alloca(&b, I32, NULL), llvm_alloca(&b, I32, NULL)};
  llvm_store(&b, llvm_i32(&b, STATIC_SCHEDULE), schedule.kind);
  llvm_store(&b, llvm_i32(&b, 1), schedule.chunk);
  return schedule;
}

static Value *number_at(Builder *b, const Op *call, int index) {
  Value *argument = op_operand(call, index);
  return is_llvm_ptr(argument->type) ? llvm_load(b, I32, argument) : llvm_resize(b, argument, I32);
}

// A chunk below 1 asks for the usual one: a block for `static`, and else one iteration.
static void set_schedule(Builder *b, Schedule schedule, const Op *call) {
  Value *kind = number_at(b, call, 0);
  Value *is_dealt = llvm_icmp(b, NE, llvm_and(b, kind, llvm_i32(b, SCHEDULE_KIND_BITS)),
                              llvm_i32(b, STATIC_SCHEDULE));
  llvm_store(b, kind, schedule.kind);
  llvm_store(b, llvm_max(b, number_at(b, call, 1), llvm_resize_unsigned(b, is_dealt, I32)),
             schedule.chunk);
}

static void follow_schedule(Op *target, Schedule schedule) {
  Ops loops = ops_with_code(target, OP_OMP_WSLOOP);
  VEC_FOR_EACH (loop, loops) {
    Builder b = builder_before(omp_is_wrapper(op_parent(loop)) ? op_parent(loop) : loop);
    if (enum_value(&omp_schedules, op_attr(loop, FIELD_schedule_kind), 0) == OMP_SCHEDULE_RUNTIME)
      op_set_group(loop, FIELD_schedule_chunk, VALUES(llvm_load(&b, I32, schedule.chunk)));
  }
}

static void answer_schedules(Op *target, Ops calls) {
  Schedule schedule = start_schedule(target);
  bool is_set = false;
  VEC_FOR_EACH (call, calls) {
    Builder b = builder_before(call);
    is_set |= question_of(call) == SET_SCHEDULE;
    if (question_of(call) == SET_SCHEDULE) {
      set_schedule(&b, schedule, call);
    } else {
      llvm_store(&b, llvm_load(&b, I32, schedule.kind), op_operand(call, 0));
      llvm_store(&b, llvm_load(&b, I32, schedule.chunk), op_operand(call, 1));
    }
    op_erase(call);
  }
  if (is_set)
    follow_schedule(target, schedule);
}

void answer_settings(Place place, Op *target) {
  Ops calls = ops_with_code(target, OP_LLVM_CALL), schedules = {0};
  VEC_FOR_EACH (call, calls) {
    Builder b = builder_before(call);
    if (llvm_is_call_to(call, "__gw_omp_is_initial_device") && call->results.count)
      op_replace(call, VALUES(llvm_int(&b, op_result(call, 0)->type, place.home == ON_CPU)));
    else if (question_of(call) < GET_SCHEDULE)
      op_replace(call, VALUES(llvm_resize(&b, answer(&b, place, call), op_result(call, 0)->type)));
    else if (asks_for_setting(call) && place.home == ON_GPU)
      vec_push(&schedules, call);
  }
  if (schedules.count)
    answer_schedules(target, schedules);
}
