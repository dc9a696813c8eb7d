// Tells LLVM's vectoriser what it cannot prove of an innermost parallel loop.
#ifndef GANGWAY_PASSES_TO_THREADS_VECTORIZE_H
#define GANGWAY_PASSES_TO_THREADS_VECTORIZE_H

#include "ir/op.h"

// Marks the iterations as independent and lets the reductions be reordered. `serial` is a number
// that no other loop of the module has.
void allow_vectorizing(Op *loop, int serial);

#endif
