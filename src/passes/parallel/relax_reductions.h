// Real reductions in the forms that LLVM's vectoriser accepts.
#ifndef GANGWAY_PASSES_PARALLEL_RELAX_REDUCTIONS_H
#define GANGWAY_PASSES_PARALLEL_RELAX_REDUCTIONS_H

#include "ir/op.h"

// Expands the steps of each reduction that the parallel scf.for lists in gw.reductions.
void relax_reductions(Op *loop);

#endif
