#ifndef GANGWAY_PASSES_LAUNCH_CONSTRUCTORS_H
#define GANGWAY_PASSES_LAUNCH_CONSTRUCTORS_H

#include "ir/op.h"

// Turns an acc.global_ctor or acc.global_dtor into a function that LLVM's list of them names.
void convert_constructor(Op *op, int priority);

#endif
