// Reductions that happen in memory, and their way out of it.
#ifndef GANGWAY_PASSES_PARALLEL_ACCUMULATIONS_H
#define GANGWAY_PASSES_PARALLEL_ACCUMULATIONS_H

#include "analysis/reduction_chain.h"

// Has each gw.accumulate into an invariant address collect in a new alloca, which is accumulated
// once after the loop. Returns whether there was any.
bool hoist_accumulations(Op *loop);

// `*p = *p + x` for an invariant p.
typedef struct {
  Op *load, *store;
  Chain chain;
} Update;
typedef VEC(Update) Updates;

// The updates of the places that the loop touches in no other way. `if (x > *p) *p = x` is first
// rewritten as one.
Updates find_updates(Op *loop);
void replace_with_accumulation(Update update);

#endif
