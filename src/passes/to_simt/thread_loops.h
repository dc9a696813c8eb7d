// Prepares the loops that one thread runs for LLVM's optimiser.
#ifndef GANGWAY_PASSES_TO_SIMT_THREAD_LOOPS_H
#define GANGWAY_PASSES_TO_SIMT_THREAD_LOOPS_H

#include "ir/op.h"

// Asks for those loops to be unrolled completely that keep a thread's array out of its registers.
void unroll_for_registers(Op *region);
// Has a loop whose trip count is a quotient count its distance down instead, without dividing.
void count_down_distances(Op *region);

#endif
