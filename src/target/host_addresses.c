// Functions, and the constants that describe a class, have the host's addresses in device code.
// Here a declared variable stands for each such address, until the target resolves it. What device
// code reads of those constants comes from a copy, which the runtime makes.
#include "target/device.h"

#include "dialect/llvm/itanium.h"
#include "llvm/data.h"

#include <string.h>

#define PREFIX "__gw_host."

// From a pointer to the function: Fortran has a table of bindings, and a type's description.
enum { TABLE_DEPTH = 2 };

LLVMValueRef host_address(LLVMModuleRef module, const char *symbol) {
  const char *name = format(PREFIX "%s", symbol);
  LLVMValueRef address = LLVMGetNamedGlobal(module, name);
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(module));
  return address ? address : LLVMAddGlobal(module, LLVMArrayType2(byte, 0), name);
}

bool is_host_address(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && starts_with(llvm_name(value), PREFIX);
}

// Only the device library names what the host's code does not.
LLVMValueRef host_symbol(LLVMValueRef address, LLVMModuleRef host) {
  const char *name = llvm_name(address) + strlen(PREFIX);
  LLVMValueRef symbol = find_symbol(host, name);
  return symbol ? symbol : LLVMAddGlobal(host, LLVMGlobalGetValueType(address), name);
}

void resolve_host_addresses(LLVMModuleRef host) {
  LlvmValues variables = variables_of(host);
  VEC_FOR_EACH (variable, variables) {
    if (!is_host_address(variable))
      continue;
    LLVMReplaceAllUsesWith(variable, host_symbol(variable, host));
    LLVMDeleteGlobal(variable);
  }
}

// C++'s, or Flang's description of a derived type.
bool describes_class(LLVMValueRef variable) {
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  const char *record = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return names_class_constant(llvm_name(variable)) ||
         (record && starts_with(record, "_QM__fortran_type_infoTderivedtype"));
}

// ---- Reading the host's constants
//
// Translating any other address leaves it as it is, so these may find too many loads.

typedef struct {
  Map seen, is_listed;
  LlvmValues loads;
} Reads;

static void add_read(Reads *reads, LLVMValueRef load) {
  LLVMValueRef base = base_address(LLVMGetOperand(load, 0));
  if (!LLVMIsAAllocaInst(base) && (!LLVMIsAGlobalValue(base) || is_host_address(base)) &&
      set_add(&reads->is_listed, load))
    vec_push(&reads->loads, load);
}

static bool has_class_tag(LLVMValueRef load) {
  static const char kind[] = "tbaa", tag[] = "vtable pointer";
  LLVMValueRef access = LLVMGetMetadata(
      load, LLVMGetMDKindIDInContext(LLVMGetValueContext(load), kind, sizeof kind - 1));
  unsigned length = 0;
  const char *name =
      access ? LLVMGetMDString(LLVMGetOperand(LLVMGetOperand(access, 0), 0), &length) : NULL;
  return name && length == sizeof tag - 1 && !memcmp(name, tag, length);
}

// Without type-based aliasing, the way to a virtual base shows by its shape: object + table[-n].
static bool leads_to_virtual_base(LLVMValueRef load) {
  LLVMValueRef index = LLVMGetOperand(load, (unsigned)LLVMGetNumOperands(load) - 1);
  LlvmValues entries = users_of(load);
  VEC_FOR_EACH (entry, entries) {
    LLVMValueRef step = LLVMIsAGetElementPtrInst(entry) ? LLVMGetOperand(entry, 1) : NULL;
    bool is_before = step && LLVMIsAConstantInt(step) && LLVMConstIntGetSExtValue(step) < 0;
    LlvmValues offsets = is_before ? users_of(entry) : (LlvmValues){0};
    VEC_FOR_EACH (offset, offsets) {
      LlvmValues sums = LLVMIsALoadInst(offset) ? users_of(offset) : (LlvmValues){0};
      VEC_FOR_EACH (sum, sums)
        if (LLVMIsAGetElementPtrInst(sum) && LLVMGetOperand(sum, 0) == index)
          return true;
    }
  }
  return false;
}

static bool loads_vtable(LLVMValueRef value) {
  return LLVMIsALoadInst(value) && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind &&
         (has_class_tag(value) || leads_to_virtual_base(value));
}

bool reads_vtables(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions)
    if (loads_vtable(instruction))
      return true;
  return false;
}

static bool passes_value_on(LLVMValueRef value) {
  return LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || LLVMIsACastInst(value) ||
         LLVMIsAGetElementPtrInst(value) || LLVMIsAExtractValueInst(value) ||
         LLVMIsAFreezeInst(value) || LLVMIsAConstantExpr(value);
}

// The pointers in a class's constants lead to more of them.
static void read_through(Reads *reads, LLVMValueRef table, bool is_of_class) {
  LlvmValues users = set_add(&reads->seen, table) ? users_of(table) : (LlvmValues){0};
  VEC_FOR_EACH (user, users) {
    if (LLVMIsALoadInst(user))
      add_read(reads, user);
    bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMPointerTypeKind;
    if (is_pointer && (passes_value_on(user) || (is_of_class && LLVMIsALoadInst(user))))
      read_through(reads, user, is_of_class);
  }
}

static void read_sources(Reads *reads, LLVMValueRef value, int depth, Map *seen) {
  if (!set_add(seen, value))
    return;
  if (LLVMIsALoadInst(value) && !loads_vtable(value)) {
    LLVMValueRef table = base_address(LLVMGetOperand(value, 0));
    add_read(reads, value);
    if (depth == 1 && LLVMIsALoadInst(table))
      read_through(reads, table, false);
    if (depth < TABLE_DEPTH)
      read_sources(reads, table, depth + 1, seen);
  }
  for (int i = LLVMIsASelectInst(value) != NULL;
       passes_value_on(value) && i < LLVMGetNumOperands(value); i++)
    read_sources(reads, LLVMGetOperand(value, (unsigned)i), depth, seen);
}

static void translate_reads(LLVMModuleRef module, LlvmValues tables) {
  Reads reads = {0};
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (table, tables)
    read_through(&reads, table, true);
  VEC_FOR_EACH (instruction, instructions)
    if (loads_vtable(instruction))
      read_through(&reads, instruction, true);
  VEC_FOR_EACH (instruction, instructions)
    if (is_pointer_call(instruction))
      read_sources(&reads, LLVMGetCalledValue(instruction), 1, &(Map){0});
  VEC_FOR_EACH (load, reads.loads) {
    LLVMValueRef address = LLVMGetOperand(load, 0);
    if (LLVMTypeOf(address) == pointer_type_in(module))
      LLVMSetOperand(load, 0,
                     build_call_named(llvm_builder_before(load), "__gw_host_constant",
                                      LLVMTypeOf(address), LLVM_VALUES(address)));
  }
}

// ---- Addresses

static void replace_address(LLVMValueRef function) {
  LlvmValues calls = calls_of(function);
  LLVMReplaceAllUsesWith(function,
                         host_address(LLVMGetGlobalParent(function), llvm_name(function)));
  VEC_FOR_EACH (call, calls)
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, function);
}

static bool has_label_addresses(LLVMValueRef function) {
  LlvmValues users = users_of(function);
  VEC_FOR_EACH (user, users)
    if (LLVMIsABlockAddress(user))
      return true;
  return false;
}

static bool holds_host_address(LLVMValueRef value) {
  for (int i = 0; !LLVMIsAGlobalValue(value) && i < LLVMGetNumOperands(value); i++)
    if (holds_host_address(LLVMGetOperand(value, (unsigned)i)))
      return true;
  return is_host_address(value);
}

// The same address in the host's copy of a table of functions, or NULL if it is in no such table.
static LLVMValueRef in_hosts_table(LLVMBuilderRef builder, LLVMValueRef address) {
  LLVMValueRef table = LLVMIsAGlobalVariable(base_address(address));
  if (!table || LLVMIsDeclaration(table) || !holds_host_address(LLVMGetInitializer(table)))
    return NULL;
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetValueContext(table));
  LLVMValueRef original = host_address(LLVMGetGlobalParent(table), llvm_name(table));
  LLVMValueRef offset = LLVMBuildPtrDiff2(builder, byte, address, table, "");
  return address == table ? original : LLVMBuildGEP2(builder, byte, original, &offset, 1, "");
}

// C tells an object's kind by the address of its table, which may be of either side's copy.
static void compare_with_both(LLVMValueRef test, unsigned side) {
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  LLVMBuilderRef builder = llvm_builder_before(LLVMGetNextInstruction(test));
  LLVMValueRef original = predicate == LLVMIntEQ || predicate == LLVMIntNE
                              ? in_hosts_table(builder, LLVMGetOperand(test, side))
                              : NULL;
  if (!original)
    return;
  LLVMValueRef second =
      LLVMBuildICmp(builder, predicate, original, LLVMGetOperand(test, !side), "");
  LLVMValueRef both =
      LLVMBuildBinOp(builder, predicate == LLVMIntEQ ? LLVMOr : LLVMAnd, test, second, "");
  LLVMReplaceAllUsesWith(test, both);
  LLVMSetOperand(both, 0, test);
}

static void compare_tables(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (test, instructions)
    for (unsigned side = 0; LLVMIsAICmpInst(test) && side < 2; side++)
      compare_with_both(test, side);
}

void use_host_addresses(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module), variables = variables_of(module), tables = {0};
  VEC_FOR_EACH (function, functions)
    if (is_address_taken(function) && !has_label_addresses(function))
      replace_address(function);
  VEC_FOR_EACH (variable, variables) {
    if (!describes_class(variable))
      continue;
    vec_push(&tables, host_address(module, llvm_name(variable)));
    LLVMReplaceAllUsesWith(variable, vec_last(&tables));
  }
  compare_tables(module);
  translate_reads(module, tables);
}
