// What a compute region touches through each pointer, and the clauses that say so.
#ifndef GANGWAY_PASSES_PARALLEL_TOUCHED_H
#define GANGWAY_PASSES_PARALLEL_TOUCHED_H

#include "dialect/acc/acc.h"
#include "passes/parallel/extent.h"

// Sorts the region's accesses by the pointer that their addresses start from.
Map accesses_by_base(Op *region);
MemoryAccesses accesses_through(const Map *by_base, const Value *base);
bool any_writes(MemoryAccesses accesses);
// Fewer accesses of one pointer that reach as far.
MemoryAccesses merge_neighbours(MemoryAccesses accesses);
// False if there are none, or the host cannot tell how far they reach.
bool measure_accesses(Op *region, MemoryAccesses accesses, Extent *extent);

// `data` has the bounds in bytes, and says whether the section is copied back.
Op *add_inferred_clause(Op *region, OpCode entry, AccData data, bool is_uncertain);

#endif
