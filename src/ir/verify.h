// Checking the IR: each op against its table row and hooks, then terminators, dominance, isolation
// and symbols. The messages are MLIR's.
#ifndef GANGWAY_IR_VERIFY_H
#define GANGWAY_IR_VERIFY_H

#include "ir/op.h"

// Reports the first fault in each op that is isolated from the others.
bool verify(const Op *root);

// For verifier hooks; both return false. op_error() starts the message with "'name' op ".
bool op_error(const Op *op, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
bool plain_error(const Op *op, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

// What an ATTR_SYMBOL names, from the nearest symbol table around `user`; or NULL.
Op *symbol_resolve(const Op *user, const Attr *symbol);

#endif
