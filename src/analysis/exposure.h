// Whether code can read what a variable held before that code began.
#ifndef GANGWAY_ANALYSIS_EXPOSURE_H
#define GANGWAY_ANALYSIS_EXPOSURE_H

#include "ir/op.h"

// `scope` is a loop, of which one iteration is meant, or a compute region. `base` points to an
// object of `size` bytes whose address is not let out of sight.
bool reads_earlier_contents(Op *scope, Value *base, int64_t size);

#endif
