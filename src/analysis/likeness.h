// Unrolled and generated code has very many pairs of accesses that are the same but for a shift of
// both. One proof serves all of those.
#ifndef GANGWAY_ANALYSIS_LIKENESS_H
#define GANGWAY_ANALYSIS_LIKENESS_H

#include "analysis/effects.h"

// An address as `shape + constant + multiple * unit`.
typedef struct {
  const char *shape, *unit; // interned; the unit is a product of values from outside the loop
  int64_t constant, multiple;
  const Op *innermost_loop;
} Likeness;

Likeness likeness_of(const Op *loop, MemoryAccess access);

// Interned, and equal for pairs whose addresses differ in the same way. `place_a` and `place_b` say
// where the accesses must be for a proof to hold: in the same blocks, or only the same loops.
const char *likeness_of_pair(Likeness a, Likeness b, const void *place_a, const void *place_b);

#endif
