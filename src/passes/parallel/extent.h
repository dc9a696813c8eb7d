// Host code that works out which bytes a compute region touches through a pointer.
#ifndef GANGWAY_PASSES_PARALLEL_EXTENT_H
#define GANGWAY_PASSES_PARALLEL_EXTENT_H

#include "analysis/effects.h"

// Values computed just before the region. The end is excluded.
typedef struct {
  Value *start, *end;
  Value *is_valid;   // an i1: what was assumed on the way holds
  bool is_uncertain; // its first or last byte may not be touched, nor even exist
} Extent;

typedef enum {
  WITHIN_THE_ARRAY,
  ESTIMATED,  // the same, but a subscript such as `i % n` gives an uncertain extent
  MAY_EXCEED, // it may include elements that a test on the indices rules out
} Precision;

Extent empty_extent(Op *region);
bool extend_by_access(Op *region, MemoryAccess access, Precision precision, Extent *extent);
// Makes both ends zero if nothing is touched, or the extent is not valid.
void finish_extent(Op *region, Extent *extent);

#endif
