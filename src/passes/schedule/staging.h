// Finds an inner loop whose loads the threads of a block have in common, as in a matrix product or
// an all-pairs sum. The block can then fetch those once, into shared memory. It also finds the
// accesses of a transposition, which go the same way.
#ifndef GANGWAY_PASSES_SCHEDULE_STAGING_H
#define GANGWAY_PASSES_SCHEDULE_STAGING_H

#include "passes/schedule/schedule.h"

// Which of the band's two innermost loops a staged address depends on. It may not be both.
typedef enum { ALONG_NEITHER, ALONG_X, ALONG_Y, ALONG_BOTH } Along;

// A loop of the band's body that only computes, from loads that can all be staged; or NULL.
Op *find_staged_loop(Band band);
Along load_direction(Band band, const Op *load);
// Whether the loop has loads along x and loads along y.
bool is_two_sided(Band band, const Op *loop);

// The loads and stores that are contiguous along the band's second innermost loop and far apart
// along its innermost. None unless every iteration makes them all, and shared memory has the room.
Ops find_crossing_accesses(Band band);

#endif
