// Reads ahead in the sequential loops of a GPU thread.
#ifndef GANGWAY_PASSES_TO_SIMT_BATCH_LOADS_H
#define GANGWAY_PASSES_TO_SIMT_BATCH_LOADS_H

#include "ir/op.h"

#define NO_UNROLLING "#llvm.loop_annotation<unroll = <disable = true>, mustProgress = true>"

void batch_loads(Op *region);

#endif
