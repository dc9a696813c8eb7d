// Reads ahead in the sequential loops of a GPU thread.
#ifndef GANGWAY_PASSES_TO_SIMT_BATCH_LOADS_H
#define GANGWAY_PASSES_TO_SIMT_BATCH_LOADS_H

#include "ir/op.h"

void batch_loads(Op *region);

#endif
