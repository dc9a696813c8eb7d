// What the files of gw-describe-directives share.
#ifndef GANGWAY_PASSES_LAUNCH_DESCRIBE_H
#define GANGWAY_PASSES_LAUNCH_DESCRIBE_H

#include "passes/launch/host.h"

void describe_directives(Op *root);

// Puts a launch.begin before the acc op, and gives device code the device addresses of its clauses.
// Returns the directive.
Value *begin_directive(Op *op, GwDirectiveKind kind);
// Leaves of the acc ops only the code that they hold.
void remove_acc_ops(Op *root);

// Takes the function's local variables off the device where it returns.
void forget_entered_locals(Op *function);

// What kernels do with a device address.
typedef struct {
  bool is_indexed; // they plainly read or write through it
  bool may_write;
} PointerUse;
PointerUse kernels_use_of(const Value *pointer);
// Whether a launch.kernel does nothing but work on memory whose address the runtime gave it.
bool is_self_contained(const Op *launch);

#endif
