#include "frontend/c/import/host_calls.h"

#include "dialect/launch/launch.h"
#include "llvm/libm.h"

// In unoptimised instructions. A larger caller is not worth its time to import.
enum { MAX_CALLER_SIZE = 4000 };

typedef struct {
  Map launchers;
  Map studied; // for being quiet
} Calls;

static bool is_quiet_function(Calls *calls, LLVMValueRef function);

static bool is_quiet_call(Calls *calls, LLVMValueRef call) {
  LLVMValueRef callee = direct_callee(call);
  if (callee && LLVMGetIntrinsicID(callee))
    return has_attribute(callee, "speculatable") || LLVMIsAMemIntrinsic(call) ||
           starts_with(llvm_name(callee), "llvm.lifetime.");
  return callee && is_quiet_function(calls, callee);
}

static bool is_quiet(Calls *calls, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMCall:
  case LLVMInvoke:
    return is_quiet_call(calls, instruction);
  case LLVMLoad:
  case LLVMStore:
    return !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMFence:
  case LLVMCallBr:
    return false;
  default:
    return true;
  }
}

static bool has_quiet_body(Calls *calls, LLVMValueRef function) {
  if (LLVMIsDeclaration(function))
    return find_math_function(llvm_name(function)) != NULL;
  if (is_replaceable(function))
    return false;
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions)
    if (!is_quiet(calls, instruction))
      return false;
  return true;
}

static bool is_quiet_function(Calls *calls, LLVMValueRef function) {
  if (set_add(&calls->studied, function) && has_quiet_body(calls, function))
    set_string_attribute(function, LAUNCH_QUIET_FUNCTION, "");
  return string_attribute(function, LAUNCH_QUIET_FUNCTION) != NULL;
}

static bool can_be_imported(LlvmValues instructions) {
  VEC_FOR_EACH (instruction, instructions)
    if (LLVMIsAIndirectBrInst(instruction) || LLVMIsACallBrInst(instruction) ||
        (LLVMIsACallInst(instruction) &&
         LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail))
      return false;
  return instructions.count <= MAX_CALLER_SIZE;
}

// It launches several times, or it only passes the call on.
static bool may_gain(Calls *calls, LLVMValueRef caller) {
  LlvmValues instructions = instructions_of(caller);
  int launches = 0;
  bool is_rest_quiet = true;
  if (!can_be_imported(instructions))
    return false;
  VEC_FOR_EACH (instruction, instructions) {
    if (direct_callee(instruction) && set_has(&calls->launchers, direct_callee(instruction)))
      launches += is_in_cycle(LLVMGetInstructionParent(instruction)) ? 2 : 1;
    else
      is_rest_quiet &= is_quiet(calls, instruction);
    if (launches > 1)
      return true;
  }
  return is_rest_quiet;
}

LlvmValues find_launching_callers(LlvmValues launchers) {
  Calls calls = {0};
  LlvmValues callers = {0};
  VEC_FOR_EACH (launcher, launchers)
    set_add(&calls.launchers, launcher);
  VEC_FOR_EACH (launcher, launchers) {
    LlvmValues instructions = instructions_of(launcher), uses = calls_of(launcher);
    VEC_FOR_EACH (instruction, instructions)
      is_quiet(&calls, instruction);
    Map asked = {0};
    VEC_FOR_EACH (call, uses) {
      LLVMValueRef caller = function_holding(call);
      if (set_has(&calls.launchers, caller) || !set_add(&asked, caller) ||
          !may_gain(&calls, caller))
        continue;
      set_add(&calls.launchers, caller);
      vec_push(&launchers, caller);
      vec_push(&callers, caller);
    }
  }
  return callers;
}
