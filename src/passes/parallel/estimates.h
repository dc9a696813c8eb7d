// Bounds for subscripts that are no polynomials of the indices, such as `(i + 1) % n` or `max(i,
// 1)`.
#ifndef GANGWAY_PASSES_PARALLEL_ESTIMATES_H
#define GANGWAY_PASSES_PARALLEL_ESTIMATES_H

#include "analysis/ranges.h"

// Computed just before the region. Both ends are included, and need not be reached.
typedef struct {
  Value *least, *greatest;
} Estimate;

// Takes the terms with such factors out of `*p`, and adds their bounds to `*sum`. The prover's
// scope is the region. Fails if one has no bounds, as a loaded value has none.
bool estimate_opaque_terms(Prover *prover, Polynomial *p, Estimate *sum);

// A loop whose index is in `p` and whose trip count is no polynomial, as in a tile that ends at
// `min(start + size, n)`; NULL if there is none. Only estimate_polynomial() bounds such an index.
Op *ragged_loop_of(Prover *prover, Polynomial p);
bool estimate_polynomial(Prover *prover, Polynomial p, Estimate *result);

#endif
