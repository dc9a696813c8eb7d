// The host's test that the arrays of a compute region do not overlap.
#ifndef GANGWAY_PASSES_PARALLEL_OVERLAP_H
#define GANGWAY_PASSES_PARALLEL_OVERLAP_H

#include "analysis/dependence.h"

bool can_test_overlap(Op *region, ArrayArgument array);
// An i1, computed just before the region: no array that is written overlaps another.
Value *build_overlap_test(Op *region, ArrayArguments arrays);
// Tells the alias analysis that the test has passed.
void mark_as_disjoint(Op *region, ArrayArguments arrays);

#endif
