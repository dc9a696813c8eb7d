// Estimates of how a loop walks through memory. They guide the schedule and never decide whether a
// transformation is right.
#ifndef GANGWAY_PASSES_SCHEDULE_STRIDES_H
#define GANGWAY_PASSES_SCHEDULE_STRIDES_H

#include "ir/op.h"

#define STRIDE_LARGE INT64_MAX

// How far the value moves from one iteration of the scf.for to the next; STRIDE_LARGE if unknown.
int64_t stride_in(Value *value, const Op *loop);
// A guess at how often the op runs in one iteration of `scope`.
double executions(const Op *op, const Op *scope);
// The memory traffic of the accesses in `scope` if neighbouring threads take neighbouring
// iterations of `loop`. Only comparisons between loops, for one scope, have meaning.
double traffic_across(const Op *loop, Op *scope);
// Whether an iteration reads what the next one reads too, at another place in the body.
bool reuses_neighbours(Op *loop);

#endif
