// The simt dialect, in which kernels and their routines are written.
#ifndef GANGWAY_DIALECT_SIMT_SIMT_H
#define GANGWAY_DIALECT_SIMT_SIMT_H

#include "ir/builder.h"

// Every target's warp has a multiple of MIN_WARP_SIZE threads, and so has every block but one of a
// single thread.
enum { MIN_WARP_SIZE = 32, MAX_WARP_SIZE = 64, MAX_BLOCK_THREADS = 1024 };

bool is_simt_op(const Op *op);
// Builds any op of the dialect. Returns its result, or NULL if it has none.
Value *build_simt(Builder *b, OpCode code, Values operands);

#endif
