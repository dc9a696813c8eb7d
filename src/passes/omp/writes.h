// What OpenMP's code does to a variable, for the lowering and for front ends.
#ifndef GANGWAY_PASSES_OMP_WRITES_H
#define GANGWAY_PASSES_OMP_WRITES_H

#include "ir/op.h"

// Whether the memory behind the address may change, through uses nested in `scope`.
bool is_written_in(const Value *address, const Op *scope);

#endif
