// What a function does with its local variables around its compute regions.
#ifndef GANGWAY_PASSES_PARALLEL_HOST_VARIABLES_H
#define GANGWAY_PASSES_PARALLEL_HOST_VARIABLES_H

#include "ir/op.h"

// What has been found out so far; starts as `{0}`.
typedef struct {
  Map by_address;
} HostVariables;

// Whether the op, which may be NULL, is a copy of a whole variable that no directive asks for.
bool is_implicit_copy(const Op *clause);
// Whether the address is a local's that only such copies bring to the device.
bool is_never_present(HostVariables *variables, Value *address);
// For such a variable: whether a queue may still be copying it out, for a clause other than that.
bool may_be_in_flight(HostVariables *variables, Value *address, const Op *except);
// For such a variable: whether anything may read what it holds when `op` ends.
bool is_read_after(HostVariables *variables, Value *address, const Op *op);

#endif
