// What OpenMP's device code calls, by the module's own call graph.
#include "frontend/c/import/import.h"

#include "frontend/c/import/debug_info.h"
#include "frontend/directive/omp.h"

static int64_t constant_argument(LLVMValueRef call, unsigned index) {
  return LLVMConstIntGetSExtValue(LLVMGetOperand(call, index));
}

const Directive *marked_directive(const Import *import, LLVMValueRef marker) {
  return import->unit->directives.items[constant_argument(marker, MARKER_NUMBER)];
}

Part marked_part(LLVMValueRef marker) {
  return (Part)constant_argument(marker, MARKER_PART);
}

// ---- Reach

typedef struct {
  Import *import;
  Map seen;
  LlvmValues functions;
} Reach;

static void reach(Reach *r, LLVMValueRef function) {
  if (LLVMIsAGlobalAlias(function))
    function = LLVMAliasGetAliasee(function);
  if (LLVMIsAFunction(function) && set_add(&r->seen, function))
    vec_push(&r->functions, function);
}

// Clang passes the code of a host construct to its runtime, so any mention counts as a call.
static void follow(Reach *r, LLVMValueRef function) {
  const Unit *unit = r->import->unit;
  choose_variants(r->import, function, true);
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      reach(r, LLVMGetOperand(instruction, (unsigned)i));
    LLVMValueRef callee = direct_callee(instruction);
    if (!callee)
      continue;
    if (equals(llvm_name(callee), MARK_HOST_CONSTRUCT))
      note_finding(unit->findings, &unit->findings->device_constructs,
                   unit->host_constructs.items[constant_argument(instruction, 0)].begin);
  }
}

// The file that defines it may have `declare target`. A system's library has not.
static bool may_be_for_device(Import *import, LLVMValueRef function) {
  Loc place = debug_place(function, NO_LOC);
  return place.file && is_user_file(import, place.file) &&
         !starts_with(llvm_name(function), MARKER_PREFIX);
}

void follow_device_calls(Import *import, LLVMModuleRef module) {
  Reach r = {.import = import};
  LlvmValues markers = calls_of(LLVMGetNamedFunction(module, MARK_BODY));
  VEC_FOR_EACH (marker, markers)
    if (marked_directive(import, marker)->leaves & LEAF_TARGET)
      reach(&r, function_holding(marker));
  VEC_FOR_EACH (routine, import->routines)
    if (routine->is_declare_target)
      reach(&r, LLVMGetNamedFunction(module, routine->symbol));
  VEC_FOR_EACH (function, r.functions) {
    if (!LLVMIsDeclaration(function))
      follow(&r, function);
    else if (may_be_for_device(import, function))
      add_routine(import, function, NULL);
  }
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    choose_variants(import, function, false);
}
