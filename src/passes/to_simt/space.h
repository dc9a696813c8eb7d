// Numbers the tiles of a band, so that threads can take them by number.
#ifndef GANGWAY_PASSES_TO_SIMT_SPACE_H
#define GANGWAY_PASSES_TO_SIMT_SPACE_H

#include "passes/to_simt/kernel.h"

// A device value to divide by. If the host knows it, it also supplies a multiplier that does so.
typedef struct {
  Value *value, *multiplier, *shift;
} Divisor;

// Device values, all i64. From its low end, a tile's number holds `width_bits` of the innermost
// loop's position, `height_bits` of the next loop's, and then one digit for each loop.
typedef struct {
  int depth;
  int unroll[MAX_BAND_DEPTH];     // what the schedule asks
  Value *taken[MAX_BAND_DEPTH];   // that, or 1 where the launch is too small for it
  Value *extents[MAX_BAND_DEPTH]; // the trip counts
  Divisor radices[MAX_BAND_DEPTH];
  Value *width_bits, *height_bits, *tiles;
  bool is_on_host; // so the launch asks for a thread for each tile
  Value *skew;     // how far before the innermost loop's start the tiles begin
} Space;

// `sharers` is how many threads share the band.
Space plan_space(Kernel *k, Builder *b, Band band, Value *sharers);
// The first index of a tile in each loop. A thread's further iterations follow at steps of
// 1 << width_bits in the innermost loop, so that lanes stay side by side, and of 1 in the others.
Values tile_origin(Builder *b, const Space *space, Value *tile);

// Whether indices of a tile lie within the loops' bounds.
Value *is_within(Builder *b, const Space *space, Values indices);
// Whether threads take as many iterations as the schedule asks.
Value *is_as_scheduled(Builder *b, const Space *space);

#endif
