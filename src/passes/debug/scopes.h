#ifndef GANGWAY_PASSES_DEBUG_SCOPES_H
#define GANGWAY_PASSES_DEBUG_SCOPES_H

#include "ir/op.h"

// For a function whose code comes from another: a debug scope belongs to one function.
void drop_debug_scopes(Op *function);

#endif
