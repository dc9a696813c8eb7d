// Pointers that a region compares or subtracts, such as the two ends of a range. Each is translated
// by itself, and an end may lie past what is present or at the start of something else.
#ifndef GANGWAY_PASSES_PARALLEL_END_POINTERS_H
#define GANGWAY_PASSES_PARALLEL_END_POINTERS_H

#include "ir/op.h"

// Makes the result that of the host's addresses, for pointers that the region takes by value.
// Returns whether it changed anything.
bool compare_host_addresses(Op *region);
// Has the end of a range that a struct holds attached to the same data as its start.
void attach_ends_with_starts(Op *region);

#endif
