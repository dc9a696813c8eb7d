// An ordered set of address ranges, with logarithmic operations. A Range is a member of the record
// that it stands for, so the set allocates nothing. `Ranges set = {0};` is an empty one.
#ifndef GANGWAY_CORE_RANGES_H
#define GANGWAY_CORE_RANGES_H

#include <stddef.h>
#include <stdint.h>

typedef struct Range {
  uintptr_t start;
  size_t size;
  struct Range *left, *right;
} Range;

typedef struct {
  Range *root;
} Ranges;

static inline uintptr_t range_end(const Range *range) {
  return range->start + range->size;
}

// Several ranges may have one start.
void ranges_insert(Ranges *set, Range *range);
void ranges_remove(Ranges *set, Range *range);
// The nearest range that starts at or before, or at or after, the key; else NULL.
Range *ranges_floor(const Ranges *set, uintptr_t key);
Range *ranges_ceiling(const Ranges *set, uintptr_t key);
// The range that follows one of the set, or NULL.
Range *ranges_next(const Ranges *set, const Range *range);
// For disjoint ranges: the first that has a byte in common with the given one, or NULL.
Range *ranges_overlap(const Ranges *set, uintptr_t start, size_t size);

#endif
