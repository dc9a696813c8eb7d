// Splits clang's module. Functions that hold directives, and what device code calls, go through
// mlir-translate; the rest stays in LLVM, where it loses nothing.
#include "frontend/c/import/import.h"

#include "dialect/llvm/itanium.h"
#include "ir/alias.h"
#include "ir/parse.h"
#include "llvm/bridge.h"

#include <llvm-c/Comdat.h>

// Aliases come first, so that none is left without its target.
static LlvmValues symbols_of(LLVMModuleRef module) {
  LlvmValues all = {0};
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
    vec_push(&all, at);
  for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
    vec_push(&all, at);
  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
    vec_push(&all, at);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    vec_push(&all, at);
  return all;
}

// The C API cannot erase an alias. This leaves one that nothing needs, for `globaldce`.
static void abandon_alias(LLVMValueRef alias) {
  LLVMModuleRef module = LLVMGetGlobalParent(alias);
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(module));
  LLVMValueRef target = LLVMAddGlobal(module, byte, "");
  LLVMSetInitializer(target, LLVMConstNull(byte));
  LLVMSetLinkage(target, LLVMPrivateLinkage);
  LLVMAliasSetAliasee(alias, target);
  LLVMSetLinkage(alias, LLVMPrivateLinkage);
  // MLIR needs a name, which LLVM makes unique.
  llvm_rename(alias, MARKER_PREFIX "abandoned");
}

static void erase_symbol(LLVMValueRef symbol) {
  if (LLVMIsAFunction(symbol))
    LLVMDeleteFunction(symbol);
  else if (LLVMIsAGlobalVariable(symbol))
    LLVMDeleteGlobal(symbol);
  else if (LLVMIsAGlobalIFunc(symbol))
    LLVMEraseGlobalIFunc(symbol);
  else
    abandon_alias(symbol);
}

static void copy_function_attributes(LLVMValueRef from, LLVMValueRef to) {
  LLVMSetFunctionCallConv(to, LLVMGetFunctionCallConv(from));
  for (int index = -1; index <= (int)LLVMCountParams(from); index++) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, (unsigned)index);
    LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, (unsigned)index, attributes);
    for (unsigned i = 0; i < count; i++)
      LLVMAddAttributeAtIndex(to, (unsigned)index, attributes[i]);
  }
}

static LLVMValueRef declare_like(LLVMValueRef symbol) {
  LLVMModuleRef module = LLVMGetGlobalParent(symbol);
  LLVMTypeRef type = LLVMGlobalGetValueType(symbol);
  bool is_function = LLVMGetTypeKind(type) == LLVMFunctionTypeKind;
  LLVMValueRef twin =
      is_function ? LLVMAddFunction(module, "", type) : LLVMAddGlobal(module, type, "");
  LLVMSetVisibility(twin, LLVMGetVisibility(symbol));
  LLVMSetUnnamedAddress(twin, LLVMGetUnnamedAddress(symbol));
  if (LLVMIsAFunction(symbol) && LLVMGetFirstUse(symbol))
    copy_function_attributes(symbol, twin);
  if (LLVMIsAGlobalVariable(symbol)) {
    LLVMSetGlobalConstant(twin, LLVMIsGlobalConstant(symbol));
    LLVMSetThreadLocalMode(twin, LLVMGetThreadLocalMode(symbol));
    LLVMSetAlignment(twin, LLVMGetAlignment(symbol));
  }
  return twin;
}

static void make_declaration(LLVMValueRef symbol) {
  const char *name = llvm_name(symbol);
  LLVMValueRef twin = declare_like(symbol);
  LLVMReplaceAllUsesWith(symbol, twin);
  llvm_rename(symbol, "");
  erase_symbol(symbol);
  llvm_rename(twin, name);
}

static bool is_fixed_constant(LLVMValueRef symbol) {
  return LLVMIsAGlobalVariable(symbol) && LLVMIsGlobalConstant(symbol) &&
         !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) != LLVMWeakAnyLinkage;
}

static bool points_only_to_constants(LLVMValueRef value, Map *seen) {
  if (LLVMIsAFunction(value) || !set_add(seen, value))
    return true;
  if (LLVMIsAGlobalAlias(value))
    return LLVMIsAFunction(LLVMAliasGetAliasee(value));
  if (LLVMIsAGlobalValue(value))
    return names_class_constant(llvm_name(value)) ||
           (is_fixed_constant(value) && points_only_to_constants(LLVMGetInitializer(value), seen));
  if (LLVMIsABlockAddress(value))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (!points_only_to_constants(LLVMGetOperand(value, (unsigned)i), seen))
      return false;
  return true;
}

// Device code takes these along, and needs no data clause for them.
static Map plain_constants(LLVMModuleRef module) {
  Map plain = {0};
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (is_fixed_constant(variable) &&
        points_only_to_constants(LLVMGetInitializer(variable), &(Map){0}))
      set_add(&plain, llvm_name(variable));
  return plain;
}

// The symbols that the imported half defines: the functions, and their aliases.
static Map moved_symbols(LLVMModuleRef module, LlvmValues functions) {
  Map moved = {0};
  VEC_FOR_EACH (function, functions)
    set_add(&moved, llvm_name(function));
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
    if (set_has(&moved, llvm_name(LLVMAliasGetAliasee(at))))
      set_add(&moved, llvm_name(at));
  return moved;
}

static void keep_only_moved(Import *import, LLVMModuleRef module, const Map *moved) {
  LLVMSetModuleInlineAsm2(module, "", 0);
  Map plain = plain_constants(module);
  LlvmValues symbols = symbols_of(module);
  VEC_FOR_EACH (symbol, symbols) {
    if (LLVMIsAGlobalVariable(symbol))
      describe_global(import, symbol);
    if (LLVMIsAGlobalObject(symbol))
      LLVMSetComdat(symbol, NULL);
    if (LLVMIsDeclaration(symbol) || set_has(moved, llvm_name(symbol)))
      continue;
    if (LLVMGetLinkage(symbol) == LLVMAppendingLinkage)
      erase_symbol(symbol);
    else if (set_has(&plain, llvm_name(symbol)))
      LLVMSetLinkage(symbol, LLVMAvailableExternallyLinkage);
    else
      make_declaration(symbol);
  }
}

bool is_used(LLVMValueRef value) {
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsAConstant(user) || LLVMIsAGlobalValue(user) || is_used(user))
      return true;
  }
  return false;
}

static void erase_unused(const Import *import, LLVMModuleRef module, const Map *moved) {
  Map bound = {0};
  VEC_FOR_EACH (routine, import->routines)
    VEC_FOR_EACH (clause, routine->directive->clauses)
      if (map_get(&routine->bound, clause))
        set_add(&bound, map_get(&routine->bound, clause));
  LlvmValues symbols = symbols_of(module);
  VEC_FOR_EACH (symbol, symbols) {
    const char *name = llvm_name(symbol);
    if (*name && !set_has(moved, name) && !set_has(&bound, name) &&
        !map_get(&import->device_variables, name) && !is_used(symbol))
      erase_symbol(symbol);
  }
}

// Each half is joined to the other by name, so for now no symbol that they share can be local.
static void split(Import *import, LLVMModuleRef imported, LlvmValues functions,
                  Translation *result) {
  Map moved = moved_symbols(imported, functions), shared = {0};
  keep_only_moved(import, imported, &moved);
  erase_unused(import, imported, &moved);
  LlvmValues symbols = symbols_of(imported);
  VEC_FOR_EACH (symbol, symbols)
    map_put(&shared, llvm_name(symbol), symbol);

  symbols = symbols_of(result->rest);
  VEC_FOR_EACH (symbol, symbols) {
    const char *name = llvm_name(symbol);
    LLVMValueRef twin = map_get(&shared, name);
    bool is_moved = set_has(&moved, name);
    if (twin && *name && is_local_symbol(symbol) && !set_has(&import->bodies, name)) {
      vec_push(&result->internal_names, name);
      LLVMSetLinkage(is_moved ? twin : symbol, LLVMExternalLinkage);
    }
    if (is_moved)
      make_declaration(symbol);
  }
}

static Op *translate_to_mlir(LLVMModuleRef module, const char *source) {
  Op *parsed = import_from_llvm(module, source);
  // Blocks move to other functions, where their arguments' debug scopes would be wrong.
  text_extras.argument_locations = (Map){0};
  return parsed;
}

// The table would stay behind in the other half, where the labels no longer are.
static bool check_label_tables(const Import *import, LLVMValueRef function) {
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
    LlvmValues labels = users_of(LLVMBasicBlockAsValue(b));
    VEC_FOR_EACH (label, labels) {
      LlvmValues users = LLVMIsABlockAddress(label) ? users_of(label) : (LlvmValues){0};
      VEC_FOR_EACH (user, users) {
        if (!LLVMIsAConstant(user))
          continue;
        Loc loc = {.file = intern(import->source->path), .line = LLVMGetDebugLocLine(function)};
        diag_error(loc, "a function with directives, or one that they call, cannot keep the "
                        "addresses of labels in an initialised array");
        return false;
      }
    }
  }
  return true;
}

static bool can_split(const Import *import, LlvmValues functions) {
  VEC_FOR_EACH (function, functions)
    if (!check_label_tables(import, function))
      return false;
  return true;
}

static LlvmValues markers_of(LLVMModuleRef module, const char *name) {
  return calls_of(LLVMGetNamedFunction(module, name));
}

// Only a function with directives of its own is raised.
static void erase_spent_markers(LLVMModuleRef module) {
  Map raised = {0};
  LlvmValues markers = markers_of(module, MARK_DIRECTIVE);
  VEC_FOR_EACH (marker, markers)
    set_add(&raised, function_holding(marker));
  markers = markers_of(module, MARK_PARAMETER);
  VEC_FOR_EACH (marker, markers) {
    if (set_has(&raised, function_holding(marker)))
      continue;
    LLVMValueRef probe = base_address(LLVMGetOperand(marker, 2));
    LLVMInstructionEraseFromParent(marker);
    if (LLVMIsACallInst(probe))
      replace_instruction(probe, LLVMGetPoison(LLVMTypeOf(probe)));
  }
  markers = markers_of(module, MARK_HOST_CONSTRUCT);
  VEC_FOR_EACH (marker, markers)
    LLVMInstructionEraseFromParent(marker);
}

static bool read_declarations(Import *import, LLVMModuleRef module) {
  int errors = diag_error_count();
  LlvmValues markers = markers_of(module, MARK_BODY);
  VEC_FOR_EACH (marker, markers)
    set_add(&import->bodies, llvm_name(function_holding(marker)));
  Annotations annotations = take_annotations(module);
  find_choices(import, module, annotations);
  find_declared(import, module, annotations);
  follow_device_calls(import, module);
  erase_spent_markers(module);
  if (diag_error_count() > errors || import->unit->findings->has_news)
    return false;
  serve_library(import, module, annotations);
  return true;
}

bool import_module(Import *import, LLVMModuleRef module, Translation *result) {
  result->rest = module;
  if (!read_declarations(import, module))
    return false;
  if (import->unit->is_cxx)
    list_classes(result);
  LlvmValues symbols = symbols_of(module);
  VEC_FOR_EACH (symbol, symbols)
    if (!*llvm_name(symbol))
      llvm_rename(symbol, format(".unnamed.%d", symbol_index));

  LLVMModuleRef imported = LLVMCloneModule(module);
  LlvmValues functions = {0};
  if (prepare_device_code(import, imported, &functions) && can_split(import, functions)) {
    split(import, imported, functions, result);
    if (import->source->debug_info ||
        run_llvm_passes(imported, "strip-nonlinetable-debuginfo", NULL))
      result->module = translate_to_mlir(imported, import->source->path);
  }
  LLVMDisposeModule(imported);
  return result->module;
}
