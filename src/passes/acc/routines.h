// Calls, and the acc.routine ops that describe their callees.
#ifndef GANGWAY_PASSES_ACC_ROUTINES_H
#define GANGWAY_PASSES_ACC_ROUTINES_H

#include "passes/acc/rewrite.h"

// Whether the op calls a function by name.
bool is_direct_call(const Op *op);
// Whether the use is an argument that the source passes as a pointer. Fortran's arguments and C++'s
// references have an address even if they are only inputs.
bool passes_pointer(const Use *use);
// NULL if the module has no such function.
Op *callee_of(const Op *call);

// Takes each function to the last acc.routine that names it.
Map routines_by_function(const Op *module);
// The name under which device code calls the routine, or NULL. With a target, `device` is unused.
const char *bound_name(const Op *routine, const char *target, AccDeviceType device);
// Makes a function or call pass the addresses of its structs, not copies.
void pass_addresses_only(Op *op);
// NAME.gpu or NAME.cpu
const char *device_version_name(const char *name, const char *target);

#endif
