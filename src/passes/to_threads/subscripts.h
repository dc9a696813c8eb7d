// Computes 32-bit subscripts in 64 bits, where they follow from loop indices and cannot wrap. LLVM
// would otherwise test each row for overflow, and extend every subscript in the vector loop.
#ifndef GANGWAY_PASSES_TO_THREADS_SUBSCRIPTS_H
#define GANGWAY_PASSES_TO_THREADS_SUBSCRIPTS_H

#include "ir/op.h"

void widen_subscripts(Op *region);

#endif
