// Refuses what a GPU cannot do. It looks at optimised code, so that what can never run does not
// count, and reports at the user's line with the calls that lead there.
#include "target/device.h"

#include "target/fortran.h"
#include "llvm/libm.h"
#include "llvm/location.h"

#include <string.h>

struct Checker {
  Map supplied;
  Map reported;
  Map held; // from a constant to the host's variable whose address is in it, or to itself
};

// Calls that compilers make for a language feature, by the start of their name.
static const struct {
  const char *prefix, *problem;
} features[] = {
    {"__cxa_guard", "device code cannot initialise a static local variable"},
    {"__kmpc_", "device code cannot call a function that uses host OpenMP"},
    {"__gw_run", "device code cannot reach another compute or data directive"},
    {"__gw_open", "device code cannot reach another compute or data directive"},
    {"__atomic_", "a GPU has no atomic operation of this size"},
    {"llvm.va_start", "device code cannot call a function with variable arguments"},
    {"llvm.threadlocal", "device code cannot use a thread-local variable"},
    {"llvm.x86.", "device code cannot use the host processor's intrinsics"},
    {"llvm.aarch64.", "device code cannot use the host processor's intrinsics"},
    {"llvm.aarch64.", "device code cannot use the host processor's intrinsics"},
};

static const char *call_problem(const Checker *checker, LLVMValueRef callee) {
  const char *name = llvm_name(callee);
  for (int i = 0; i < COUNT_OF(features); i++) {
    if (starts_with(name, features[i].prefix))
      return features[i].problem;
  }
  if (!LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee) || is_imported(callee) ||
      set_has(&checker->supplied, name) || find_math_function(name))
    return NULL;
  // The rest of a nested directive; its first call has been reported.
  if (starts_with(name, "__gw_") && checker->reported.count)
    return NULL;
  if (starts_with(name, "_Fortran"))
    return fortran_problem(name);
  return format("device code cannot call '%s', which has no body here and no routine directive",
                symbol_source_name(name));
}

static bool is_extended(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind;
}

// Copying such a value is fine.
static bool computes_extended(LLVMValueRef instruction) {
  if (!LLVMIsABinaryOperator(instruction) && !LLVMIsAUnaryOperator(instruction) &&
      !LLVMIsACastInst(instruction) && !LLVMIsAFCmpInst(instruction) &&
      !LLVMIsACallInst(instruction) && !LLVMIsAAtomicRMWInst(instruction))
    return false;
  return is_extended(LLVMTypeOf(instruction)) ||
         is_extended(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

// Clang marks every x86 asm statement so; libdevice's own are PTX.
static bool is_host_assembly(LLVMValueRef assembly) {
  size_t length;
  LLVMGetInlineAsmAsmString(assembly, &length);
  return length && strstr(LLVMGetInlineAsmConstraintString(assembly, &length), "~{dirflag}");
}

// A test for success gets the right answer from any positive number.
static bool uses_printed_count(LLVMValueRef call) {
  LlvmValues users =
      equals(llvm_name(LLVMGetCalledValue(call)), "printf") ? users_of(call) : (LlvmValues){0};
  VEC_FOR_EACH (user, users) {
    LLVMValueRef other = LLVMIsAICmpInst(user) ? LLVMGetOperand(user, 1) : NULL;
    if (!LLVMIsAReturnInst(user) &&
        !(other && LLVMIsAConstantInt(other) && LLVMConstIntGetSExtValue(other) <= 0))
      return true;
  }
  return false;
}

static bool is_host_variable(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && LLVMIsDeclaration(value) && !LLVMIsThreadLocal(value) &&
         !starts_with(llvm_name(value), "__gw_");
}

// Slots cannot help a constant, such as a table of pointers, that holds a variable's address.
static LLVMValueRef variable_held_by(Checker *checker, LLVMValueRef value, bool is_stored) {
  if (!LLVMIsAConstant(value) || LLVMIsAFunction(value) || !LLVMGetNumOperands(value))
    return is_stored && is_host_variable(value) && !describes_class(value) ? value : NULL;
  bool is_table = LLVMIsAGlobalVariable(value);
  if (is_table && (describes_class(value) || map_get(&checker->held, value)))
    return map_get(&checker->held, value) == value ? NULL : map_get(&checker->held, value);
  if (is_table)
    map_put(&checker->held, value, value);
  LLVMValueRef held = NULL;
  for (int i = 0; !held && i < LLVMGetNumOperands(value); i++)
    held = variable_held_by(checker, LLVMGetOperand(value, (unsigned)i), is_stored || is_table);
  if (is_table && held)
    map_put(&checker->held, value, held);
  return held;
}

const char *instruction_problem(Checker *checker, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef held = variable_held_by(checker, LLVMGetOperand(instruction, (unsigned)i), false);
    if (held)
      return format("device code cannot use a constant that holds the host's address of '%s'",
                    variable_source_name(held));
  }
  if (computes_extended(instruction))
    return "a GPU has no arithmetic wider than double precision, such as long double";
  if (!LLVMIsACallInst(instruction))
    return NULL;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  if (uses_printed_count(instruction))
    return "device code cannot use the count that 'printf' returns, since the host does the "
           "printing";
  if (LLVMIsAFunction(callee))
    return call_problem(checker, callee);
  return LLVMIsAInlineAsm(callee) && is_host_assembly(callee)
             ? "device code cannot hold the host's assembly code"
             : NULL;
}

// Follows one chain of calls out to a kernel or an exported routine.
static Frames call_chain(LLVMValueRef instruction) {
  Frames frames = {0};
  Map seen = {0};
  while (instruction) {
    add_frames(&frames, instruction);
    set_add(&seen, function_holding(instruction));
    LlvmValues calls = calls_of(function_holding(instruction));
    instruction = NULL;
    VEC_FOR_EACH (call, calls) {
      if (!set_has(&seen, function_holding(call)))
        instruction = call;
    }
  }
  return frames;
}

static void report(Checker *checker, LLVMValueRef instruction, const char *problem) {
  Frames frames = call_chain(instruction);
  int first = first_user_frame(frames);
  Loc loc = frames.items[first].loc;
  if (!set_add(&checker->reported, intern(format("%s:%u", loc.file ? loc.file : "", loc.line))))
    return;
  diag_error(loc, "%s", problem);
  for (int i = 0; i < first; i++) {
    if (frames.items[i].loc.file && frames.items[i].function)
      diag_note(frames.items[i].loc, "inside '%s'", frames.items[i].function);
  }
  for (int i = first + 1; i < frames.count; i++) {
    if (frames.items[i - 1].function)
      diag_note(frames.items[i].loc, "'%s' is called here", frames.items[i - 1].function);
  }
}

Map supplied_functions(const TargetCode *code) {
  Map names = {0};
  LLVMModuleRef library =
      open_device_library(LLVMGetModuleContext(code->module), code->target->library);
  if (!library)
    return names;
  LlvmValues functions = functions_of(library);
  VEC_FOR_EACH (function, functions)
    set_add(&names, llvm_name(function));
  LLVMDisposeModule(library);
  return names;
}

Checker *create_checker(const TargetCode *code) {
  Checker *checker = NEW(Checker);
  checker->supplied = supplied_functions(code);
  return checker;
}

bool check_device_module(const TargetCode *code) {
  Checker *checker = create_checker(code);
  LlvmValues instructions = all_instructions(code->module);
  VEC_FOR_EACH (instruction, instructions) {
    const char *problem = instruction_problem(checker, instruction);
    if (problem)
      report(checker, instruction, problem);
  }
  return diag_error_count() == 0;
}
