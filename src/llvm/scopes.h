#ifndef GANGWAY_LLVM_SCOPES_H
#define GANGWAY_LLVM_SCOPES_H

#include "ir/op.h"

// Gives every function a debug scope of its own, and places each of its ops in that scope.
void repair_debug_scopes(Op *module);

#endif
