// The value from the last of the iterations that assign a variable, found by reductions.
#ifndef GANGWAY_PASSES_PARALLEL_LAST_ASSIGNMENT_H
#define GANGWAY_PASSES_PARALLEL_LAST_ASSIGNMENT_H

#include "ir/op.h"

bool can_reduce_last_assignment(const Type *type);
// Replaces the uses of the loop's result. `is_assigned` is an i1 at the end of each iteration.
void reduce_last_assignment(Op *loop, int index, Value *is_assigned);

#endif
