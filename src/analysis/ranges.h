// Inequalities between polynomials, proved from the bounds of loops or left for the host to test.
#ifndef GANGWAY_ANALYSIS_RANGES_H
#define GANGWAY_ANALYSIS_RANGES_H

#include "analysis/affine.h"
#include "analysis/effects.h"

typedef VEC(Polynomial) Polynomials;

// The end is excluded.
typedef struct {
  Polynomial start, end;
} Interval;

typedef struct {
  Op *scope;         // a loop or compute region; what varies within it is not a symbol
  Polynomials facts; // each is not negative
  // If not NULL, takes what cannot be proved, is likely, and can be computed on the host.
  Polynomials *assumed;
  bool assumes_no_wrap; // however unlikely that looks
  Map limits;           // by loop: the Interval of its index, if that is less than the whole
} Prover;

// Adds what follows from `op` being reached: the loops around it are not empty.
void assume_reached(Prover *prover, const Op *op);
bool prove_nonnegative(Prover *prover, Polynomial p);
bool prove_at_most(Prover *prover, Polynomial a, Polynomial b);

// The count of an scf.for that runs.
Polynomial trip_count(Prover *prover, const Op *loop);
// Also takes apart narrow arithmetic that may wrap, where the prover can show or assume that it
// does not.
Polynomial unwrapped(Prover *prover, Polynomial p);
// Whether each atom is a loop's index or is invariant in the prover's scope.
bool is_analyzable(const Prover *prover, Polynomial p);

// The least or greatest value as the indices of the loops inside `outer` vary; may be unknown.
typedef enum { LEAST, GREATEST } Extreme;
Polynomial extreme_inside(Prover *prover, Polynomial p, const Op *outer, Extreme extreme);

// The bytes from its base that the access can touch as the loops inside `outer` run.
bool find_range(Prover *prover, MemoryAccess access, const Op *outer, Interval *range);

#endif
