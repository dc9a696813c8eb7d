// Several versions of a compute region, of which the host picks one for each launch.
#ifndef GANGWAY_PASSES_SCHEDULE_VERSIONS_H
#define GANGWAY_PASSES_SCHEDULE_VERSIONS_H

#include "passes/schedule/schedule.h"

// A construct's regions for the gpu, but for those that only run when a test fails.
Ops usual_gpu_regions(Op *root);

// A copy just before the region, whose loops -Minfo does not report.
Op *copy_region(Op *region);
// Runs `version` in the region's place if the host's i1 holds. A constant erases one of the two.
void choose_version(Value *holds, Op *version, Op *region);
// The same for a version that will nearly always run, and so is the one to report and to tune.
void choose_usual_version(Value *holds, Op *version, Op *region);

// From now on the analyses take the region's arrays to be apart. Returns the host's test of that,
// or NULL if there can be none.
Value *assume_arrays_apart(Op *region);
// The host's test that the iterations of these loops are independent; NULL if there can be none.
// The analyses take for granted what it shows of the arrays.
Value *assume_independent(Op *region, Ops loops);
// A guess that two host values are equal, which the host must then test.
bool look_alike(const Value *a, const Value *b);
// Has the region use one input for a variable that it is given in two widths, as a loop's step is.
Value *assume_alike_inputs(Op *region);
// Erases what was built between the two, for a version that came to nothing.
void erase_between(const Op *last_kept, const Op *region);

#endif
