// Runs several independent iterations of a band in one thread, op by op.
#ifndef GANGWAY_PASSES_SCHEDULE_INTERLEAVE_H
#define GANGWAY_PASSES_SCHEDULE_INTERLEAVE_H

#include "passes/schedule/schedule.h"

typedef struct {
  Values indices; // one for each loop of the band
  Values terms;   // set by interleave(): what the iteration adds to each reduction
} Iteration;
typedef VEC(Iteration *) Iterations;

// The first iteration starts from `totals`, the others from the identities.
void interleave(Builder *b, Band band, Iterations iterations, Values totals);

// The same, and returns the totals after all the iterations.
Values interleave_and_sum(Builder *b, Band band, Iterations iterations, Values totals);

#endif
