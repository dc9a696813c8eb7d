// Code that a device cannot run, but may never come to: a `throw`, and the unsupported parts of a
// function that is only there in case a pointer leads to it. Each becomes a stop that says where
// and why.
#include "target/device.h"

#include "llvm/data.h"
#include "llvm/location.h"

#include <string.h>

const char *place_text(LLVMValueRef instruction) {
  Frames frames = {0};
  add_frames(&frames, instruction);
  Frame frame = frames.items[first_user_frame(frames)];
  return frame.loc.file   ? format("%s:%u", frame.loc.file, frame.loc.line)
         : frame.function ? frame.function
                          : "a kernel";
}

// What follows the stop goes at the next simplification.
static void stop_before(LLVMValueRef instruction, const char *message) {
  LLVMValueRef text = add_string(LLVMGetGlobalParent(function_holding(instruction)), message);
  LLVMValueRef stop =
      build_call_named(llvm_builder_before(instruction), "__gw_stop", NULL, LLVM_VALUES(text));
  add_attribute(direct_callee(stop), "noreturn");
}

static void drop_what_follows_stops(LLVMModuleRef module) {
  run_llvm_passes(module, "function(simplifycfg,adce),globaldce", NULL);
}

// ---- Exceptions

// NULL unless the instruction throws. The names are the Itanium ABI's, and libstdc++'s for the
// functions that throw its exceptions.
static const char *exception_of(LLVMValueRef instruction) {
  static const char thrower[] = "std::__throw_", described[] = "typeinfo for ";
  LLVMValueRef callee = direct_callee(instruction);
  if (!callee || !LLVMIsDeclaration(callee))
    return NULL;
  const char *name = llvm_name(callee);
  if (equals(name, "__cxa_throw")) {
    const char *type = symbol_source_name(llvm_name(LLVMGetOperand(instruction, 1)));
    return starts_with(type, described) ? type + strlen(described) : "an exception";
  }
  if (has_word("__cxa_rethrow __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length",
               name))
    return "an exception";
  name = starts_with(name, "_ZSt") ? symbol_source_name(name) : NULL;
  if (!name || !starts_with(name, thrower))
    return NULL;
  name = arena_string(name + strlen(thrower), strcspn(name + strlen(thrower), "("));
  return format("std::%.*s", (int)strlen(name) - (ends_with(name, "_fmt") ? 4 : 0), name);
}

// `throwers` has the message of each function that always throws.
static const char *message_of(LLVMValueRef instruction, const Map *throwers) {
  const char *exception = exception_of(instruction);
  if (exception)
    return format("%s: device code throws %s", place_text(instruction), exception);
  return direct_callee(instruction) ? map_get(throwers, direct_callee(instruction)) : NULL;
}

// Gives a block the entry of one of its successors, until all that can reach an entry have one.
static void spread_backwards(LLVMValueRef function, Map *entries) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (LLVMBasicBlockRef b = LLVMGetLastBasicBlock(function); b;
         b = LLVMGetPreviousBasicBlock(b)) {
      LLVMValueRef end = LLVMGetBasicBlockTerminator(b);
      for (unsigned i = 0; !map_get(entries, b) && i < LLVMGetNumSuccessors(end); i++) {
        map_put(entries, b, map_get(entries, LLVMGetSuccessor(end, i)));
        has_changed |= map_get(entries, b) != NULL;
      }
    }
  }
}

// The blocks that lead to a throw and cannot return, with its message.
static Map doomed_blocks(LLVMValueRef function, const Map *throwers) {
  Map messages = {0}, returning = {0};
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    const char *message = message_of(instruction, throwers);
    if (message && !map_get(&messages, block))
      map_put(&messages, block, message);
    else if (LLVMIsAReturnInst(instruction) && !map_get(&messages, block))
      map_put(&returning, block, instruction);
  }
  if (!messages.count)
    return messages;
  Map throwing = {0};
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
    map_put(&throwing, b, map_get(&messages, b));
  spread_backwards(function, &messages);
  spread_backwards(function, &returning);
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
    if (map_get(&returning, b) && !map_get(&throwing, b))
      map_put(&messages, b, NULL);
  return messages;
}

// On the way to a throw, other calls only make the exception and its text.
static bool is_worth_running(LLVMValueRef instruction) {
  LLVMValueRef callee = direct_callee(instruction);
  return !LLVMIsACallInst(instruction) ||
         (callee && (LLVMGetIntrinsicID(callee) ||
                     has_word("printf puts putchar abort exit __assert_fail", llvm_name(callee))));
}

static void stop_doomed_blocks(LLVMValueRef function, const Map *messages) {
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
    LLVMValueRef at = map_get(messages, b) ? LLVMGetFirstInstruction(b) : NULL;
    while (at && is_worth_running(at))
      at = LLVMGetNextInstruction(at);
    if (at)
      stop_before(at, map_get(messages, b));
  }
}

static void stop_throws_in(LLVMValueRef function, Map *throwers, Map *seen) {
  if (LLVMIsDeclaration(function) || !set_add(seen, function))
    return;
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions)
    if (direct_callee(instruction))
      stop_throws_in(direct_callee(instruction), throwers, seen);
  Map messages = doomed_blocks(function, throwers);
  map_put(throwers, function, map_get(&messages, LLVMGetEntryBasicBlock(function)));
  stop_doomed_blocks(function, &messages);
}

void stop_at_throws(LLVMModuleRef module) {
  Map throwers = {0}, seen = {0};
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    stop_throws_in(function, &throwers, &seen);
  if (LLVMGetNamedFunction(module, "__gw_stop"))
    drop_what_follows_stops(module);
}

// ---- Functions that may never be called

static Map surely_reached(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module), reached = {0};
  Map seen = {0};
  VEC_FOR_EACH (function, functions)
    if ((is_kernel(function) || is_exported(function)) && set_add(&seen, function))
      vec_push(&reached, function);
  VEC_FOR_EACH (function, reached) {
    LlvmValues instructions = instructions_of(function);
    VEC_FOR_EACH (instruction, instructions)
      if (direct_callee(instruction) && set_add(&seen, direct_callee(instruction)))
        vec_push(&reached, direct_callee(instruction));
  }
  return seen;
}

// A phi's operands are used on the way to it, but nothing may stand among the phis.
static LLVMValueRef past_phis(LLVMValueRef instruction) {
  while (LLVMIsAPHINode(instruction))
    instruction = LLVMGetNextInstruction(instruction);
  return instruction;
}

bool stop_where_callables_fail(const TargetCode *code) {
  Map is_sure = surely_reached(code->module);
  Checker *checker = NULL;
  LlvmValues instructions = all_instructions(code->module);
  VEC_FOR_EACH (instruction, instructions) {
    if (set_has(&is_sure, function_holding(instruction)))
      continue;
    checker = checker ? checker : create_checker(code);
    const char *problem = instruction_problem(checker, instruction);
    if (problem)
      stop_before(past_phis(instruction), format("%s: %s", place_text(instruction), problem));
  }
  if (!checker)
    return true;
  drop_what_follows_stops(code->module);
  return link_device_library(code->module, "common");
}
