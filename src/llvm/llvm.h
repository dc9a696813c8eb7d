// What LLVM's C API lacks or makes long-winded.
#ifndef GANGWAY_LLVM_LLVM_H
#define GANGWAY_LLVM_LLVM_H

#include "support/arena.h"
#include "support/diag.h"
#include "support/map.h"
#include "support/text.h"
#include "support/vec.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

typedef VEC(LLVMValueRef) LlvmValues;
#define LLVM_VALUES(...)                                                                           \
  ((LlvmValues){.items = (LLVMValueRef[]){__VA_ARGS__},                                            \
                .count = (int)(sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))})

// A context that reports through support/diag.h.
LLVMContextRef create_llvm_context(void);
// `features` as for llc's -mattr. Any target but the host must have been initialised.
LLVMTargetMachineRef create_target_machine(const char *triple, const char *cpu,
                                           const char *features);
// Gives a module the triple and data layout of `machine`, or of the host.
void retarget_module(LLVMModuleRef module, LLVMTargetMachineRef machine);
void target_host(LLVMModuleRef module);
// Runs a pipeline written as for opt's -passes, without vectorising. `machine` may be NULL.
bool run_llvm_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);
void run_llvm_passes_on(LLVMValueRef function, const char *pipeline);

// These report a failure, and return NULL or false.
LLVMModuleRef parse_llvm(LLVMContextRef context, const char *bytes, size_t size);
// Reads function bodies only when something needs them.
LLVMModuleRef open_bitcode(LLVMContextRef context, const char *path);
// Copies in what `module` needs of `library`, which is consumed, as internal functions.
bool link_library(LLVMModuleRef module, LLVMModuleRef library);

// Lists, so that the caller may change the module meanwhile.
LlvmValues functions_of(LLVMModuleRef module);
LlvmValues variables_of(LLVMModuleRef module);
LlvmValues instructions_of(LLVMValueRef function);
LlvmValues all_instructions(LLVMModuleRef module);
LlvmValues users_of(LLVMValueRef value);
// The direct calls of a function, which may be NULL.
LlvmValues calls_of(LLVMValueRef function);

// Interned.
const char *llvm_name(LLVMValueRef value);
void llvm_rename(LLVMValueRef value, const char *name);
// A function, variable or alias, or NULL.
LLVMValueRef find_symbol(LLVMModuleRef module, const char *name);
bool is_local_symbol(LLVMValueRef symbol);
// Whether the linker may choose another definition, which behaves differently.
bool is_replaceable(LLVMValueRef function);
void make_internal(LLVMValueRef symbol);
LLVMValueRef declare_function(LLVMModuleRef module, const char *name, LLVMTypeRef type);
// Replaces a definition by a declaration, which it returns.
LLVMValueRef drop_body(LLVMValueRef function);
// A private constant holding the text and a NUL.
LLVMValueRef add_string(LLVMModuleRef module, const char *text);
// Adds an item to an array such as llvm.used or llvm.global_ctors.
void append_to_array(LLVMModuleRef module, const char *name, LLVMValueRef item);

LLVMValueRef function_holding(LLVMValueRef instruction);
bool is_in_cycle(LLVMBasicBlockRef start);
// The function that an instruction calls directly, or NULL.
LLVMValueRef direct_callee(LLVMValueRef instruction);
LlvmValues call_arguments(LLVMValueRef call);
// Whether it is float or double.
bool is_float_or_double(LLVMTypeRef type);
// The address that `pointer` is an offset from.
LLVMValueRef base_address(LLVMValueRef pointer);
// Inserts before the instruction, with its place in the source.
LLVMBuilderRef llvm_builder_before(LLVMValueRef instruction);
// Inserts at the start of the function.
LLVMBuilderRef llvm_builder_at_entry(LLVMValueRef function);
// One that is part of its function's frame.
bool is_fixed_alloca(LLVMValueRef instruction);
void move_before(LLVMValueRef instruction, LLVMValueRef anchor);
// Puts those first, where no inlining can part them from the first block. Returns what follows.
LLVMValueRef gather_fixed_allocas(LLVMValueRef function);
LLVMValueRef build_call_to(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments);
LLVMTypeRef function_type_for(LLVMTypeRef result, LlvmValues arguments);
// Declares the function if need be. A NULL result means void.
LLVMValueRef build_call_named(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LlvmValues arguments);
void set_metadata(LLVMValueRef instruction, const char *kind, LLVMMetadataRef node);
// Says that what the load reads does not change while it can be reached.
void mark_invariant(LLVMValueRef load);
void replace_instruction(LLVMValueRef old, LLVMValueRef replacement);

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)
void copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index);
// A string attribute: the function is `noinline` only until the passes are done. The
// value is how many blocks of its kernels must fit a multiprocessor, or 0.
#define INLINE_LATE "gw-inline-late"
// Function attributes: string ones, and LLVM's own by name.
const char *string_attribute(LLVMValueRef function, const char *key);
void set_string_attribute(LLVMValueRef function, const char *key, const char *value);
void remove_string_attribute(LLVMValueRef function, const char *key);
unsigned attribute_kind(const char *name);
bool has_attribute(LLVMValueRef function, const char *name);
void add_attribute(LLVMValueRef function, const char *name);
void remove_attribute(LLVMValueRef function, const char *name);

#endif
