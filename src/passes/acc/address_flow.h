// Where a variable's address goes, in a front end's code.
#ifndef GANGWAY_PASSES_ACC_ADDRESS_FLOW_H
#define GANGWAY_PASSES_ACC_ADDRESS_FLOW_H

#include "ir/op.h"

// The parameter that a call's argument becomes, if the function is this file's; else NULL.
Value *parameter_for(const Use *use);

// A value that may hold the address.
typedef struct {
  Value *address;
  Op *call; // by which it left the function where the search began; or NULL
} Alias;
typedef VEC(Alias) Aliases;

// Succeeds if the user only passes the address on: by arithmetic, a choice, a branch, or a local
// variable that it is read back from, such as the list in which an internal procedure finds its
// host's.
bool find_aliases(const Use *use, Aliases *aliases);

#endif
