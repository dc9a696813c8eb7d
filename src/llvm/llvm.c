// Helpers over LLVM's C API; see llvm.h.
#include "llvm/llvm.h"

#include "support/files.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <stdlib.h>
#include <string.h>

static void report_diagnostic(LLVMDiagnosticInfoRef info, void *unused) {
  (void)unused;
  char *text = LLVMGetDiagInfoDescription(info);
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
    diag_error(NO_LOC, "%s", text);
  else if (LLVMGetDiagInfoSeverity(info) == LLVMDSWarning)
    diag_warning(NO_LOC, "%s", text);
  LLVMDisposeMessage(text);
}

static void report_fatal(const char *reason) {
  diag_error(NO_LOC, "LLVM cannot go on: %s", reason);
  exit(1);
}

LLVMContextRef create_llvm_context(void) {
  LLVMInstallFatalErrorHandler(report_fatal);
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, report_diagnostic, NULL);
  return context;
}

LLVMTargetMachineRef create_target_machine(const char *triple, const char *cpu,
                                           const char *features) {
  LLVMInitializeNativeTarget();
  LLVMTargetRef target;
  char *message;
  if (LLVMGetTargetFromTriple(triple, &target, &message))
    report_fatal(message);
  return LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelAggressive,
                                 LLVMRelocPIC, LLVMCodeModelDefault);
}

void target_host(LLVMModuleRef module) {
  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetMachineRef machine = create_target_machine(triple, "", "");
  retarget_module(module, machine);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeMessage(triple);
}

void retarget_module(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  char *triple = LLVMGetTargetMachineTriple(machine);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetTarget(module, triple);
  LLVMSetModuleDataLayout(module, layout);
  LLVMDisposeTargetData(layout);
  LLVMDisposeMessage(triple);
}

bool run_llvm_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, false);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
  LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (error)
    report_fatal(LLVMGetErrorMessage(error));
  return diag_error_count() == 0;
}

void run_llvm_passes_on(LLVMValueRef function, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMCantFail(LLVMRunPassesOnFunction(function, pipeline, NULL, options));
  LLVMDisposePassBuilderOptions(options);
}

LLVMModuleRef parse_llvm(LLVMContextRef context, const char *bytes, size_t size) {
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, size, "");
  LLVMModuleRef module = NULL;
  char *message;
  if (LLVMParseIRInContext2(context, buffer, &module, &message)) {
    diag_error(NO_LOC, "cannot read LLVM code: %s", message);
    LLVMDisposeMessage(message);
  }
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

LLVMModuleRef open_bitcode(LLVMContextRef context, const char *path) {
  size_t size;
  const char *bytes = file_read(path, &size);
  LLVMModuleRef module = NULL;
  if (bytes)
    LLVMGetBitcodeModuleInContext2(
        context, LLVMCreateMemoryBufferWithMemoryRange(bytes, size, path, false), &module);
  return module;
}

// The linker takes a linkonce definition only if something refers to it.
static void make_optional(LlvmValues symbols) {
  VEC_FOR_EACH (symbol, symbols) {
    if (!LLVMIsDeclaration(symbol) && !is_local_symbol(symbol) &&
        LLVMGetLinkage(symbol) != LLVMAppendingLinkage)
      LLVMSetLinkage(symbol, LLVMLinkOnceODRLinkage);
  }
}

bool link_library(LLVMModuleRef module, LLVMModuleRef library) {
  if (!library)
    return false;
  make_optional(functions_of(library));
  make_optional(variables_of(library));
  LLVMSetTarget(library, LLVMGetTarget(module));
  LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
  if (LLVMLinkModules2(module, library))
    return false;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
      make_internal(function);
  }
  return true;
}

LlvmValues functions_of(LLVMModuleRef module) {
  LlvmValues list = {0};
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    vec_push(&list, f);
  return list;
}

LlvmValues variables_of(LLVMModuleRef module) {
  LlvmValues list = {0};
  for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
    vec_push(&list, v);
  return list;
}

static void add_instructions(LlvmValues *list, LLVMValueRef function) {
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
    for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
      vec_push(list, i);
  }
}

LlvmValues instructions_of(LLVMValueRef function) {
  LlvmValues list = {0};
  add_instructions(&list, function);
  return list;
}

LlvmValues all_instructions(LLVMModuleRef module) {
  LlvmValues list = {0};
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    add_instructions(&list, f);
  return list;
}

LlvmValues users_of(LLVMValueRef value) {
  LlvmValues list = {0};
  Map seen = {0};
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
    if (set_add(&seen, LLVMGetUser(use)))
      vec_push(&list, LLVMGetUser(use));
  }
  return list;
}

LlvmValues calls_of(LLVMValueRef function) {
  LlvmValues calls = {0};
  LlvmValues users = function ? users_of(function) : calls;
  VEC_FOR_EACH (user, users) {
    if (direct_callee(user) == function)
      vec_push(&calls, user);
  }
  return calls;
}

const char *llvm_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return intern_bytes(length ? name : "", length);
}

void llvm_rename(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef find_symbol(LLVMModuleRef module, const char *name) {
  LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
  if (!symbol)
    symbol = LLVMGetNamedGlobal(module, name);
  return symbol ? symbol : LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

bool is_replaceable(LLVMValueRef function) {
  return LLVMGetLinkage(function) == LLVMWeakAnyLinkage ||
         LLVMGetLinkage(function) == LLVMLinkOnceAnyLinkage;
}

bool is_local_symbol(LLVMValueRef symbol) {
  LLVMLinkage linkage = LLVMGetLinkage(symbol);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

void make_internal(LLVMValueRef symbol) {
  if (!is_local_symbol(symbol))
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
  if (LLVMIsAGlobalObject(symbol))
    LLVMSetComdat(symbol, NULL);
}

LLVMValueRef declare_function(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMGetNamedFunction(module, name);
  return function ? function : LLVMAddFunction(module, name, type);
}

LLVMValueRef drop_body(LLVMValueRef function) {
  const char *name = llvm_name(function);
  LLVMValueRef declaration =
      LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
  LLVMReplaceAllUsesWith(function, declaration);
  LLVMDeleteFunction(function);
  llvm_rename(declaration, name);
  return declaration;
}

LLVMValueRef add_string(LLVMModuleRef module, const char *text) {
  LLVMValueRef bytes =
      LLVMConstStringInContext2(LLVMGetModuleContext(module), text, strlen(text), false);
  LLVMValueRef string = LLVMAddGlobal(module, LLVMTypeOf(bytes), "gw.string");
  LLVMSetInitializer(string, bytes);
  LLVMSetGlobalConstant(string, true);
  LLVMSetLinkage(string, LLVMPrivateLinkage);
  LLVMSetUnnamedAddress(string, LLVMGlobalUnnamedAddr);
  LLVMSetAlignment(string, 1);
  return string;
}

void append_to_array(LLVMModuleRef module, const char *name, LLVMValueRef item) {
  LlvmValues items = {0};
  LLVMValueRef old = LLVMGetNamedGlobal(module, name);
  if (old) {
    for (int i = 0; i < LLVMGetNumOperands(LLVMGetInitializer(old)); i++)
      vec_push(&items, LLVMGetOperand(LLVMGetInitializer(old), (unsigned)i));
    LLVMDeleteGlobal(old);
  }
  vec_push(&items, item);
  LLVMValueRef value = LLVMConstArray2(LLVMTypeOf(item), items.items, (uint64_t)items.count);
  LLVMValueRef array = LLVMAddGlobal(module, LLVMTypeOf(value), name);
  LLVMSetInitializer(array, value);
  LLVMSetLinkage(array, LLVMAppendingLinkage);
}

LLVMValueRef function_holding(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

bool is_in_cycle(LLVMBasicBlockRef start) {
  VEC(LLVMBasicBlockRef) blocks = {0};
  Map seen = {0};
  vec_push(&blocks, start);
  VEC_FOR_EACH (block, blocks) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
      if (set_add(&seen, LLVMGetSuccessor(end, i)))
        vec_push(&blocks, LLVMGetSuccessor(end, i));
  }
  return set_has(&seen, start);
}

LLVMValueRef direct_callee(LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
    return NULL;
  return LLVMIsAFunction(LLVMGetCalledValue(instruction));
}

LlvmValues call_arguments(LLVMValueRef call) {
  LlvmValues arguments = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    vec_push(&arguments, LLVMGetOperand(call, i));
  return arguments;
}

bool is_float_or_double(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMFloatTypeKind || LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

LLVMValueRef base_address(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) ||
         (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

// One builder serves all callers, so each must be done with it before asking again.
static LLVMBuilderRef shared_builder(LLVMContextRef context) {
  static LLVMBuilderRef builder;
  static LLVMContextRef owner;
  if (owner != context) {
    builder = LLVMCreateBuilderInContext(context);
    owner = context;
  }
  return builder;
}

LLVMBuilderRef llvm_builder_before(LLVMValueRef instruction) {
  LLVMBuilderRef builder = shared_builder(LLVMGetValueContext(instruction));
  LLVMPositionBuilderBefore(builder, instruction);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
  return builder;
}

LLVMBuilderRef llvm_builder_at_entry(LLVMValueRef function) {
  LLVMContextRef context = LLVMGetValueContext(function);
  LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
  if (!entry)
    entry = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMBuilderRef builder = shared_builder(context);
  LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  return builder;
}

bool is_fixed_alloca(LLVMValueRef instruction) {
  return LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
         !LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(instruction));
}

void move_before(LLVMValueRef instruction, LLVMValueRef anchor) {
  LLVMInstructionRemoveFromParent(instruction);
  LLVMInsertIntoBuilder(llvm_builder_before(anchor), instruction);
}

LLVMValueRef gather_fixed_allocas(LLVMValueRef function) {
  LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
  while (is_fixed_alloca(start))
    start = LLVMGetNextInstruction(start);
  for (LLVMValueRef at = start, next; at; at = next) {
    next = LLVMGetNextInstruction(at);
    if (is_fixed_alloca(at))
      move_before(at, start);
  }
  return start;
}

LLVMValueRef build_call_to(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments) {
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                        LLVMCountParams(function), "");
}

LLVMTypeRef function_type_for(LLVMTypeRef result, LlvmValues arguments) {
  LLVMTypeRef *types = NEW_ARRAY(LLVMTypeRef, arguments.count);
  for (int i = 0; i < arguments.count; i++)
    types[i] = LLVMTypeOf(arguments.items[i]);
  return LLVMFunctionType(result, types, (unsigned)arguments.count, false);
}

LLVMValueRef build_call_named(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LlvmValues arguments) {
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  LLVMTypeRef type = function_type_for(
      result ? result : LLVMVoidTypeInContext(LLVMGetModuleContext(module)), arguments);
  return LLVMBuildCall2(builder, type, declare_function(module, name, type), arguments.items,
                        (unsigned)arguments.count, "");
}

void set_metadata(LLVMValueRef instruction, const char *kind, LLVMMetadataRef node) {
  LLVMContextRef context = LLVMGetValueContext(instruction);
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind)),
                  LLVMMetadataAsValue(context, node));
}

void mark_invariant(LLVMValueRef load) {
  set_metadata(load, "invariant.load", LLVMMDNodeInContext2(LLVMGetValueContext(load), NULL, 0));
}

void replace_instruction(LLVMValueRef old, LLVMValueRef replacement) {
  LLVMReplaceAllUsesWith(old, replacement);
  LLVMInstructionEraseFromParent(old);
}

void copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, index);
  LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
  LLVMGetAttributesAtIndex(from, index, attributes);
  for (unsigned i = 0; i < count; i++)
    LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

const char *string_attribute(LLVMValueRef function, const char *key) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, key, (unsigned)strlen(key));
  if (!attribute)
    return NULL;
  unsigned length;
  const char *value = LLVMGetStringAttributeValue(attribute, &length);
  return arena_string(length ? value : "", length);
}

void set_string_attribute(LLVMValueRef function, const char *key, const char *value) {
  LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                          LLVMCreateStringAttribute(LLVMGetValueContext(function), key,
                                                    (unsigned)strlen(key), value,
                                                    (unsigned)strlen(value)));
}

void remove_string_attribute(LLVMValueRef function, const char *key) {
  LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, key, (unsigned)strlen(key));
}

unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool has_attribute(LLVMValueRef function, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind(name)) != NULL;
}

void add_attribute(LLVMValueRef function, const char *name) {
  LLVMAddAttributeAtIndex(
      function, WHOLE_FUNCTION,
      LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind(name), 0));
}

void remove_attribute(LLVMValueRef function, const char *name) {
  LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind(name));
}
