// Runs a team's threads one after another in a single thread of the CPU.
#ifndef GANGWAY_PASSES_TO_THREADS_PHASES_H
#define GANGWAY_PASSES_TO_THREADS_PHASES_H

#include "ir/op.h"

// Replaces an acc.loop over at most `capacity` threads by one such loop for each stretch of code
// between its barriers. Every variable of the threads' must have a fixed size.
void split_at_barriers(Op *loop, Ops barriers, int64_t capacity);

#endif
