// Building host code, for the passes that prepare calls of the runtime.
#ifndef GANGWAY_PASSES_LAUNCH_HOST_H
#define GANGWAY_PASSES_LAUNCH_HOST_H

#include "dialect/acc/acc.h"
#include "dialect/launch/launch.h"
#include "dialect/llvm/build.h"

// Where the op is, as the runtime's messages want it. The function's name may be NULL.
const char *source_file_of(const Op *op);
const char *source_function_of(const Op *op);
Value *file_name_of(Builder *b, const Op *op);
// Of a direct llvm.call or llvm.invoke; else NULL.
Op *function_called_by(const Op *op);
// Gives the edge a block of its own, and returns the branch that ends it.
Op *split_edge(Op *branch, int successor);
// Moves the body of an acc op to another region, where `code` replaces its terminators.
void move_acc_body(Op *op, Region *target, OpCode code);
// A null pointer if there is no name.
Value *name_or_null(Builder *b, const char *name);
// An integer or index as another integer type.
Value *to_integer(Builder *b, Value *value, const Type *type);
// Stack memory that is allocated once, even if the op is in a loop.
Value *host_temporary(const Op *op, const Type *type);

#endif
