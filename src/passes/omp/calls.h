// Functions that have a meaning on the device only once a target region has inlined them.
#ifndef GANGWAY_PASSES_OMP_CALLS_H
#define GANGWAY_PASSES_OMP_CALLS_H

#include "ir/op.h"

// Whether the function, or one that it calls, holds an OpenMP directive or asks about its team or
// thread. `facts` starts empty, and keeps what is known of the module's functions.
bool needs_inlining(Map *facts, const Op *function);
void inline_openmp_callees(Op *target, Map *facts);

#endif
