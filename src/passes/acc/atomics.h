// Atomic constructs where nothing runs at the same time.
#ifndef GANGWAY_PASSES_ACC_ATOMICS_H
#define GANGWAY_PASSES_ACC_ATOMICS_H

#include "ir/op.h"

// A read, write, update or capture, but not the two parts of a capture.
bool is_atomic_construct(const Op *op);
// Replaces it with loads and stores, of memrefs or LLVM pointers.
void lower_atomic_plainly(Op *construct);

#endif
