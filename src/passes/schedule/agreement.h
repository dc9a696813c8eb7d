// Gangs do not wait for each other between the gang loops of one kernel. A later loop may still use
// what an earlier one wrote at the same index, provided that both give that index to the same gang.
// gang(static:) promises so, and programs count on it without that clause too.
#ifndef GANGWAY_PASSES_SCHEDULE_AGREEMENT_H
#define GANGWAY_PASSES_SCHEDULE_AGREEMENT_H

#include "ir/op.h"

// Whether the gang loop must be shared out by a rule that depends on its trip count alone.
bool must_agree(Op *loop, Ops gang_loops);
bool is_static_loop(const Op *loop);

#endif
