// Each dimension of an acc.loop as a count of iterations from 0. In LLVM code the count is an i64
// made by llvm ops; elsewhere it is an `index` made by arith ops.
#ifndef GANGWAY_PASSES_ACC_RANGES_H
#define GANGWAY_PASSES_ACC_RANGES_H

#include "dialect/gw/gw.h"

typedef struct {
  const Type *type;    // of the loop's own index
  Value *first, *step; // in the count's type
  Value *count;        // may be negative
  bool is_unsigned;
} Range;
typedef VEC(Range) Ranges;

bool is_inclusive(const Op *loop, int dimension);
Ranges build_ranges(Builder *b, const Op *loop);
// The loop's own index in that iteration.
Value *range_index(Builder *b, Range range, Value *iteration);
// A constant of the count's type.
Value *range_constant(Builder *b, Range range, int64_t value);

#endif
