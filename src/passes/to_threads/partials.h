// The gangs leave their parts of a region's reductions in the host's frame, each in its own cache
// line, and the host combines them in order. So no gang waits for another, and a run repeats its
// result bit for bit.
#ifndef GANGWAY_PASSES_TO_THREADS_PARTIALS_H
#define GANGWAY_PASSES_TO_THREADS_PARTIALS_H

#include "passes/schedule/outline.h"

void combine_parts_on_host(Op *region, Share gangs);

#endif
