// Finds the source's variables in a function, from its debug records, and marks their addresses.
// Regions name a variable by its address, so one that clang reaches through a pointer must come to
// have a single value for it.
#include "frontend/c/import/debug_info.h"

#include "dialect/llvm/types.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  LLVMValueRef address;
  DebugNode variable;
  LLVMMetadataRef expression;
} Record;
typedef VEC(Record) Records;

typedef struct {
  Import *import;
  LLVMValueRef function;
  LLVMBuilderRef builder;
} Marking;

static DebugNode as_node(LLVMValueRef near, LLVMMetadataRef metadata) {
  return LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(near)), metadata);
}

static Records declarations_in(LLVMValueRef function) {
  Records records = {0};
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (instruction, instructions) {
    for (LLVMDbgRecordRef at = LLVMGetFirstDbgRecord(instruction); at;
         at = LLVMGetNextDbgRecord(at)) {
      LLVMValueRef address = LLVMDbgRecordGetKind(at) == LLVMDbgRecordDeclare
                                 ? LLVMDbgVariableRecordGetValue(at, 0)
                                 : NULL;
      if (address)
        vec_push(&records, (Record){address, as_node(address, LLVMDbgVariableRecordGetVariable(at)),
                                    LLVMDbgVariableRecordGetExpression(at)});
    }
  }
  return records;
}

static LLVMValueRef mark(Marking *m, LLVMValueRef address, Declared declared) {
  LLVMModuleRef module = LLVMGetGlobalParent(m->function);
  LLVMTypeRef number = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
  LLVMTypeRef type =
      LLVMFunctionType(LLVMTypeOf(address), (LLVMTypeRef[]){LLVMTypeOf(address), number}, 2, false);
  LLVMValueRef marker = LLVMGetNamedFunction(module, MARK_VARIABLE);
  LLVMValueRef arguments[] = {address,
                              LLVMConstInt(number, (unsigned)m->import->declared.count, false)};
  vec_push(&m->import->declared, declared);
  return LLVMBuildCall2(m->builder, type,
                        marker ? marker : LLVMAddFunction(module, MARK_VARIABLE, type), arguments,
                        2, "");
}

// Returns the address itself if the object's size is not fixed.
static LLVMValueRef mark_object(Marking *m, LLVMValueRef address, const char *name,
                                DebugNode type) {
  Declared declared = debug_describe(name, type);
  declared.type = debug_storage_type(type);
  return declared.type ? mark(m, address, declared) : address;
}

static void replace_loads(LLVMValueRef address, LLVMValueRef replacement) {
  LlvmValues users = users_of(address);
  VEC_FOR_EACH (user, users)
    if (LLVMIsALoadInst(user))
      replace_instruction(user, replacement);
}

static LLVMValueRef only_store(LLVMValueRef address) {
  LLVMValueRef store = NULL;
  LlvmValues users = users_of(address);
  VEC_FOR_EACH (user, users) {
    if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 1) != address)
      continue;
    if (store)
      return NULL;
    store = user;
  }
  return store;
}

static LLVMValueRef mark_capture(Marking *m, LLVMValueRef field, DebugNode member) {
  Capture capture = debug_describe_capture(member);
  if (capture.is_reference)
    field = LLVMBuildLoad2(m->builder, LLVMTypeOf(field), field, "");
  return capture.variable->type ? mark(m, field, *capture.variable) : field;
}

// To the user, what a lambda has captured are variables, not members of its closure.
static void mark_captures(Marking *m, LLVMValueRef closure, DebugNode type) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(m->function));
  Map marked = {0};
  LlvmValues users = users_of(closure);
  VEC_FOR_EACH (user, users) {
    if (!LLVMIsAGetElementPtrInst(user) || LLVMGetNumOperands(user) != 3)
      continue;
    LLVMTypeRef fields = LLVMGetGEPSourceElementType(user);
    unsigned index = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(user, 2));
    DebugNode member = debug_member_at(type, LLVMOffsetOfElement(layout, fields, index));
    if (!member)
      continue;
    LLVMValueRef address = map_get(&marked, member);
    if (!address) {
      address =
          mark_capture(m, LLVMBuildStructGEP2(m->builder, fields, closure, index, ""), member);
      map_put(&marked, member, address);
    }
    LLVMValueRef source = LLVMIsACallInst(address) ? LLVMGetOperand(address, 0) : address;
    if (LLVMIsALoadInst(source))
      replace_loads(user, address);
    else
      replace_instruction(user, address);
  }
}

// `slot` holds a pointer that is set once.
static void mark_referent(Marking *m, LLVMValueRef slot, const char *name, DebugNode referent) {
  LLVMValueRef store = only_store(slot);
  if (!store)
    return;
  LLVMValueRef target = LLVMGetOperand(store, 0);
  LLVMPositionBuilderBefore(m->builder, store);
  if (equals(name, "this") && debug_is_unnamed_class(referent)) {
    replace_loads(slot, target);
    mark_captures(m, target, referent);
  } else {
    replace_loads(slot, mark_object(m, target, name, referent));
  }
}

// A struct that is passed or returned in memory.
static void mark_argument(Marking *m, LLVMValueRef argument, const char *name, DebugNode type) {
  LLVMPositionBuilderBefore(m->builder,
                            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(m->function)));
  LLVMValueRef address = mark_object(m, argument, name, type);
  if (address == argument)
    return;
  LLVMReplaceAllUsesWith(argument, address);
  LLVMSetOperand(address, 0, argument);
}

// Where the pointer to the variable lies, from the record's address; negative if it is direct.
// The C API shows an expression only as text.
static long pointer_offset(Record record) {
  static const char offset[] = "DW_OP_plus_uconst, ";
  char *text = LLVMPrintValueToString(as_node(record.address, record.expression));
  const char *sum = strstr(text, offset);
  long bytes = !strstr(text, "DW_OP_deref)") ? -1
               : sum                         ? strtol(sum + strlen(offset), NULL, 10)
                                             : 0;
  LLVMDisposeMessage(text);
  return bytes;
}

// The body of an OpenMP task loads a shared variable's address from its context at each mention,
// and a private one's once.
static void mark_task_variable(Marking *m, Record record, const char *name, DebugNode type) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(m->function));
  bool is_private = LLVMIsAAllocaInst(record.address) != NULL;
  LLVMValueRef address = NULL;
  type = debug_is_reference(type) ? debug_base_type(type) : type;
  LlvmValues users = users_of(record.address);
  VEC_FOR_EACH (user, users) {
    if (is_private && LLVMIsALoadInst(user)) {
      LLVMPositionBuilderBefore(m->builder, user);
      replace_instruction(
          user, mark_object(m, LLVMBuildLoad2(m->builder, LLVMTypeOf(user), record.address, ""),
                            name, type));
    } else if (!is_private && LLVMIsAGetElementPtrInst(user) && LLVMGetNumOperands(user) == 3) {
      LLVMTypeRef fields = LLVMGetGEPSourceElementType(user);
      unsigned index = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(user, 2));
      if ((long)LLVMOffsetOfElement(layout, fields, index) != pointer_offset(record))
        continue;
      LLVMPositionBuilderBefore(m->builder, LLVMGetNextInstruction(record.address));
      if (!address) {
        LLVMValueRef field = LLVMBuildStructGEP2(m->builder, fields, record.address, index, "");
        address =
            mark_object(m, LLVMBuildLoad2(m->builder, LLVMTypeOf(field), field, ""), name, type);
      }
      replace_loads(user, address);
    }
  }
}

static Marking begin_marking(Import *import, LLVMValueRef function) {
  return (Marking){import, function,
                   LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)))};
}

void mark_indirect_variables(Import *import, LLVMValueRef function) {
  Marking m = begin_marking(import, function);
  Records records = declarations_in(function);
  VEC_FOR_EACH (record, records) {
    const char *name = debug_name(record.variable);
    DebugNode type = debug_base_type(record.variable);
    if (starts_with(llvm_name(function), ".omp_outlined.") && LLVMIsAInstruction(record.address) &&
        pointer_offset(record) >= 0)
      mark_task_variable(&m, record, name, type);
    else if (LLVMIsAArgument(record.address))
      mark_argument(&m, record.address, name, type);
    else if (LLVMIsAAllocaInst(record.address) &&
             (debug_is_reference(type) || equals(name, "this")))
      mark_referent(&m, record.address, name, debug_base_type(type));
  }
  LLVMDisposeBuilder(m.builder);
}

void mark_local_variables(Import *import, LLVMValueRef function) {
  Marking m = begin_marking(import, function);
  Records records = declarations_in(function);
  Map marked = {0};
  VEC_FOR_EACH (record, records) {
    if (!LLVMIsAAllocaInst(record.address) || !set_add(&marked, record.address))
      continue;
    LLVMPositionBuilderBefore(m.builder, LLVMGetNextInstruction(record.address));
    mark(&m, record.address,
         debug_describe(debug_name(record.variable), debug_base_type(record.variable)));
  }
  LLVMDisposeBuilder(m.builder);
}

void describe_global(Import *import, LLVMValueRef global) {
  DebugNode variable = debug_global_variable(global);
  if (variable) {
    Declared declared = debug_describe(debug_name(variable), debug_base_type(variable));
    map_put(&import->globals, llvm_name(global), arena_copy(&declared, sizeof declared));
  }
  // The other half describes it to the debugger.
  LLVMGlobalClearMetadata(global);
}
