// What becomes of the values that an scf.for carries when its iterations run at once.
#ifndef GANGWAY_PASSES_PARALLEL_CARRIED_H
#define GANGWAY_PASSES_PARALLEL_CARRIED_H

#include "ir/op.h"

// In an independent loop, a variable that only some iterations assign, and that is dead afterwards,
// is read only where it was assigned. Returns whether there was any.
bool drop_conditional_temporaries(Op *loop);

// Why the carried values keep the loop in order, or NULL.
const char *carried_obstacle(Op *loop, bool allows_only_reductions);

bool carries_only_declared_reductions(const Op *loop);
// Whether the host gets a value that only some iterations assign. No gang knows it by itself.
bool has_last_assignment_result(Op *loop);
// Leaves only reductions, and sets gw.reductions. The others go through memory.
void lower_carried(Op *loop, bool reports_reductions);

// Where a result can be built up in memory: the place where it is stored anyway, or else a new
// alloca. The result's uses become loads from there, and the initial value is stored there.
Value *move_result_to_memory(Op *loop, int index);

#endif
