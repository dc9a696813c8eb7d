// The steps that targets share in making device code from the host's LLVM module:
//
//   extract.c  copies what the kernels and exported routines reach, and adds the device library
//   globals.c  sends their accesses to host variables through pointer slots
//   calls.c    follows the call graph, and chooses what to inline
//   pointer_calls.c, host_addresses.c  let it use the host's pointers to functions, and its objects
//   stops.c    replaces what it cannot run, and may never reach, by stops
//   x86.c, extended.c  replace what is particular to the host's processor, where they can
//   spill.c    moves large local arrays from the stack to the heap
//   check.c    refuses what is left that a GPU cannot do
#ifndef GANGWAY_TARGET_DEVICE_H
#define GANGWAY_TARGET_DEVICE_H

#include "dialect/gw/function_marks.h"
#include "target/target.h"

// String attributes of functions, beside those of function_marks.h.
#define ROUTINE_MARK "gw-routine"
#define CALLABLE_MARK "gw-callable" // a pointer may lead to it; the value is the host's symbol

#define DEVICE_FUNCTION "__gw_device_function"
#define FUNCTION_TABLE_PREFIX "__gw_functions_"

// Marks the routines' clones for a form of regions, or with NULL the routines themselves.
void mark_routines(LLVMModuleRef module, Strings routines, const char *form);
bool is_kernel(LLVMValueRef function);
// A routine that this file defines for others, or one that it takes from them.
bool is_exported(LLVMValueRef function);
bool is_imported(LLVMValueRef function);

// A copy with no constructors, aliases or assembly, in which variables are only declared.
LLVMModuleRef detached_copy(LLVMModuleRef host);
LLVMModuleRef extract_device_module(LLVMModuleRef host);
// Adds the common device library, folds the questions about the device, removes what they guard,
// and routes the host's variables.
bool specialise_for_target(TargetCode *code);
// `name` is that of a folder of runtime/devlib.
LLVMModuleRef open_device_library(LLVMContextRef context, const char *name);
bool link_device_library(LLVMModuleRef module, const char *name);
// A variable that the device library marks GW_SHARED.
bool is_block_variable(LLVMValueRef variable);
// Consumes the parts. NULL after an error.
LLVMModuleRef link_parts(JoinedParts parts);

void route_globals(TargetCode *code);
// Computes an address at the start of a function.
typedef LLVMValueRef AddressBuilder(LLVMBuilderRef builder, LLVMValueRef variable, void *detail);
// Replaces each variable that is a key of `details` by an address that its users compute.
void route_variables(LLVMModuleRef module, const Map *details, AddressBuilder *build_address);
// An AddressBuilder whose detail is a variable that holds the address.
AddressBuilder load_slot;
// The kernels whose code can come to use `value`.
LlvmValues kernels_reaching(LLVMValueRef value);

// The functions with bodies that a function may call, directly or through a pointer. `known`
// remembers the answers.
LlvmValues callees_of(LLVMValueRef function, Map *known);
bool is_recursive(LLVMValueRef function, Map *known);
bool has_one_use(LLVMValueRef function);
bool is_address_taken(LLVMValueRef function);
// Asks for every function to be inlined, as far as the code then stays in proportion to its source.
void mark_for_inlining(LLVMModuleRef module);

bool is_pointer_call(LLVMValueRef instruction);
bool is_callable(LLVMValueRef function);
// Whether other files' device code may call this function of the host's module through a pointer.
bool is_offered_by_address(LLVMValueRef function);
// Marks the functions of `module`, a fresh copy of `host`, that pointers may lead to.
void keep_callables(LLVMModuleRef module, LLVMModuleRef host);
// Those that hold such a call, and their callers.
LlvmValues functions_calling_pointers(LLVMModuleRef module);
// Leaves host addresses for the target to resolve, and a table of GwFunction with this name.
bool route_pointer_calls(TargetCode *code);
const char *function_table_name(const DeviceFile *file);

// What stands for the host's address of a symbol, and that symbol in the host's module.
LLVMValueRef host_address(LLVMModuleRef module, const char *symbol);
bool is_host_address(LLVMValueRef value);
LLVMValueRef host_symbol(LLVMValueRef address, LLVMModuleRef host);
// For device code that has been linked into the host's module.
void resolve_host_addresses(LLVMModuleRef host);
bool describes_class(LLVMValueRef variable);
bool reads_vtables(LLVMModuleRef module);
void use_host_addresses(LLVMModuleRef module);

void replace_host_instructions(LLVMModuleRef module);
void fold_extended_constants(LLVMModuleRef module);

// "file:line" in the user's code.
const char *place_text(LLVMValueRef instruction);
void stop_at_throws(LLVMModuleRef module);
bool stop_where_callables_fail(const TargetCode *code);

// Afterwards every frame has a fixed size, and the target's library must be linked again.
void spill_large_arrays(const TargetCode *code);
uint64_t frame_bytes(LLVMValueRef function);

// The names that the target's library defines or declares.
Map supplied_functions(const TargetCode *code);
typedef struct Checker Checker;
Checker *create_checker(const TargetCode *code);
// Why the device cannot run the instruction, or NULL.
const char *instruction_problem(Checker *checker, LLVMValueRef instruction);
bool check_device_module(const TargetCode *code);

#endif
