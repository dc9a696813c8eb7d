// Lowering gw.reduction_copy, a private array that stands in for a reduction's variable.
#ifndef GANGWAY_PASSES_SCHEDULE_REDUCTION_COPY_H
#define GANGWAY_PASSES_SCHEDULE_REDUCTION_COPY_H

#include "ir/op.h"

// If the copy is only ever combined into, accumulates into its target instead, and erases it.
bool bypass_reduction_copy(Op *copy);
// Lets one copy serve all iterations of the scf.for loops around it, which must be sequential.
void hoist_reduction_copy(Op *copy);
// Replaces the copy with an alloca and loops, and returns that alloca.
Op *expand_reduction_copy(Op *copy);
// Whether no other thread can reach the memory.
bool is_thread_private(Value *address);

#endif
