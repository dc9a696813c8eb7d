// The addresses in the initial value of a `declare target` variable.
#ifndef GANGWAY_PASSES_OMP_INITIAL_POINTERS_H
#define GANGWAY_PASSES_OMP_INITIAL_POINTERS_H

#include "dialect/llvm/build.h"

// The globals that they lead to.
Ops initial_targets(const Op *global);
// Tells the runtime of each. `address` is the global's.
void declare_initial_pointers(Builder *b, const Op *global, Value *address);

#endif
