// What the atomic ops of the acc and omp dialects have in common.
#ifndef GANGWAY_DIALECT_ATOMIC_H
#define GANGWAY_DIALECT_ATOMIC_H

#include "ir/op.h"

// For read, write and update.
bool verify_atomic(const Op *op);
// For update and capture.
bool verify_atomic_body(const Op *op);
// An update that ignores the old value is a write, and one that keeps it is nothing.
bool simplify_atomic_update(Op *op);

#endif
