// Globals that routines update, when the iterations of an independent loop call them.
#ifndef GANGWAY_PASSES_PARALLEL_CALLEE_UPDATES_H
#define GANGWAY_PASSES_PARALLEL_CALLEE_UPDATES_H

#include "ir/op.h"

// A counter's updates become atomic. For any other scalar, the loop keeps its order.
void protect_callee_updates(Op *region);

#endif
