// The bytes of an array section: runs of adjacent bytes, repeated along the remaining dimensions.
#ifndef GANGWAY_CORE_SHAPE_H
#define GANGWAY_CORE_SHAPE_H

#include "core/queue.h"

enum { MAX_RANK = 16 };

// `a` may be empty.
static inline Span span_hull(Span a, Span b) {
  return a.start == a.end ? b : (Span){min_size(a.start, b.start), max_size(a.end, b.end)};
}

typedef struct {
  size_t count, stride;
} Dimension;

typedef struct {
  uintptr_t start;
  size_t run_bytes;
  int rank;
  Dimension dimensions[MAX_RANK]; // by rising stride; each stride exceeds what lies inside it
} Shape;

// `dimensions` may come in any order, and is sorted. Dimensions that interleave count as dense.
Shape shape_of(uintptr_t start, size_t element_bytes, Dimension *dimensions, int rank);
bool shapes_equal(const Shape *a, const Shape *b);
// The first run that ends after the address. If there is none, it starts at UINTPTR_MAX.
Span shape_next_run(const Shape *shape, uintptr_t address);

#endif
