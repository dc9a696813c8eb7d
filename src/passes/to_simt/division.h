// A GPU has no instruction that divides integers. If the host knows the divisor, it can supply a
// multiplier that does the same.
#ifndef GANGWAY_PASSES_TO_SIMT_DIVISION_H
#define GANGWAY_PASSES_TO_SIMT_DIVISION_H

#include "ir/builder.h"

// The upper half of the product, as unsigned or signed integers.
Value *multiply_high(Builder *b, Value *lhs, Value *rhs, bool is_signed);
// The least l for which 2^l is no less than the value, which is not 0.
Value *ceil_log2(Builder *b, Value *value);

// Replaces the region's divisions and remainders by values that the host can compute.
void multiply_to_divide(Op *region);

#endif
