// The call graph of device code, and what to inline.
#include "target/device.h"

// In instructions: what the copies of one function may add to one caller, and a size that is hardly
// more than a call's.
enum { MAX_GROWTH = 16000, SMALL_FUNCTION = 60 };

bool is_address_taken(LLVMValueRef function) {
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (direct_callee(user) != function ||
        use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
      return true;
  }
  return false;
}

static LlvmValues possible_callees(LLVMValueRef call) {
  LlvmValues callees = {0};
  if (direct_callee(call)) {
    vec_push(&callees, direct_callee(call));
  } else if (!LLVMIsAInlineAsm(LLVMGetCalledValue(call))) {
    LlvmValues functions = functions_of(LLVMGetGlobalParent(function_holding(call)));
    VEC_FOR_EACH (function, functions)
      if (LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call) &&
          is_address_taken(function))
        vec_push(&callees, function);
  }
  return callees;
}

LlvmValues callees_of(LLVMValueRef function, Map *known) {
  LlvmValues *callees = map_get(known, function);
  if (callees)
    return *callees;
  map_put(known, function, callees = NEW(LlvmValues));
  Map seen = {0};
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions) {
    LlvmValues some =
        LLVMIsACallInst(instruction) ? possible_callees(instruction) : (LlvmValues){0};
    VEC_FOR_EACH (callee, some)
      if (!LLVMIsDeclaration(callee) && set_add(&seen, callee))
        vec_push(callees, callee);
  }
  return *callees;
}

bool is_recursive(LLVMValueRef function, Map *known) {
  LlvmValues reached = {0};
  Map seen = {0};
  vec_push(&reached, function);
  VEC_FOR_EACH (caller, reached) {
    LlvmValues callees = callees_of(caller, known);
    VEC_FOR_EACH (callee, callees)
      if (set_add(&seen, callee))
        vec_push(&reached, callee);
  }
  return set_has(&seen, function);
}

bool has_one_use(LLVMValueRef function) {
  return LLVMGetFirstUse(function) && !LLVMGetNextUse(LLVMGetFirstUse(function));
}

static long most_calls_in_one_caller(LLVMValueRef function) {
  Map counts = {0};
  long most = 0;
  LlvmValues calls = calls_of(function);
  VEC_FOR_EACH (call, calls) {
    long *count = map_get(&counts, function_holding(call));
    if (!count)
      map_put(&counts, function_holding(call), count = NEW(long));
    most = ++*count > most ? *count : most;
  }
  return most;
}

// Returns what the function adds to each of its callers.
static long choose_inlining(LLVMValueRef function, Map *sizes) {
  long *size = map_get(sizes, function);
  if (size)
    return *size;
  map_put(sizes, function, size = NEW(long));
  LlvmValues instructions = instructions_of(function);
  long total = instructions.count;
  VEC_FOR_EACH (instruction, instructions)
    if (direct_callee(instruction))
      total += choose_inlining(direct_callee(instruction), sizes);
  if (!total || !LLVMGetFirstUse(function) || has_attribute(function, "noinline"))
    return 0;
  if (total > SMALL_FUNCTION && !has_one_use(function) &&
      total * most_calls_in_one_caller(function) > MAX_GROWTH) {
    remove_attribute(function, "alwaysinline");
    add_attribute(function, "noinline");
    return 0;
  }
  add_attribute(function, "alwaysinline");
  return *size = total;
}

void mark_for_inlining(LLVMModuleRef module) {
  Map sizes = {0};
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    choose_inlining(function, &sizes);
}
