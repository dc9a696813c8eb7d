// Inlining the recipes of one construct.
#ifndef GANGWAY_PASSES_ACC_MATERIALIZE_H
#define GANGWAY_PASSES_ACC_MATERIALIZE_H

#include "ir/op.h"

// For a compute construct or loop whose code the host is about to run in order: it gets its private
// copies, and its reductions go straight to their variables.
void materialize_on_host(Op *construct);

#endif
