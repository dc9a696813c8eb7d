// `declare variant`. A call goes to the variant that suits its context. Where that depends on the
// processor or on a condition, it goes to a small function that chooses, and whose test of the
// processor folds away in device code.
#include "frontend/c/import/debug_info.h"

#include "gangway/abi/openmp.h"

typedef struct {
  const Variant *variant;
  Selector selector; // less a condition that has turned out to be a constant
  LLVMValueRef function;
  LLVMValueRef condition; // a function, or NULL
} Candidate;
typedef VEC(const Candidate *) Candidates;

typedef struct Choices {
  Map candidates; // a base function -> Candidates
  Map finished;   // the functions whose calls have been seen to
  Map choosers;   // by what they choose among
  Map bodies;     // an outlined body -> its directive
} Choices;

// ---- What there is

static void add_candidate(Choices *choices, const Variant *variant, Annotation annotation) {
  LLVMValueRef base = annotation.symbol,
               condition = LLVMGetAggregateElement(annotation.arguments, 1);
  if (LLVMIsAGlobalVariable(base)) {
    base = LLVMGetInitializer(base);
    LLVMSetInitializer(annotation.symbol, LLVMConstNull(LLVMTypeOf(base)));
  }
  Candidate candidate = {variant, variant->selector,
                         LLVMGetAggregateElement(annotation.arguments, 0),
                         LLVMIsAFunction(condition)};
  if (!LLVMIsAFunction(candidate.function)) {
    diag_error(token_loc(variant->pragma), "a variant must be a function that is not a member");
    return;
  }
  if (!candidate.condition) {
    candidate.selector.conditions.count = 0;
    candidate.selector.processors &= LLVMIsNull(condition) ? 0 : RUNS_ANYWHERE;
  }
  if (!map_get(&choices->candidates, base))
    map_put(&choices->candidates, base, NEW(Candidates));
  Candidates *list = map_get(&choices->candidates, base);
  vec_push(list, arena_copy(&candidate, sizeof candidate));
}

void find_choices(Import *import, LLVMModuleRef module, Annotations annotations) {
  Choices *choices = import->choices = NEW(Choices);
  VEC_FOR_EACH (annotation, annotations)
    if (annotation_number(annotation, MARK_VARIANT) >= 0)
      add_candidate(choices,
                    &import->unit->variants.items[annotation_number(annotation, MARK_VARIANT)],
                    annotation);
  LlvmValues markers = calls_of(LLVMGetNamedFunction(module, MARK_BODY));
  VEC_FOR_EACH (marker, markers)
    map_put(&choices->bodies, function_holding(marker), marked_directive(import, marker));
}

// A variant for `simd` may take vectors, and then only a vectoriser could call it.
static bool is_callable(const Candidate *candidate, LLVMValueRef base) {
  unsigned appended = (unsigned)candidate->variant->interops.count;
  if (appended ? LLVMCountParams(candidate->function) == LLVMCountParams(base) + appended
               : LLVMGlobalGetValueType(candidate->function) == LLVMGlobalGetValueType(base))
    return true;
  if (!names_construct(&candidate->selector, "simd"))
    diag_error(token_loc(candidate->variant->pragma), "'%s' does not have the type of '%s'",
               spell_compact(candidate->variant->function), token_text(candidate->variant->name));
  return false;
}

static Candidates ranked(Candidates all, LLVMValueRef base, Strings constructs,
                         Processor processor) {
  Selectors selectors = {0};
  Candidates callable = {0}, best = {0};
  VEC_FOR_EACH (candidate, all)
    if (is_callable(candidate, base)) {
      vec_push(&callable, candidate);
      vec_push(&selectors, &candidate->selector);
    }
  Ranking ranking = rank_selectors(selectors, constructs, processor);
  VEC_FOR_EACH (place, ranking)
    vec_push(&best, callable.items[place]);
  return best;
}

// ---- Functions that choose

typedef struct {
  LLVMValueRef function, base;
  LLVMBuilderRef builder;
  LLVMTypeRef number;
} Chooser;

static LLVMValueRef begin_interop(const Chooser *c, Tokens types) {
  LLVMContextRef context = LLVMGetTypeContext(c->number);
  return build_call_named(
      c->builder, "__gw_omp_interop_init", LLVMPointerTypeInContext(context, 0),
      LLVM_VALUES(LLVMConstInt(c->number, (unsigned)GW_OMP_DEFAULT_DEVICE, false),
                  LLVMConstInt(c->number, find_outer(types, "targetsync") != NULL, false),
                  LLVMConstInt(c->number, GW_OMP_CUDA, false)));
}

// Without a candidate it calls the base.
static void call_and_return(const Chooser *c, const Candidate *candidate) {
  LlvmValues arguments = {0};
  int count = (int)LLVMCountParams(c->function);
  for (int i = 0; i < count; i++)
    vec_push(&arguments, LLVMGetParam(c->function, (unsigned)i));
  for (int i = 0; candidate && i < candidate->variant->interops.count; i++)
    vec_push(&arguments, begin_interop(c, candidate->variant->interops.items[i]));
  LLVMValueRef result =
      build_call_to(c->builder, candidate ? candidate->function : c->base, arguments.items);
  for (int i = count; i < arguments.count; i++)
    build_call_named(c->builder, "__gw_omp_interop_destroy", NULL, LLVM_VALUES(arguments.items[i]));
  if (LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(c->builder);
  else
    LLVMBuildRet(c->builder, result);
}

// Leaves the builder where the number is not zero, and returns the other block.
static LLVMBasicBlockRef branch_on(const Chooser *c, LLVMValueRef number) {
  LLVMContextRef context = LLVMGetTypeContext(c->number);
  LLVMBasicBlockRef yes = LLVMAppendBasicBlockInContext(context, c->function, ""),
                    no = LLVMAppendBasicBlockInContext(context, c->function, "");
  LLVMBuildCondBr(c->builder, LLVMBuildIsNotNull(c->builder, number, ""), yes, no);
  LLVMPositionBuilderAtEnd(c->builder, yes);
  return no;
}

static void try_in_turn(const Chooser *c, Candidates candidates) {
  VEC_FOR_EACH (candidate, candidates) {
    LLVMBasicBlockRef next =
        candidate->condition ? branch_on(c, build_call_to(c->builder, candidate->condition, NULL))
                             : NULL;
    call_and_return(c, candidate);
    if (!next)
      return;
    LLVMPositionBuilderAtEnd(c->builder, next);
  }
  call_and_return(c, NULL);
}

static const char *key_of(Candidates candidates) {
  Text key = {0};
  VEC_FOR_EACH (candidate, candidates)
    text_format(&key, " %p", (const void *)candidate);
  return intern(text_string(&key));
}

static LLVMValueRef build_chooser(LLVMValueRef base, Candidates host, Candidates gpu) {
  LLVMModuleRef module = LLVMGetGlobalParent(base);
  LLVMContextRef context = LLVMGetModuleContext(module);
  Chooser c = {LLVMAddFunction(module, MARKER_PREFIX "omp_choose", LLVMGlobalGetValueType(base)),
               base, LLVMCreateBuilderInContext(context), LLVMInt32TypeInContext(context)};
  make_internal(c.function);
  for (unsigned i = 0; i <= LLVMCountParams(base); i++)
    copy_attributes(base, c.function, i);
  LLVMPositionBuilderAtEnd(c.builder, LLVMAppendBasicBlockInContext(context, c.function, ""));
  if (key_of(host) != key_of(gpu)) {
    LLVMBasicBlockRef on_gpu = branch_on(
        &c, build_call_named(c.builder, "__gw_omp_is_initial_device", c.number, (LlvmValues){0}));
    try_in_turn(&c, host);
    LLVMPositionBuilderAtEnd(c.builder, on_gpu);
  }
  try_in_turn(&c, gpu);
  LLVMDisposeBuilder(c.builder);
  return c.function;
}

static LLVMValueRef function_for(Choices *choices, LLVMValueRef base, Candidates host,
                                 Candidates gpu) {
  const Candidate *first = host.count ? host.items[0] : gpu.count ? gpu.items[0] : NULL;
  if (!first)
    return base;
  if (key_of(host) == key_of(gpu) && !first->condition && !first->variant->interops.count)
    return first->function;
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(base)))
    diag_error(token_loc(first->variant->pragma),
               "this variant is chosen at run time, so its function cannot take '...'");
  const char *key = intern(format("%s,%s", key_of(host), key_of(gpu)));
  if (!map_get(&choices->choosers, key)) {
    map_put(&choices->choosers, key, build_chooser(base, host, gpu));
    set_add(&choices->finished, map_get(&choices->choosers, key));
  }
  return map_get(&choices->choosers, key);
}

// ---- Calls

// The statement of a `dispatch`, as far as it has been read.
typedef struct {
  DispatchMode mode;
  const char *name; // NULL outside such a statement
  LLVMValueRef call;
  LlvmValues questions; // the calls of MARK_ADJUSTS
} Dispatch;

typedef struct {
  const Import *import;
  bool may_run_on_gpu;
  Dispatch dispatch;
} Caller;

static Strings constructs_around(const Import *import, LLVMValueRef call) {
  const Directive *directive = map_get(&import->choices->bodies, function_holding(call));
  if (directive)
    return context_at(import->unit->contexts, directive->pragma + 1).constructs;
  unsigned length = 0;
  const char *file = LLVMGetDebugLocFilename(call, &length);
  Loc loc = {.file = length ? intern_bytes(file, length) : NULL,
             .line = LLVMGetDebugLocLine(call),
             .column = LLVMGetDebugLocColumn(call)};
  return context_at_location(import->unit->contexts, loc).constructs;
}

// Returns the host's candidates.
static Candidates redirect(const Caller *caller, LLVMValueRef call, bool is_dispatched) {
  Choices *choices = caller->import->choices;
  LLVMValueRef base = direct_callee(call);
  const Candidates *all = map_get(&choices->candidates, base);
  Strings constructs = constructs_around(caller->import, call);
  constructs.capacity = 0;
  if (is_dispatched)
    vec_push(&constructs, "dispatch");
  Candidates host = ranked(*all, base, constructs, RUNS_ON_HOST),
             gpu = caller->may_run_on_gpu ? ranked(*all, base, constructs, RUNS_ON_GPU) : host;
  LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                 function_for(choices, base, host, gpu));
  return host;
}

static void answer_question(LLVMValueRef question, Candidates candidates) {
  int position = (int)LLVMConstIntGetZExtValue(LLVMGetOperand(question, 0));
  bool is_adjusted = candidates.count && adjusts(candidates.items[0]->variant, position);
  if (candidates.count && candidates.items[0]->condition)
    diag_error(token_loc(candidates.items[0]->variant->pragma),
               "a variant cannot have a condition where 'adjust_args' applies");
  replace_instruction(question, LLVMConstInt(LLVMTypeOf(question), is_adjusted, false));
}

static void end_dispatch(Caller *caller) {
  Dispatch dispatch = caller->dispatch;
  Candidates chosen = dispatch.call && dispatch.mode != DISPATCH_NO_VARIANTS
                          ? redirect(caller, dispatch.call, dispatch.mode == DISPATCH_IN_CONTEXT)
                          : (Candidates){0};
  VEC_FOR_EACH (question, dispatch.questions)
    answer_question(question, chosen);
  caller->dispatch = (Dispatch){0};
}

static void begin_dispatch(Caller *caller, LLVMValueRef marker) {
  size_t length;
  caller->dispatch =
      (Dispatch){.mode = (DispatchMode)LLVMConstIntGetZExtValue(LLVMGetOperand(marker, 0)),
                 .name = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(marker, 1)), &length)};
}

// The dispatched call is the last of that name; any before it is among its arguments.
static void visit_call(Caller *caller, LLVMValueRef call, const Candidates *all) {
  Dispatch *dispatch = &caller->dispatch;
  if (dispatch->name && is(all->items[0]->variant->name, dispatch->name)) {
    LLVMValueRef earlier = dispatch->call;
    dispatch->call = call;
    call = earlier;
  }
  if (call)
    redirect(caller, call, false);
}

static void visit(Caller *caller, LLVMValueRef call) {
  const char *name = llvm_name(direct_callee(call));
  const Candidates *all = map_get(&caller->import->choices->candidates, direct_callee(call));
  if (all) {
    visit_call(caller, call, all);
  } else if (equals(name, MARK_ADJUSTS)) {
    vec_push(&caller->dispatch.questions, call);
  } else if (equals(name, MARK_DISPATCH) || equals(name, MARK_DISPATCHED)) {
    end_dispatch(caller);
    if (equals(name, MARK_DISPATCH))
      begin_dispatch(caller, call);
    LLVMInstructionEraseFromParent(call);
  }
}

void choose_variants(const Import *import, LLVMValueRef function, bool may_run_on_gpu) {
  Choices *choices = import->choices;
  bool has_work = choices->candidates.count ||
                  LLVMGetNamedFunction(LLVMGetGlobalParent(function), MARK_DISPATCH);
  if (!has_work || !set_add(&choices->finished, function))
    return;
  Caller caller = {.import = import, .may_run_on_gpu = may_run_on_gpu};
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions)
    if (direct_callee(instruction))
      visit(&caller, instruction);
  end_dispatch(&caller);
}
