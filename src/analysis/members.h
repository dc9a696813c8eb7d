// Which member of a struct, class or derived type an access stays within.
#ifndef GANGWAY_ANALYSIS_MEMBERS_H
#define GANGWAY_ANALYSIS_MEMBERS_H

#include "analysis/effects.h"

// As `s->u[i]` and `s->sum` do, in any iterations: no subscript leads out of an array member.
bool touch_different_members(MemoryAccess a, MemoryAccess b);

#endif
