// Readies device code for analysis while it is still LLVM's: calls are inlined, local scalars
// become values, and libm loses errno. Loops stay as they are written, and host code is left alone.
#include "frontend/c/import/import.h"

#include "frontend/c/import/debug_info.h"
#include "frontend/c/import/host_calls.h"
#include "llvm/libm.h"
#include "llvm/strict.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

// In unoptimised instructions, with what the function calls.
enum { MAX_INLINED_SIZE = 8000 };

typedef struct {
  bool is_visited, is_finished, is_needed;
  bool has_host_directives, has_loops, has_markers, is_body, is_bound, serves_clause;
  long size;
} FunctionInfo;

typedef struct {
  Import *import;
  LLVMModuleRef module;
  Map infos;
  LlvmValues needed;
} Device;

static FunctionInfo *info_of(Device *device, LLVMValueRef function) {
  FunctionInfo *info = map_get(&device->infos, function);
  if (!info)
    map_put(&device->infos, function, info = NEW(FunctionInfo));
  return info;
}

static void add_call_attribute(LLVMValueRef call, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
  LLVMAddCallSiteAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                           LLVMCreateEnumAttribute(context, attribute_kind(name), 0));
}

// Clang puts a captured statement's function in the main file, even if it is written in a header.
static void place_in_file_of(LLVMValueRef instruction) {
  enum { SUBPROGRAM_FILE = 0 };
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function_holding(instruction));
  LLVMMetadataRef loc = LLVMInstructionGetDebugLoc(instruction);
  if (subprogram && loc)
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(LLVMGetValueContext(instruction), subprogram),
                                 SUBPROGRAM_FILE, LLVMDIScopeGetFile(LLVMDILocationGetScope(loc)));
}

static void classify_functions(Device *device) {
  LlvmValues markers = calls_of(LLVMGetNamedFunction(device->module, MARK_DIRECTIVE));
  VEC_FOR_EACH (marker, markers) {
    bool is_loop = marked_part(marker) == PART_LOOP;
    DirectiveForm form = marked_directive(device->import, marker)->info->form;
    // The functions that make and end private objects.
    for (unsigned i = 0; i < LLVMGetNumArgOperands(marker); i++)
      if (LLVMIsAFunction(LLVMGetOperand(marker, i)))
        info_of(device, LLVMGetOperand(marker, i))->serves_clause = true;
    FunctionInfo *info = info_of(device, function_holding(marker));
    info->has_markers = true;
    info->has_loops |= is_loop;
    info->has_host_directives |= !is_loop && form != FORM_ATOMIC && form != FORM_HINT;
  }
  markers = calls_of(LLVMGetNamedFunction(device->module, MARK_BODY));
  VEC_FOR_EACH (marker, markers) {
    FunctionInfo *info = info_of(device, function_holding(marker));
    info->is_body = info->has_markers = true;
    place_in_file_of(marker);
  }
  VEC_FOR_EACH (routine, device->import->routines) {
    FunctionInfo *info = info_of(device, LLVMGetNamedFunction(device->module, routine->symbol));
    info->has_markers = true;
    VEC_FOR_EACH (clause, routine->directive->clauses) {
      const char *target = map_get(&routine->bound, clause);
      info->is_bound |= clause->kind == CLAUSE_BIND;
      if (target)
        info_of(device, LLVMGetNamedFunction(device->module, target))->has_markers = true;
    }
  }
}

// A routine's loops take their levels from the routine, so they stay in it.
static bool may_inline(const FunctionInfo *info, LLVMValueRef function) {
  return info->is_finished && info->size <= MAX_INLINED_SIZE && !info->has_loops &&
         !info->has_host_directives && !info->is_body && !info->is_bound &&
         !has_attribute(function, "noinline") && !is_replaceable(function);
}

// Inlining would turn `restrict` into scopes that hold for one call only, which the passes that
// reorder iterations do not know.
static void drop_restrict(LLVMValueRef function) {
  for (unsigned i = 1; i <= LLVMCountParams(function); i++)
    LLVMRemoveEnumAttributeAtIndex(function, i, attribute_kind("noalias"));
}

// A constructor is often an alias of its twin for base classes.
static LLVMValueRef callee_through_alias(LLVMValueRef call) {
  if (!LLVMIsACallInst(call) && !LLVMIsAInvokeInst(call))
    return NULL;
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (LLVMIsAGlobalAlias(callee) && LLVMGetLinkage(callee) != LLVMWeakAnyLinkage)
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, LLVMAliasGetAliasee(callee));
  return direct_callee(call);
}

// alloca() gives bytes. A variable-length array of them follows a mark of the stack's height.
static bool is_alloca_call(LLVMValueRef instruction) {
  if (!LLVMIsAAllocaInst(instruction) ||
      LLVMGetAllocatedType(instruction) != LLVMInt8TypeInContext(LLVMGetValueContext(instruction)))
    return false;
  for (LLVMValueRef at = instruction; at; at = LLVMGetPreviousInstruction(at))
    if (direct_callee(at) && starts_with(llvm_name(direct_callee(at)), "llvm.stacksave"))
      return false;
  return true;
}

// What alloca() gives lasts until its function returns, but in a region only to the iteration's
// end.
static void keep_out_of_regions(const FunctionInfo *info, LLVMValueRef alloca) {
  LLVMValueRef function = function_holding(alloca);
  remove_attribute(function, "alwaysinline");
  add_attribute(function, "noinline");
  Loc loc = debug_place(function, NO_LOC);
  loc.line = LLVMGetDebugLocLine(alloca);
  if (info->is_body)
    diag_error(loc, "a loop in a construct cannot call alloca(); move the loop to a function");
}

static void mark_calls_to_inline(Device *device, LLVMValueRef function) {
  FunctionInfo *info = info_of(device, function);
  if (info->is_visited)
    return;
  info->is_visited = true;
  LlvmValues instructions = instructions_of(function);
  info->size = instructions.count;
  VEC_FOR_EACH (instruction, instructions) {
    if (is_alloca_call(instruction) && is_in_cycle(LLVMGetInstructionParent(instruction)))
      keep_out_of_regions(info, instruction);
    LLVMValueRef callee = callee_through_alias(instruction);
    if (!callee || LLVMIsDeclaration(callee) || info_of(device, callee)->has_host_directives)
      continue;
    mark_calls_to_inline(device, callee);
    if (may_inline(info_of(device, callee), callee)) {
      add_call_attribute(instruction, "alwaysinline");
      drop_restrict(callee);
      info->size += info_of(device, callee)->size;
    }
  }
  info->is_finished = true;
}

static void need(Device *device, LLVMValueRef function) {
  FunctionInfo *info = info_of(device, function);
  if (!info->is_needed && !LLVMIsDeclaration(function))
    vec_push(&device->needed, function);
  info->is_needed = true;
}

static void run_function_passes(LLVMValueRef function, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMCantFail(LLVMRunPassesOnFunction(function, pipeline, NULL, options));
  LLVMDisposePassBuilderOptions(options);
}

// A device has no sanitizer runtime, and the checks would part an atomic's load from its store.
static void drop_sanitizer_checks(LLVMValueRef function) {
  static const char name[] = "nosanitize";
  LLVMContextRef context = LLVMGetValueContext(function);
  unsigned is_check = LLVMGetMDKindIDInContext(context, name, sizeof name - 1);
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (branch, instructions) {
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !LLVMGetMetadata(branch, is_check))
      continue;
    // The first successor is where a passed check goes on.
    LLVMSetCondition(branch, LLVMConstAllOnes(LLVMInt1TypeInContext(context)));
  }
}

// Only a body is sure to be device code; the host may call any other function too.
static void simplify(Device *device, LLVMValueRef function) {
  if (info_of(device, function)->has_markers)
    drop_sanitizer_checks(function);
  if (info_of(device, function)->is_body || info_of(device, function)->serves_clause) {
    run_function_passes(function, format("lower-invoke,%s", simplify_branches(function)));
    LlvmValues calls = instructions_of(function);
    VEC_FOR_EACH (call, calls)
      make_math_call_pure(call);
  }
  run_function_passes(function, format("sroa,early-cse,%s", simplify_branches(function)));
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions)
    if (direct_callee(instruction))
      need(device, direct_callee(instruction));
}

// A construct leaves its wait to the next only where the passes see the code between the two.
static void need_launching_callers(Device *device) {
  LlvmValues launchers = {0};
  VEC_FOR_EACH (function, device->needed)
    if (info_of(device, function)->has_host_directives)
      vec_push(&launchers, function);
  LlvmValues callers = find_launching_callers(launchers);
  VEC_FOR_EACH (caller, callers) {
    info_of(device, caller)->has_host_directives |= !info_of(device, caller)->is_needed;
    need(device, caller);
  }
}

bool prepare_device_code(Import *import, LLVMModuleRef module, LlvmValues *needed) {
  Device device = {.import = import, .module = module};
  int errors = diag_error_count();
  classify_functions(&device);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    if (info_of(&device, at)->has_markers || info_of(&device, at)->serves_clause)
      need(&device, at);
  need_launching_callers(&device);
  VEC_FOR_EACH (function, device.needed) {
    // The inliner would delete a function that asks to be inlined, which the other half may call.
    remove_attribute(function, "alwaysinline");
    if (info_of(&device, function)->has_host_directives)
      mark_indirect_variables(import, function);
    else
      mark_calls_to_inline(&device, function);
  }
  if (diag_error_count() > errors || !run_llvm_passes(module, "always-inline", NULL))
    return false;
  VEC_FOR_EACH (function, device.needed) {
    if (!info_of(&device, function)->has_host_directives)
      simplify(&device, function);
    mark_local_variables(import, function);
  }
  *needed = device.needed;
  return true;
}
