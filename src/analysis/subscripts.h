// Whether two accesses from one base pointer can meet in different iterations of a loop.
#ifndef GANGWAY_ANALYSIS_SUBSCRIPTS_H
#define GANGWAY_ANALYSIS_SUBSCRIPTS_H

#include "analysis/ranges.h"

// On a getelementptr from Fortran: it adds `subscript * stride` for this dimension, 0 being the
// innermost (i32).
#define GW_DIMENSION "gw.dimension"

// `assumed` is as for a Prover.
bool never_meet(Op *loop, MemoryAccess a, MemoryAccess b, Polynomials *assumed);

#endif
