// Values that a front end computed on the host, though they belong to the start of a region.
#ifndef GANGWAY_PASSES_ACC_ENTRY_VALUES_H
#define GANGWAY_PASSES_ACC_ENTRY_VALUES_H

#include "ir/op.h"

// What stands for one of an omp.target's host_eval arguments. If it is a loop's bound, what it
// reads of mapped data is read again, from the device's copy, just before `target`.
Value *entry_value_of(Op *target, const Value *argument, Value *on_host);

#endif
