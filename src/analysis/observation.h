// Whether code looks at a running total for more than updating it.
#ifndef GANGWAY_ANALYSIS_OBSERVATION_H
#define GANGWAY_ANALYSIS_OBSERVATION_H

#include "ir/op.h"

// A call may be a step of the reduction, such as `m = larger(m, x)`, or may print the total.
typedef enum { CALLS_ONLY_COMPUTE, CALLS_OBSERVE } CallPolicy;

// Whether what the memory at `base` holds as the block starts can affect anything outside the block
// but that memory.
bool is_observed_in(Block *block, Value *base, CallPolicy calls);

#endif
