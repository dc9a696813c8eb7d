// A thread's stack, from the call graph. The assembler decides what registers a call saves, so
// these are estimates: generous for a frame that occurs once, and close for one that recurs.
#include "target/nvptx/nvptx.h"

enum { ALL_REGISTERS_BYTES = 1024, RETURN_BYTES = 16, PARAMETER_BYTES = 8 };

typedef struct {
  Stack stack;
  uint64_t entered_at; // the bytes of recurring frames above it
  bool is_finished;
} Visit;

static uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

Stack deeper_stack(Stack a, Stack b) {
  return (Stack){larger(a.bytes, b.bytes), larger(a.level_bytes, b.level_bytes),
                 a.is_open_ended || b.is_open_ended};
}

static uint64_t least_frame(LLVMValueRef function, StackSurvey *survey) {
  uint64_t *bytes = map_get(&survey->frames, function);
  if (!bytes) {
    map_put(&survey->frames, function, bytes = NEW(uint64_t));
    *bytes = frame_bytes(function) + RETURN_BYTES +
             (uint64_t)PARAMETER_BYTES * LLVMCountParams(function);
  }
  return *bytes;
}

static Stack visit_function(LLVMValueRef function, uint64_t above, StackSurvey *survey,
                            Map *visits) {
  Visit *visit = map_get(visits, function);
  if (visit)
    return visit->is_finished ? visit->stack : (Stack){0, above - visit->entered_at, true};
  map_put(visits, function, visit = NEW(Visit));
  visit->entered_at = above;
  uint64_t frame = least_frame(function, survey);
  LlvmValues callees = callees_of(function, &survey->callees);
  VEC_FOR_EACH (callee, callees)
    visit->stack =
        deeper_stack(visit->stack, visit_function(callee, above + frame, survey, visits));
  if (!is_kernel(function))
    visit->stack.bytes += frame + ALL_REGISTERS_BYTES;
  visit->stack.is_open_ended |= is_address_taken(function);
  visit->is_finished = true;
  return visit->stack;
}

Stack stack_below(LLVMValueRef function, StackSurvey *survey) {
  return visit_function(function, 0, survey, &(Map){0});
}
