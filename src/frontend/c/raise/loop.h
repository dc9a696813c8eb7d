// The bounds and indices of loop constructs, for OpenACC and OpenMP.
#ifndef GANGWAY_FRONTEND_C_RAISE_LOOP_H
#define GANGWAY_FRONTEND_C_RAISE_LOOP_H

#include "frontend/c/raise/raise.h"
#include "frontend/directive/loop_bounds.h"

// ---- bounds.c

// Bounds that give each loop of the site's directive the iterations that C gives it.
Bounds raise_bounds(Site *site);
// Gives the op's body an argument for each loop, and makes the indices of those.
void bind_indices(Op *op, const Bounds *nest);

// ---- loop.c

// Takes the marks off the site's bounds, and returns the loads between them.
Ops take_watched_loads(const Site *site);
// Has the loop run as it is written if it may, and else reports that it cannot be counted.
void give_up_counting(const Site *site, int depth, const char *problem);
// Gives up if the body, whose own constructs are raised, changes an index or a bound.
void check_counted(const Site *site, Op *op, const Bounds *nest);

bool is_in_counted_loop(const Op *op);
// An acc.loop's index that is declared outside it is private, unless the construct reads it after
// the loop. The second call decides that for a whole function.
void note_outer_indices(const Site *site, Op *op, const Bounds *nest);
void settle_outer_indices(Raiser *raiser);

#endif
