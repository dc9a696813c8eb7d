// What OpenMP's device code calls, by the module's own call graph.
#include "frontend/c/import/import.h"

#include "frontend/c/import/debug_info.h"
#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

typedef VEC(unsigned) Leaves;

static int64_t constant_argument(LLVMValueRef call, unsigned index) {
  return LLVMConstIntGetSExtValue(LLVMGetOperand(call, index));
}

const Directive *marked_directive(const Import *import, LLVMValueRef marker) {
  return import->unit->directives.items[constant_argument(marker, MARKER_NUMBER)];
}

Part marked_part(LLVMValueRef marker) {
  return (Part)constant_argument(marker, MARKER_PART);
}

// ---- Variants

static void add_context(const Directive *directive, unsigned leaves, Leaves *context) {
  if (directive->outer && !(leaves & LEAF_TARGET))
    add_context(directive->outer, directive->outer->leaves, context);
  // A composite construct nests its leaves in another order than their ops do.
  static const Leaf order[] = {LEAF_TARGET,   LEAF_TEAMS, LEAF_DISTRIBUTE,
                               LEAF_PARALLEL, LEAF_FOR,   LEAF_SIMD};
  for (int i = 0; i < COUNT_OF(order); i++)
    if (leaves & order[i])
      vec_push(context, order[i]);
}

// Section 7.3 of OpenMP 5.2: a match with an inner construct counts for more. 0 if it has none.
static uint64_t score(const Variant *variant, Leaves context) {
  uint64_t sum = 1;
  int place = context.count;
  for (int i = variant->constructs.count - 1; i >= 0; i--) {
    do
      place--;
    while (place >= 0 && context.items[place] != variant->constructs.items[i]);
    if (place < 0)
      return 0;
    sum += UINT64_C(1) << (place < 60 ? place : 60);
  }
  return sum;
}

static const Variant *variant_of(const Import *import, Annotation annotation) {
  return &import->unit->variants.items[annotation_number(annotation, MARK_VARIANT)];
}

static void set_callee(LLVMValueRef call, LLVMValueRef function) {
  LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, function);
}

// Not seeing the target, clang chooses by the host's constructs around it. A call of a variant that
// the code does not name can only be such a choice.
static void undo_host_choice(const Import *import, Annotations variants, Tokens code,
                             LLVMValueRef call) {
  VEC_FOR_EACH (annotation, variants)
    if (annotation.argument == direct_callee(call) &&
        !find_word(code, token_text(variant_of(import, annotation)->function.end - 1)))
      set_callee(call, annotation.symbol);
}

static void choose_variant(const Import *import, Annotations variants, Leaves context,
                           LLVMValueRef call) {
  LLVMValueRef base = direct_callee(call);
  uint64_t best = 0;
  VEC_FOR_EACH (annotation, variants) {
    if (annotation.symbol != base || score(variant_of(import, annotation), context) <= best)
      continue;
    best = score(variant_of(import, annotation), context);
    set_callee(call, annotation.argument);
  }
}

// The body and the lambdas that are written in it, which have the same constructs around them.
static LlvmValues code_of(const Import *import, LLVMValueRef body) {
  LlvmValues functions = functions_of(LLVMGetGlobalParent(body)), code = {0};
  VEC_FOR_EACH (function, functions) {
    if (function == body ||
        (!set_has(&import->bodies, llvm_name(function)) && debug_is_local_to(function, body)))
      vec_push(&code, function);
  }
  return code;
}

static void choose_in_body(const Import *import, Annotations variants, LLVMValueRef marker) {
  const Directive *directive = marked_directive(import, marker);
  Tokens written = scan_statement(directive->pragma + 1).tokens;
  Leaves context = {0};
  add_context(directive, directive->leaves & (marked_part(marker) == PART_LOOP ? ~0U : LEAF_TARGET),
              &context);
  LlvmValues functions = code_of(import, function_holding(marker));
  VEC_FOR_EACH (function, functions) {
    LlvmValues instructions = instructions_of(function);
    VEC_FOR_EACH (instruction, instructions) {
      if (!direct_callee(instruction))
        continue;
      undo_host_choice(import, variants, written, instruction);
      choose_variant(import, variants, context, instruction);
    }
  }
}

void choose_variants(Import *import, LLVMModuleRef module, Annotations annotations) {
  Annotations variants = {0};
  VEC_FOR_EACH (annotation, annotations) {
    if (annotation_number(annotation, MARK_VARIANT) < 0 || !LLVMIsAFunction(annotation.argument))
      continue;
    vec_push(&variants, annotation);
    const Variant *variant = variant_of(import, annotation);
    if (variant->constructs.count == 1 && variant->constructs.items[0] == LEAF_TARGET)
      map_put(&import->target_variants, annotation.symbol, variant);
  }
  LlvmValues markers =
      variants.count ? calls_of(LLVMGetNamedFunction(module, MARK_BODY)) : (LlvmValues){0};
  VEC_FOR_EACH (marker, markers)
    if (marked_directive(import, marker)->leaves)
      choose_in_body(import, variants, marker);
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

// Such a function has one body for the host and the device.
static void check_variant(const Reach *r, LLVMValueRef call) {
  const Variant *variant = map_get(&r->import->target_variants, direct_callee(call));
  if (variant && !set_has(&r->import->bodies, llvm_name(function_holding(call))))
    diag_error(token_loc(variant->pragma),
               "a variant for 'target' is chosen only by calls that stand in a target construct, "
               "but '%s' calls its function",
               debug_function_name(function_holding(call)));
}

// Clang passes the code of a host construct to its runtime, so any mention counts as a call.
static void follow(Reach *r, LLVMValueRef function) {
  const Unit *unit = r->import->unit;
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      reach(r, LLVMGetOperand(instruction, (unsigned)i));
    LLVMValueRef callee = direct_callee(instruction);
    if (!callee)
      continue;
    check_variant(r, instruction);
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
}
