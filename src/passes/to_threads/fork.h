// Functions that the host's threads run.
#ifndef GANGWAY_PASSES_TO_THREADS_FORK_H
#define GANGWAY_PASSES_TO_THREADS_FORK_H

#include "ir/builder.h"

// Compiles the outlined function for the same processor, and with the same options, as `code`.
void inherit_host_attributes(Op *function, const Op *code);

// Else the variable should come from the heap, since a thread's stack is small.
bool fits_thread_stack(const Op *alloca);

// The steps of moving an op's body into a function of its own.
Op *define_outlined(Op *loop, const char *role, Types parameters);
// Stores what the body uses from outside in a record, which the body reads as it starts.
Value *pass_live_ins(Op *loop, Builder *inside, Value *arguments);

// Replaces an acc.loop over threads by a call of __gw_omp_fork(), which may start fewer than the
// loop's count. `threads` is a placeholder in the body for how many there are.
void fork_threads(Op *loop, Value *threads);

#endif
