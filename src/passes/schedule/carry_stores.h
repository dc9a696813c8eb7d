// Turns a recurrence through memory, as in `a[i] = a[i - 1] + x[i]`, into one through a register.
#ifndef GANGWAY_PASSES_SCHEDULE_CARRY_STORES_H
#define GANGWAY_PASSES_SCHEDULE_CARRY_STORES_H

#include "ir/op.h"

// Has a sequential scf.for carry what each iteration stores and the next one loads.
void carry_stores(Op *loop);
// Runs the load before the loop as the first iteration would, if there is one.
Value *load_before_loop(Op *loop, const Op *load);

#endif
