// Integer values and addresses as polynomials with constant coefficients over atoms: loop indices
// and whatever else cannot be taken apart. `a[j * n + i]` is `a + 8*j*n + 8*i`. Only arithmetic
// that cannot wrap is taken apart, so a polynomial equals its value as a mathematical integer, the
// value and each atom being read as signed.
#ifndef GANGWAY_ANALYSIS_AFFINE_H
#define GANGWAY_ANALYSIS_AFFINE_H

#include "ir/builder.h"

typedef struct {
  int64_t coefficient;
  Values atoms; // a product; empty for the constant term
} Term;

// Like terms are merged, and none has a zero coefficient.
typedef struct {
  VEC(Term) terms;
  bool is_unknown; // too large, or overflowed; stays so through every operation
} Polynomial;

Polynomial polynomial_constant(int64_t value);
Polynomial polynomial_of(Value *integer);
// The offset in bytes of a pointer from `*base`, which is the first pointer that is no
// getelementptr.
Polynomial polynomial_of_address(Value *pointer, Value **base);

// What one getelementptr adds.
Polynomial polynomial_of_step(const Value *pointer);

Polynomial polynomial_add(Polynomial a, Polynomial b);
Polynomial polynomial_sub(Polynomial a, Polynomial b);
Polynomial polynomial_mul(Polynomial a, Polynomial b);
Polynomial polynomial_substitute(Polynomial p, const Value *atom, Polynomial replacement);

// `out` may be NULL.
bool polynomial_is_constant(Polynomial p, int64_t *out);
bool polynomial_is_zero(Polynomial p);
// Splits `p` into `atom * factor + rest`. Fails if the atom appears squared.
bool polynomial_split(Polynomial p, const Value *atom, Polynomial *factor, Polynomial *rest);

// Interned, and equal for equal products, or for polynomials that differ only by a constant.
const char *product_key(Values atoms);
const char *polynomial_key(Polynomial p);

// Computes it as an i64. Atoms go through `mapping`, which may be NULL.
Value *build_polynomial(Builder *b, Polynomial p, const Map *mapping);

#endif
