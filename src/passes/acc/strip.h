// Turning acc ops into the plain code that runs where they stand, with no device involved.
#ifndef GANGWAY_PASSES_ACC_STRIP_H
#define GANGWAY_PASSES_ACC_STRIP_H

#include "ir/op.h"

// A data op gives way to its variable, a construct to its body, any other directive to nothing.
// Loops and atomics stay.
void strip_directive(Op *op);
// Strips all that is nested in `root`, loops and atomics included.
void strip_for_host(Op *root);

#endif
