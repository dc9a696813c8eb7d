// What the generic passes know of an op's effects: only what its row declares.
#ifndef GANGWAY_PASSES_GENERIC_DEAD_OPS_H
#define GANGWAY_PASSES_GENERIC_DEAD_OPS_H

#include "ir/op.h"

bool only_reads(const Op *op);
// Whether the op, or one that it holds, may do more than read and allocate.
bool may_write(const Op *op);
// Erases the unused ops in `root` that do neither; returns whether there were any.
bool erase_dead_ops(Op *root);

// Whether the op is a loop in an acc.loop that has no bounds, which is invalid without its loops.
bool is_contained_loop(const Op *op);

#endif
