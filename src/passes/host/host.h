// What the files of gw-runtime-calls share. gangway/abi.h describes the calls.
#ifndef GANGWAY_PASSES_HOST_HOST_H
#define GANGWAY_PASSES_HOST_HOST_H

#include "dialect/acc/acc.h"
#include "dialect/llvm/build.h"
#include "gangway/abi.h"

// Where the op is, as the runtime's messages want it.
Value *file_name_of(Builder *b, const Op *op);
Value *function_name_of(Builder *b, const Op *op);
// A null pointer if there is no name.
Value *name_or_null(Builder *b, const char *name);
// An integer or index as another integer type.
Value *to_integer(Builder *b, Value *value, const Type *type);
// Stack memory that is allocated once, even if the op is in a loop.
Value *host_temporary(const Op *op, const Type *type);

// Opens the directive before the op, and carries out its waits and entry actions. Device code is
// given the device addresses of its clauses. Returns the GwDirective.
Value *begin_directive(Op *op, GwDirectiveKind kind);
void end_directive(Builder *b, Value *directive);

// Takes the function's local variables off the device where it returns.
void forget_entered_locals(Op *function);

// `directive` is that of the kernel environment around the op, or NULL.
void lower_launch(Op *op, Value *directive);
void lower_run_gangs(Op *op);
void lower_device_pointer(Op *op, Value *directive);
void lower_device_value(Op *op, Value *directive);

void lower_rows_apart(Op *op, Value *directive);

#endif
