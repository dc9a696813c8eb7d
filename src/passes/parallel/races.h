// Independent loops whose iterations plainly depend on one another through memory.
#ifndef GANGWAY_PASSES_PARALLEL_RACES_H
#define GANGWAY_PASSES_PARALLEL_RACES_H

#include "ir/op.h"

// In words, how the iterations read what others store at one fixed place, as they do a member in
// `s.hash = 31 * s.hash + i`; or NULL. Ops in the set `excused` are left out.
const char *find_race(Op *loop, const Map *excused);

// Iterations that take a lock, or what may be one, assign in the order that they get it.
bool may_take_turns(Op *loop);

#endif
