// Calls through pointers. A function's address is the host's in device code too, so that pointers
// and objects mean the same on both sides and in every file. A call finds the device's copy of the
// function: among a few of this file's, which can then be inlined, or else in the tables that all
// files give the runtime.
#include "target/device.h"

#include "llvm/data.h"
#include "llvm/libm.h"

enum { MOST_COMPARED = 8, INLINING_ROUNDS = 2 };

static const char KEEPER[] = "llvm.compiler.used";

bool is_pointer_call(LLVMValueRef instruction) {
  return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
         !direct_callee(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

bool is_callable(LLVMValueRef function) {
  return string_attribute(function, CALLABLE_MARK) != NULL;
}

static LlvmValues pointer_calls_in(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module), calls = {0};
  VEC_FOR_EACH (instruction, instructions)
    if (is_pointer_call(instruction))
      vec_push(&calls, instruction);
  return calls;
}

// C's calls without a prototype have a type of their own, so this goes by the arguments.
static LLVMTypeRef type_called_by(LLVMValueRef call) {
  return function_type_for(LLVMTypeOf(call), call_arguments(call));
}

// ---- Which functions a pointer may lead to

static bool is_passed_on(LLVMValueRef value, LLVMValueRef user) {
  int count = LLVMGetNumOperands(user) - (LLVMIsACallInst(user) || LLVMIsAInvokeInst(user));
  for (int i = 0; i < count; i++)
    if (LLVMGetOperand(user, (unsigned)i) == value)
      return true;
  return false;
}

static bool escapes(LLVMValueRef value) {
  LlvmValues users = users_of(value);
  VEC_FOR_EACH (user, users) {
    if (LLVMIsAGlobalVariable(user) ? LLVMGetLinkage(user) != LLVMAppendingLinkage
        : LLVMIsAInstruction(user)  ? is_passed_on(value, user)
                                    : !LLVMIsAFunction(user) && escapes(user))
      return true;
  }
  return false;
}

static bool has_own_body(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  return !LLVMIsDeclaration(function) && linkage != LLVMAvailableExternallyLinkage &&
         linkage != LLVMWeakAnyLinkage && linkage != LLVMLinkOnceAnyLinkage;
}

bool is_offered_by_address(LLVMValueRef function) {
  return string_attribute(function, ROUTINE_MARK) && has_own_body(function) &&
         !ends_with(llvm_name(function), ".gpu") && (is_exported(function) || escapes(function));
}

static bool is_in_library(LLVMValueRef function, LLVMModuleRef library) {
  LLVMValueRef own = library ? LLVMGetNamedFunction(library, llvm_name(function)) : NULL;
  return find_math_function(llvm_name(function)) ||
         (own && LLVMGlobalGetValueType(own) == LLVMGlobalGetValueType(function) &&
          !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(own)));
}

static bool is_candidate(LLVMValueRef function, LLVMModuleRef library) {
  return (has_own_body(function) || is_in_library(function, library)) && !is_kernel(function) &&
         !string_attribute(function, REGION_MARK) && escapes(function);
}

typedef struct {
  LlvmValues candidates, reached, callables;
  Map is_candidate, seen, is_callable, called_types;
} Search;

static void reach(Search *search, LLVMValueRef function) {
  if (set_add(&search->seen, function))
    vec_push(&search->reached, function);
}

static void add_callable(Search *search, LLVMValueRef function) {
  if (!set_has(&search->is_candidate, function) || !set_add(&search->is_callable, function))
    return;
  vec_push(&search->callables, function);
  reach(search, function);
}

// Another file's code may call what device code takes the address of.
static void follow_constant(Search *search, LLVMValueRef value) {
  if (LLVMIsAFunction(value))
    add_callable(search, value);
  else if (LLVMIsAConstant(value) && !LLVMIsABlockAddress(value) && set_add(&search->seen, value))
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      follow_constant(search, LLVMGetOperand(value, (unsigned)i));
}

static void follow_instruction(Search *search, LLVMValueRef instruction) {
  LLVMValueRef callee = direct_callee(instruction);
  for (int i = 0; i < LLVMGetNumOperands(instruction) - (callee != NULL); i++)
    follow_constant(search, LLVMGetOperand(instruction, (unsigned)i));
  if (callee)
    reach(search, callee);
  LLVMTypeRef type = is_pointer_call(instruction) ? type_called_by(instruction) : NULL;
  if (type && set_add(&search->called_types, type))
    VEC_FOR_EACH (function, search->candidates)
      if (LLVMGlobalGetValueType(function) == type)
        add_callable(search, function);
}

// A candidate that is a routine is always wanted, since any file may call it.
static Search find_callables(LLVMModuleRef module, LlvmValues candidates) {
  Search search = {.candidates = candidates};
  VEC_FOR_EACH (function, candidates) {
    set_add(&search.is_candidate, function);
    if (string_attribute(function, ROUTINE_MARK) && !LLVMIsDeclaration(function))
      add_callable(&search, function);
  }
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (is_kernel(function) || is_exported(function))
      reach(&search, function);
  VEC_FOR_EACH (function, search.reached) {
    LlvmValues instructions = instructions_of(function);
    VEC_FOR_EACH (instruction, instructions)
      follow_instruction(&search, instruction);
  }
  return search;
}

static LlvmValues parameters_of(LLVMValueRef function, unsigned count) {
  LlvmValues parameters = {0};
  for (unsigned i = 0; i < count; i++)
    vec_push(&parameters, LLVMGetParam(function, i));
  return parameters;
}

static void build_return(LLVMBuilderRef builder, LLVMValueRef call) {
  if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(builder);
  else
    LLVMBuildRet(builder, call);
}

// A device has only calls of its libraries' functions, and not the functions themselves.
static LLVMValueRef wrap(LLVMValueRef function) {
  LLVMValueRef wrapper =
      LLVMAddFunction(LLVMGetGlobalParent(function), format("%s.wrapper", llvm_name(function)),
                      LLVMGlobalGetValueType(function));
  LLVMBuilderRef builder = llvm_builder_at_entry(wrapper);
  build_return(builder, build_call_to(builder, function,
                                      parameters_of(wrapper, LLVMCountParams(wrapper)).items));
  return wrapper;
}

void keep_callables(LLVMModuleRef module, LLVMModuleRef host) {
  LlvmValues originals = functions_of(host), candidates = {0};
  LLVMModuleRef library = open_device_library(LLVMGetModuleContext(module), "common");
  VEC_FOR_EACH (original, originals) {
    LLVMValueRef copy = LLVMGetNamedFunction(module, llvm_name(original));
    if (copy && (is_offered_by_address(original) || is_candidate(original, library)))
      vec_push(&candidates, copy);
  }
  LLVMDisposeModule(library);
  LlvmValues callables = find_callables(module, candidates).callables;
  VEC_FOR_EACH (function, callables) {
    LLVMValueRef body = LLVMIsDeclaration(function) ? wrap(function) : function;
    set_string_attribute(body, CALLABLE_MARK, llvm_name(function));
    // This keeps it until the table does, and does not make a routine an exported one.
    if (!is_exported(body)) {
      make_internal(body);
      append_to_array(module, KEEPER, body);
    }
  }
}

// ---- Calls

LlvmValues functions_calling_pointers(LLVMModuleRef module) {
  LlvmValues calls = pointer_calls_in(module), functions = {0};
  Map seen = {0};
  VEC_FOR_EACH (call, calls) {
    if (!set_add(&seen, function_holding(call)))
      continue;
    vec_push(&functions, function_holding(call));
    LlvmValues outer = calls_of(function_holding(call));
    VEC_FOR_EACH (each, outer)
      vec_push(&calls, each);
  }
  return functions;
}

// Like `call`, but with other arguments and another callee.
static void build_forwarding(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef callee,
                             LlvmValues arguments) {
  LLVMValueRef inner = LLVMBuildCall2(builder, type_called_by(call), callee, arguments.items,
                                      (unsigned)arguments.count, "");
  for (unsigned index = 0; index <= (unsigned)arguments.count; index++) {
    unsigned count = LLVMGetCallSiteAttributeCount(call, index);
    LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
    LLVMGetCallSiteAttributes(call, index, attributes);
    for (unsigned i = 0; i < count; i++)
      LLVMAddCallSiteAttribute(inner, index, attributes[i]);
  }
  build_return(builder, inner);
}

static LLVMValueRef host_address_of(LLVMValueRef callable) {
  return host_address(LLVMGetGlobalParent(callable), string_attribute(callable, CALLABLE_MARK));
}

// The dispatcher takes the call's arguments, and then the pointer.
static void fill_dispatcher(LLVMValueRef dispatcher, LLVMValueRef call, LlvmValues likely) {
  LLVMModuleRef module = LLVMGetGlobalParent(dispatcher);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LlvmValues arguments = parameters_of(dispatcher, LLVMGetNumArgOperands(call));
  LLVMValueRef pointer = LLVMGetLastParam(dispatcher);
  LLVMBuilderRef builder = llvm_builder_at_entry(dispatcher);
  VEC_FOR_EACH (function, likely) {
    LLVMBasicBlockRef hit = LLVMAppendBasicBlockInContext(context, dispatcher, "");
    LLVMBasicBlockRef miss = LLVMAppendBasicBlockInContext(context, dispatcher, "");
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntEQ, pointer, host_address_of(function), ""), hit,
                    miss);
    LLVMPositionBuilderAtEnd(builder, hit);
    build_forwarding(builder, call, function, arguments);
    LLVMPositionBuilderAtEnd(builder, miss);
  }
  LLVMValueRef found = build_call_named(builder, DEVICE_FUNCTION, LLVMTypeOf(pointer),
                                        LLVM_VALUES(pointer, add_string(module, place_text(call))));
  build_forwarding(builder, call, found, arguments);
}

static void dispatch(LLVMValueRef call, LlvmValues leaves) {
  LlvmValues likely = {0}, arguments = call_arguments(call);
  VEC_FOR_EACH (function, leaves)
    if (LLVMGlobalGetValueType(function) == type_called_by(call))
      vec_push(&likely, function);
  vec_push(&arguments, LLVMGetCalledValue(call));
  LLVMValueRef dispatcher =
      LLVMAddFunction(LLVMGetGlobalParent(function_holding(call)), "gw.dispatch",
                      function_type_for(LLVMTypeOf(call), arguments));
  make_internal(dispatcher);
  add_attribute(dispatcher, "alwaysinline");
  fill_dispatcher(dispatcher, call, likely.count <= MOST_COMPARED ? likely : (LlvmValues){0});
  replace_instruction(call, build_call_to(llvm_builder_before(call), dispatcher, arguments.items));
}

// Inlining functions that call through pointers themselves would multiply their copies.
static void dispatch_calls(TargetCode *code, LlvmValues callables) {
  LlvmValues callers = functions_calling_pointers(code->module), leaves = {0};
  Map calls_pointers = {0};
  VEC_FOR_EACH (function, callers) {
    set_add(&calls_pointers, function);
    if (is_kernel(function))
      ((Kernel *)map_get(&code->file->kernel_named, llvm_name(function)))->calls_out = true;
  }
  VEC_FOR_EACH (function, callables)
    if (!set_has(&calls_pointers, function))
      vec_push(&leaves, function);
  LlvmValues calls = pointer_calls_in(code->module);
  VEC_FOR_EACH (call, calls)
    dispatch(call, leaves);
}

// ---- The steps

const char *function_table_name(const DeviceFile *file) {
  return format(FUNCTION_TABLE_PREFIX "%s", file->id);
}

// Of GwFunction.
static void add_function_table(TargetCode *code, LlvmValues callables) {
  LLVMModuleRef module = code->module;
  LlvmValues rows = {0};
  VEC_FOR_EACH (function, callables)
    vec_push(&rows, CONST_RECORD(module, host_address_of(function), function));
  vec_push(&rows, LLVMConstNull(LLVMTypeOf(rows.items[0])));
  LLVMSetLinkage(add_table(module, function_table_name(code->file), rows), LLVMExternalLinkage);
  code->function_count = callables.count;
}

// Many pointers turn out to be constants.
static void expose_callees(LLVMModuleRef module) {
  for (int i = 0; i < INLINING_ROUNDS && (pointer_calls_in(module).count || reads_vtables(module));
       i++) {
    mark_for_inlining(module);
    run_llvm_passes(module,
                    "always-inline,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
                    "gvn,instcombine<no-verify-fixpoint>,simplifycfg),globaldce",
                    NULL);
  }
}

// The others go.
static LlvmValues still_callable(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module), marked = {0}, kept = {0};
  VEC_FOR_EACH (function, functions)
    if (is_callable(function))
      vec_push(&marked, function);
  Search search = marked.count ? find_callables(module, marked) : (Search){0};
  VEC_FOR_EACH (function, marked) {
    // A wrapper's address is never taken.
    if (set_has(&search.is_callable, function) ||
        !equals(llvm_name(function), string_attribute(function, CALLABLE_MARK)))
      vec_push(&kept, function);
  }
  if (LLVMGetNamedGlobal(module, KEEPER))
    LLVMDeleteGlobal(LLVMGetNamedGlobal(module, KEEPER));
  return kept;
}

bool route_pointer_calls(TargetCode *code) {
  LLVMModuleRef module = code->module;
  expose_callees(module);
  if (!stop_where_callables_fail(code))
    return false;
  LlvmValues callables = still_callable(module);
  use_host_addresses(module);
  if (callables.count)
    add_function_table(code, callables);
  run_llvm_passes(module, "globaldce", NULL);
  if (!pointer_calls_in(module).count)
    return true;
  dispatch_calls(code, callables);
  mark_for_inlining(module);
  return link_device_library(module, "common") &&
         run_llvm_passes(module, "always-inline,globaldce", NULL);
}
