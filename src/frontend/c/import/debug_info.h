// Reading clang's debug information, for what LLVM's types do not say.
#ifndef GANGWAY_FRONTEND_C_IMPORT_DEBUG_INFO_H
#define GANGWAY_FRONTEND_C_IMPORT_DEBUG_INFO_H

#include "frontend/c/import/import.h"

// Nodes are metadata wrapped as values, as the C API hands out their operands. NULL is `void`.
typedef LLVMValueRef DebugNode;

// Of a variable, a member, a type or a function; "" if it has none.
const char *debug_name(DebugNode node);
// The type of a variable or a member, or what a pointer, reference or array is of.
DebugNode debug_base_type(DebugNode node);
bool debug_is_reference(DebugNode type);
// The member of a class at that offset, or NULL.
DebugNode debug_member_at(DebugNode type, uint64_t bytes);
// An LLVM type of the same size, which is a scalar if the type is; NULL if the size is not fixed.
const Type *debug_storage_type(DebugNode type);
Declared debug_describe(const char *name, DebugNode type);
// `member` is a closure's.
Capture debug_describe_capture(DebugNode member);
// Whether the type, without its qualifiers, is a class that has no name.
bool debug_is_unnamed_class(DebugNode type);

// NULL if there is none.
DebugNode debug_global_variable(LLVMValueRef global);
// The class that the function is a member of, or NULL.
DebugNode debug_function_scope(LLVMValueRef function);
Loc debug_place(LLVMValueRef function, Loc fallback);

#endif
