// The cost model for what one GPU thread and one block take of a band.
#ifndef GANGWAY_PASSES_SCHEDULE_TILE_H
#define GANGWAY_PASSES_SCHEDULE_TILE_H

#include "passes/schedule/schedule.h"

typedef struct {
  int unroll[MAX_BAND_DEPTH];
  int patch_width; // 0: threads take the iterations in order
  bool is_staged;
  const char *reason; // for -Minfo; NULL if the tile is one iteration
} Tile;

// For a band that the whole device shares, each iteration in one thread.
Tile choose_device_tile(Band band, bool may_stage);
// For a band that the lanes of one row share.
Tile choose_lane_tile(Band band);
// For a CPU band whose iterations each hold a loop.
Tile choose_simd_tile(Band band);
// Whether an inner loop reads some data that each of the two innermost loops leaves in place, as in
// a matrix product.
bool is_contraction(Band band);
// Reads "WIDTH:U1xU2...", the unroll factors being those of the innermost loops.
Tile parse_tile(Band band, const char *text);
void record_tile(Band band, Tile tile);

// Roughly how many instructions the loop's body takes, and an op without what it holds.
int weight_of(const Op *loop);
int weight_of_op(const Op *op);

#endif
