#ifndef GANGWAY_PASSES_LAUNCH_CHAIN_CALLS_H
#define GANGWAY_PASSES_LAUNCH_CHAIN_CALLS_H

#include "ir/op.h"

// Lets tokens cross the module's calls of functions that hold directives. Each side of a call or
// return starts out waiting for what it receives, and handing over nothing.
void chain_calls(Op *module);

#endif
