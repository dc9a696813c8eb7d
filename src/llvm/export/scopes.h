#ifndef GANGWAY_LLVM_EXPORT_SCOPES_H
#define GANGWAY_LLVM_EXPORT_SCOPES_H

#include "ir/op.h"

// Gives every function a debug scope of its own, and places each of its ops in that scope.
void repair_debug_scopes(Op *module);

// After that, replaces the notes of passes/debug/notes.h.
void describe_variables(Op *module);

// The fields of a loop's annotation other than its places, up to a NULL.
extern const char *const loop_hints[];

// Returns false unless the location is that of inlined code.
bool split_call_site(Loc loc, Loc *callee, Loc *caller);
// The source's name for the function whose scope holds the location, or NULL.
const char *function_name_at(Loc loc);
// That of a function at `loc`; the symbol, if the passes made the function.
const char *source_name_of(const char *symbol, Loc loc);

#endif
