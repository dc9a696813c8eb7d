// Building an acc.compute_region, for a construct or for a routine.
#ifndef GANGWAY_PASSES_ACC_COMPUTE_REGION_H
#define GANGWAY_PASSES_ACC_COMPUTE_REGION_H

#include "dialect/acc/acc.h"

// A NULL size means that it is not yet known.
Value *build_par_width(Builder *b, AccParDim dim, Value *size);
// Takes the code, whose entry block has no arguments. Constants are cloned into the region, and the
// other outer values become its `ins`.
Op *build_compute_region(Builder *b, Values widths, Region *code, Types results,
                         const char *origin);

#endif
