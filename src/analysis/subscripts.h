// Whether two accesses from one base pointer can meet in different iterations of a loop.
#ifndef GANGWAY_ANALYSIS_SUBSCRIPTS_H
#define GANGWAY_ANALYSIS_SUBSCRIPTS_H

#include "analysis/ranges.h"

// On a getelementptr from Fortran: it adds `subscript * stride` for this dimension, 0 being the
// innermost (i32).
#define GW_DIMENSION "gw.dimension"

// That subscripts stay within their dimensions is known only of accesses that are reached. A proof
// from the offsets holds whatever tests are around them.
typedef enum { MAY_MEET, APART_IN_A_DIMENSION, APART_BY_OFFSETS } Separation;

// `assumed` is as for a Prover.
Separation separation_of(Op *loop, MemoryAccess a, MemoryAccess b, Polynomials *assumed);
// A Fortran subscript that differs in each iteration, interned; or NULL. Accesses for which it is
// the same never meet.
const char *own_subscript(Op *loop, MemoryAccess access);

#endif
