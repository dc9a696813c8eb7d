// The state for building the code of one tile of a band.
#ifndef GANGWAY_PASSES_TO_SIMT_TILE_BUILDER_H
#define GANGWAY_PASSES_TO_SIMT_TILE_BUILDER_H

#include "passes/schedule/interleave.h"
#include "passes/to_simt/space.h"

typedef struct {
  Kernel *kernel;
  Band band;
  Space space;
  Values origin;
} TileBuilder;

// Runs the thread's iterations of a tile, in step with its block, which fetches the loads of the
// band's staged loop into shared memory a slice at a time. Returns the new totals.
Values run_staged(const TileBuilder *t, Builder *b, Iterations iterations, Values totals);

// Has the block fetch and store for the band's crossing accesses, and changes the body to use the
// block's copy. Leaves the builder where the body is to run.
void transpose_accesses(const TileBuilder *t, Builder *b);

// wide_accesses.c
typedef struct {
  Ops accesses;
  Value *is_aligned; // a device value; NULL if there are none
} WideAccesses;
WideAccesses find_wide_accesses(Kernel *k, Band band);
// Tells LLVM so. From then on, the body may be copied only to where `is_aligned` holds.
void assume_aligned(WideAccesses wide);

#endif
