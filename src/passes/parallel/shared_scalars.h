// How a `parallel` region uses a scalar that all its gangs share. `arg` is the scalar's address.
#ifndef GANGWAY_PASSES_PARALLEL_SHARED_SCALARS_H
#define GANGWAY_PASSES_PARALLEL_SHARED_SCALARS_H

#include "ir/op.h"

Ops scalar_accesses(Value *arg, const Op *scope);
// The outermost scf.for with a directive between the op and the region, or NULL.
Op *outermost_directed_loop(const Op *op, const Op *region);
bool is_read_in(const Op *loop, Value *arg);
// Whether the iterations may race for it. Those that store one value cannot disagree.
bool is_flag_in(const Op *loop, Value *arg);

// Moves a store that comes before all other uses to a region of one gang, if a gang that repeated
// it could undo what another's loop has stored.
void store_first_value_once(Op *region, Value *arg);

#endif
