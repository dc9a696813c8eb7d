// PTX cannot name the host's symbols. Each such address is a word in one of the module's variables,
// which the runtime fills in when it loads the module; see GwPtxWord.
#include "target/nvptx/nvptx.h"

#include <llvm-c/Target.h>

static const char WORDS[] = "gw.ptx_words";

typedef struct {
  LLVMModuleRef host;
  LLVMValueRef variable;
  const char *name; // that it will have
  LlvmValues records;
} Words;

// The same address as a constant of the host's module, or NULL if it is not the host's.
static LLVMValueRef on_host(LLVMValueRef value, LLVMModuleRef host) {
  if (is_host_address(value))
    return host_symbol(value, host);
  LLVMValueRef base = LLVMIsAConstantExpr(value) ? on_host(LLVMGetOperand(value, 0), host) : NULL;
  if (!base || LLVMGetConstOpcode(value) != LLVMGetElementPtr)
    return base;
  LlvmValues indices = {0};
  for (int i = 1; i < LLVMGetNumOperands(value); i++)
    vec_push(&indices, LLVMGetOperand(value, (unsigned)i));
  return LLVMConstGEP2(LLVMGetGEPSourceElementType(value), base, indices.items,
                       (unsigned)indices.count);
}

static void find_words(Words *words, LLVMValueRef value, uint64_t offset) {
  LLVMModuleRef host = words->host;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(words->variable));
  LLVMValueRef address = on_host(value, host);
  if (address)
    vec_push(&words->records,
             CONST_RECORD(host, add_string(host, words->name), const_i64(host, offset), address));
  bool is_record = LLVMIsAConstantStruct(value);
  if (!is_record && !LLVMIsAConstantArray(value))
    return;
  for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++) {
    LLVMValueRef part = LLVMGetOperand(value, i);
    find_words(words, part,
               offset + (is_record ? LLVMOffsetOfElement(layout, LLVMTypeOf(value), i)
                                   : i * LLVMABISizeOfType(layout, LLVMTypeOf(part))));
  }
}

static void list_words(Words *words, const DeviceFile *file) {
  LLVMValueRef variable = words->variable;
  int before = words->records.count;
  words->name = is_local_symbol(variable) ? format("__gw_words_%s_%d", file->id, before)
                                          : llvm_name(variable);
  find_words(words, LLVMGetInitializer(variable), 0);
  if (words->records.count == before)
    return;
  llvm_rename(variable, words->name);
  LLVMSetLinkage(variable, LLVMExternalLinkage);
  LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr);
  LLVMSetGlobalConstant(variable, false);
  LLVMSetExternallyInitialized(variable, true);
}

// Instructions load the addresses from variables of their own.
static void load_addresses(LLVMModuleRef module, LlvmValues addresses) {
  Map slots = {0};
  VEC_FOR_EACH (address, addresses)
    map_put(&slots, address, add_data(module, "gw.address", address));
  route_variables(module, &slots, load_slot);
  VEC_FOR_EACH (address, addresses)
    if (!LLVMGetFirstUse(map_get(&slots, address)))
      LLVMDeleteGlobal(map_get(&slots, address));
}

void leave_addresses_to_runtime(TargetCode *code, LLVMModuleRef host) {
  LlvmValues variables = variables_of(code->module), addresses = {0};
  VEC_FOR_EACH (variable, variables)
    if (is_host_address(variable))
      vec_push(&addresses, variable);
  load_addresses(code->module, addresses);
  Words words = {.host = host};
  variables = variables_of(code->module);
  VEC_FOR_EACH (variable, variables) {
    words.variable = variable;
    if (addresses.count && !LLVMIsDeclaration(variable))
      list_words(&words, code->file);
  }
  VEC_FOR_EACH (address, addresses) {
    LLVMReplaceAllUsesWith(address, LLVMConstNull(LLVMTypeOf(address)));
    LLVMDeleteGlobal(address);
  }
  if (!words.records.count)
    return;
  vec_push(&words.records, LLVMConstNull(LLVMTypeOf(words.records.items[0])));
  // External until it is described, so that the host's optimiser keeps it.
  LLVMSetLinkage(add_table(host, WORDS, words.records), LLVMExternalLinkage);
}

LLVMValueRef describe_words(LLVMModuleRef host) {
  LLVMValueRef table = LLVMGetNamedGlobal(host, WORDS);
  if (table)
    make_internal(table);
  return address_or_null(host, table);
}
