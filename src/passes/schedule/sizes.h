// What the host works out just before a launch, to choose a version of a region and the shape of
// its blocks. All values are i64.
#ifndef GANGWAY_PASSES_SCHEDULE_SIZES_H
#define GANGWAY_PASSES_SCHEDULE_SIZES_H

#include "passes/schedule/schedule.h"

// Many rows that are shorter than SHORT_ROW get two lanes at most.
enum { BLOCK_THREADS = 256, SHORT_ROW = 12 };

// The largest power of two up to the value, which is first clamped.
Value *power_of_two_within(Builder *b, Value *value, int64_t low, int64_t high);
// Takes a divisor below 1 for 1.
Value *quotient(Builder *b, Value *dividend, Value *divisor);
Value *resident_threads(Builder *host);

// A band's iterations, or NULL if only the device knows them.
Value *host_trips(Op *region, Op *head);
// The size of the array that a pointer is into; NULL or 0 if that is not known.
Value *mapped_bytes(Op *region, Value *pointer);
// With nothing else to go by, a vector length tells how long the loops are that it is meant for.
Value *assumed_trips(Op *region, const Op *loop, int64_t usual);
// A guess at the iterations of a loop that lanes share.
Value *expected_trips(Op *region, Op *loop);
// How many lanes such a loop or a routine's call can use, not yet as a power of two.
Value *lanes_for(Op *region, const Op *loop, Value *trips);

#endif
