// Finds the functions that `routine` directives apply to, and those that they bind.
#include "frontend/c/import/import.h"

#include <ctype.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Import *import;
  LLVMModuleRef module;
  Map by_name; // a name in the source -> LlvmValues
  Map found;
} Finder;

// The last name of `_Z3foo...` or `_ZN2ns3fooE...`. Other symbols are their own names, and so is
// what is local to a function, such as an outlined body.
static const char *source_name(const char *symbol) {
  if (!starts_with(symbol, "_Z") || starts_with(symbol, "_ZZ"))
    return symbol;
  const char *at = symbol + 2, *name = symbol;
  bool is_nested = *at == 'N';
  for (int depth = 0; *at && depth >= 0;) {
    if (!isdigit((unsigned char)*at)) {
      depth += (*at == 'I') - (*at == 'E');
      at++;
      continue;
    }
    char *text;
    size_t length = strtoul(at, &text, 10);
    length = strnlen(text, length);
    if (!depth && at[-1] != 'B')
      name = intern_bytes(text, length);
    if (!is_nested)
      break;
    at = text + length;
  }
  return name;
}

static void index_function(Finder *finder, const char *name, LLVMValueRef function) {
  LlvmValues *functions = map_get(&finder->by_name, name);
  if (!functions)
    map_put(&finder->by_name, name, functions = NEW(LlvmValues));
  vec_push(functions, function);
}

static LlvmValues functions_named(const Finder *finder, const char *name) {
  const LlvmValues *functions = map_get(&finder->by_name, name);
  return functions ? *functions : (LlvmValues){0};
}

static void add_routine(Finder *finder, LLVMValueRef function, const Directive *directive) {
  // A directive may stand on both a declaration and its definition.
  if (!LLVMIsAFunction(function) || !set_add(&finder->found, function))
    return;
  Routine *routine = NEW(Routine);
  *routine = (Routine){.symbol = llvm_name(function), .directive = directive};
  vec_push(&finder->import->routines, routine);
}

static void read_annotations(Finder *finder) {
  LLVMValueRef table = LLVMGetNamedGlobal(finder->module, "llvm.global.annotations");
  LLVMValueRef rows = table ? LLVMGetInitializer(table) : NULL;
  for (int i = 0; rows && i < LLVMGetNumOperands(rows); i++) {
    LLVMValueRef row = LLVMGetOperand(rows, (unsigned)i), function = LLVMGetOperand(row, 0);
    LLVMValueRef string = LLVMGetInitializer(LLVMGetOperand(row, 1));
    size_t length;
    const char *text = LLVMIsAConstantDataArray(string) ? LLVMGetAsString(string, &length) : "";
    if (starts_with(text, MARK_ROUTINE))
      add_routine(finder, function,
                  finder->import->directives.items[strtol(text + strlen(MARK_ROUTINE), NULL, 10)]);
    if (starts_with(text, MARK_LAMBDA))
      index_function(finder, intern(text + strlen(MARK_LAMBDA)), function);
  }
  // Annotations never reach an object file, but would keep their functions alive.
  if (table)
    LLVMDeleteGlobal(table);
}

static bool is_lambda(LLVMValueRef function) {
  const char *name = llvm_name(function);
  return strstr(name, "clE") && (strstr(name, "$_") || strstr(name, "Ul"));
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

// A string is a symbol, but real C++ also writes a function's plain name in it.
static void resolve_bind(const Finder *finder, Routine *routine, const Clause *bind) {
  LLVMValueRef function = LLVMGetNamedFunction(finder->module, routine->symbol);
  LLVMValueRef target = LLVMGetNamedFunction(finder->module, bind_target(bind));
  LlvmValues overloads = functions_named(finder, bind_target(bind));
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

void find_routines(Import *import, LLVMModuleRef module) {
  Finder finder = {.import = import, .module = module};
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    index_function(&finder, source_name(llvm_name(at)), at);
  read_annotations(&finder);
  VEC_FOR_EACH (directive, import->directives) {
    if (is_empty(directive->routine_name))
      continue;
    LlvmValues functions = functions_named(&finder, token_text(directive->routine_name.end - 1));
    VEC_FOR_EACH (function, functions)
      add_routine(&finder, function, directive);
  }
  VEC_FOR_EACH (routine, import->routines)
    VEC_FOR_EACH (clause, routine->directive->clauses)
      if (clause->kind == CLAUSE_BIND)
        resolve_bind(&finder, routine, clause);
}
