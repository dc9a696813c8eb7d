// Finds the functions and variables that `routine` and `declare target` apply to, and the functions
// that routines bind.
#include "frontend/c/import/import.h"

#include "dialect/launch/marks.h"
#include "frontend/c/import/debug_info.h"

typedef struct {
  Import *import;
  LLVMModuleRef module;
  Annotations annotations;
} Finder;

static const Directive *sequential_routine(const Import *import, LLVMValueRef function) {
  Token *place = import->unit->source.begin;
  Directive *routine = parse_directive(place, lex_line("acc routine seq", place));
  routine->loc = debug_place(function, routine->loc);
  return routine;
}

// A directive may stand on both a declaration and its definition.
void add_routine(Import *import, LLVMValueRef function, const Directive *directive) {
  if (map_get(&import->routine_of, llvm_name(function)))
    return;
  Routine *routine = NEW(Routine);
  *routine = (Routine){.symbol = llvm_name(function),
                       .directive = directive ? directive : sequential_routine(import, function),
                       .is_declare_target = !directive};
  map_put(&import->routine_of, routine->symbol, routine);
  vec_push(&import->routines, routine);
}

static const char *initial_value(LLVMValueRef variable) {
  if (LLVMIsDeclaration(variable))
    return NULL;
  if (LLVMGetNamedGlobal(LLVMGetGlobalParent(variable), "llvm.global_ctors"))
    return INITIAL_CONSTRUCTED;
  return LLVMIsNull(LLVMGetInitializer(variable)) ? INITIAL_ZERO : INITIAL_VALUE;
}

static void add_variable(Import *import, LLVMValueRef variable, NameRole role) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable));
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  bool is_known = LLVMTypeIsSized(type) && LLVMABISizeOfType(layout, type);
  DeviceVariable declared = {role == NAMES_LINK, initial_value(variable), {0}};
  if (is_known && (!LLVMIsDeclaration(variable) || is_used(variable)))
    map_put(&import->device_variables, llvm_name(variable), arena_copy(&declared, sizeof declared));
}

// What an initial value points to is on the device too. The linker must not overlap such strings.
static void follow_pointers(Import *import, LLVMValueRef variable, Map *seen) {
  DeviceVariable *declared = map_get(&import->device_variables, llvm_name(variable));
  if (!declared || !declared->initial || declared->is_link || !set_add(seen, variable))
    return;
  InitialPointers pointers =
      find_initial_pointers(variable, equals(declared->initial, INITIAL_CONSTRUCTED));
  VEC_FOR_EACH (pointer, pointers) {
    Attrs parts = {0};
    vec_push(&parts, attr_int(I64, pointer.offset));
    if (pointer.target && !map_get(&import->device_variables, llvm_name(pointer.target)))
      add_variable(import, pointer.target, NAMES_FOR_DEVICE);
    if (pointer.target && map_get(&import->device_variables, llvm_name(pointer.target))) {
      LLVMSetUnnamedAddress(pointer.target, LLVMNoUnnamedAddr);
      vec_push(&parts, attr_string(llvm_name(pointer.target)));
      follow_pointers(import, pointer.target, seen);
    }
    vec_push(&declared->pointers, attr_array(parts));
  }
}

// Clang has compiled such a function only because we asked for its address.
static bool is_idle(LLVMValueRef function) {
  return !is_used(function) &&
         (is_local_symbol(function) || LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage);
}

static void add_named(const Finder *f, const Named *named, LLVMValueRef symbol) {
  Findings *findings = f->import->unit->findings;
  if (LLVMIsAGlobalAlias(symbol))
    symbol = LLVMAliasGetAliasee(symbol);
  if (LLVMIsAFunction(symbol)) {
    if (named->role != NAMES_EXTERN && !is_idle(symbol))
      add_routine(f->import, symbol, named->role == NAMES_ROUTINE ? named->directive : NULL);
  } else if (LLVMIsAGlobalVariable(symbol) && named->role != NAMES_ROUTINE) {
    add_variable(f->import, symbol, named->role);
  } else {
    note_finding(findings, &findings->unanswered, question_key(named->place, named->name));
  }
}

typedef struct {
  const Named *named;
  LLVMValueRef symbol;
} Answer;
typedef VEC(Answer) Answers;

// The variables that hold the addresses must not count as uses.
static Answers take_answers(const Finder *f) {
  const Unit *unit = f->import->unit;
  Answers answers = {0};
  VEC_FOR_EACH (annotation, f->annotations) {
    int number = annotation_number(annotation, MARK_NAMED);
    if (number < 0)
      continue;
    vec_push(&answers, (Answer){&unit->names.items[number], LLVMGetInitializer(annotation.symbol)});
    LLVMSetInitializer(annotation.symbol, LLVMConstNull(LLVMGlobalGetValueType(annotation.symbol)));
  }
  for (int i = 0; i < unit->names.count; i++) {
    const Named *named = &unit->names.items[i];
    if (named->role == NAMES_EXTERN || is_answerable(unit, named->place, named->name))
      continue;
    LlvmValues functions = look_up_functions(f->module, named->place, spell_compact(named->name));
    VEC_FOR_EACH (function, functions)
      vec_push(&answers, (Answer){named, function});
  }
  return answers;
}

static bool is_ours(LLVMValueRef symbol) {
  return LLVMIsAGlobalVariable(symbol) &&
         starts_with(debug_name(debug_global_variable(symbol)), MARKER_PREFIX);
}

static void add_annotated(const Finder *f, Annotation annotation) {
  LLVMValueRef symbol = annotation.symbol;
  bool is_declared = equals(annotation.text, MARK_FOR_DEVICE) && !is_ours(symbol) &&
                     is_user_file(f->import, annotation.file);
  if (LLVMIsAFunction(symbol) && is_declared && !set_has(&f->import->bodies, llvm_name(symbol)) &&
      !is_idle(symbol))
    add_routine(f->import, symbol, NULL);
  if (LLVMIsAGlobalVariable(symbol) && !map_get(&f->import->device_variables, llvm_name(symbol)) &&
      (is_declared || (equals(annotation.text, MARK_STATIC) && !LLVMIsGlobalConstant(symbol))))
    add_variable(f->import, symbol, NAMES_FOR_DEVICE);
}

static bool is_lambda(LLVMValueRef function) {
  return debug_is_unnamed_class(debug_function_scope(function));
}

// A lambda's first parameter is its closure. One that captures nothing can stand for a function,
// or a function for it, through this adapter.
static LLVMValueRef adapt(LLVMValueRef target, LLVMValueRef routine) {
  unsigned count = LLVMCountParams(routine), dropped = is_lambda(routine),
           added = is_lambda(target);
  if (dropped == added || count - dropped + added != LLVMCountParams(target))
    return target;
  LLVMModuleRef module = LLVMGetGlobalParent(routine);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMValueRef adapter = LLVMAddFunction(module, format("%s.bound", llvm_name(target)),
                                         LLVMGlobalGetValueType(routine));
  LLVMSetLinkage(adapter, LLVMInternalLinkage);
  LlvmValues arguments = {0};
  if (added)
    vec_push(&arguments, LLVMGetUndef(LLVMPointerTypeInContext(context, 0)));
  for (unsigned i = dropped; i < count; i++)
    vec_push(&arguments, LLVMGetParam(adapter, i));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, adapter, ""));
  LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(target), target,
                                     arguments.items, (unsigned)arguments.count, "");
  if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(builder);
  else
    LLVMBuildRet(builder, call);
  LLVMDisposeBuilder(builder);
  return adapter;
}

static LlvmValues bound_candidates(const Finder *finder, const Directive *directive,
                                   const char *name) {
  LlvmValues found = look_up_functions(finder->module, directive->pragma, name);
  VEC_FOR_EACH (annotation, finder->annotations)
    if (equals(annotation.text, format(MARK_LAMBDA "%s", name)))
      vec_push(&found, annotation.symbol);
  return found;
}

// A string is a symbol, but real C++ also writes a function's plain name in it.
static void resolve_bind(const Finder *finder, Routine *routine, const Clause *bind) {
  LLVMValueRef function = LLVMGetNamedFunction(finder->module, routine->symbol);
  LLVMValueRef target = LLVMGetNamedFunction(finder->module, bind_target(bind));
  LlvmValues overloads = bound_candidates(finder, routine->directive, bind_target(bind));
  VEC_FOR_EACH (overload, overloads)
    if (!target || LLVMGlobalGetValueType(overload) == LLVMGlobalGetValueType(function))
      target = overload;
  if (target)
    target = adapt(target, function);
  if (target && LLVMGlobalGetValueType(target) != LLVMGlobalGetValueType(function))
    directive_error(routine->directive, "'bind' names '%s', whose type is not the routine's",
                    bind_target(bind));
  else if (target)
    map_put(&routine->bound, bind, llvm_name(target));
}

// A `routine` says more than `declare target` does, so those come first.
void find_declared(Import *import, LLVMModuleRef module, Annotations annotations) {
  Finder finder = {import, module, annotations};
  Answers answers = take_answers(&finder);
  VEC_FOR_EACH (annotation, annotations) {
    int number = annotation_number(annotation, MARK_ROUTINE);
    if (number >= 0 && LLVMIsAFunction(annotation.symbol))
      add_routine(import, annotation.symbol, import->unit->directives.items[number]);
  }
  VEC_FOR_EACH (answer, answers)
    if (answer.named->role == NAMES_ROUTINE)
      add_named(&finder, answer.named, answer.symbol);
  VEC_FOR_EACH (answer, answers)
    if (answer.named->role != NAMES_ROUTINE)
      add_named(&finder, answer.named, answer.symbol);
  VEC_FOR_EACH (annotation, annotations)
    add_annotated(&finder, annotation);
  Map followed = {0};
  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
    follow_pointers(import, at, &followed);
  VEC_FOR_EACH (routine, import->routines)
    VEC_FOR_EACH (clause, routine->directive->clauses)
      if (clause->kind == CLAUSE_BIND)
        resolve_bind(&finder, routine, clause);
}
