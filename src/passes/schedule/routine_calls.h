// How a routine with parallel loops is called when it is not inlined. All threads of the levels
// that the call is GW_SHARED_BY make it together, with the same arguments. Its version for a target
// takes further parameters after its own: the gang's number and how many gangs make the call, both
// i64, and on the gpu those of passes/to_simt/routine.c.
#ifndef GANGWAY_PASSES_SCHEDULE_ROUTINE_CALLS_H
#define GANGWAY_PASSES_SCHEDULE_ROUTINE_CALLS_H

#include "passes/schedule/outline.h"

// The levels that a routine's version may share its loops by; 0 for any other function, or NULL.
unsigned routine_levels(const Op *function);
// The same for the function that the op calls, if it is a call.
unsigned callee_levels(const Op *op);
Ops routine_calls_in(const Op *root);
// Those that have no parallel loop between them and `scope`.
Ops direct_routine_calls(const Op *scope);
// The versions of such routines that the module defines or declares for a target.
Ops routine_versions(const Op *module, const char *target);

// Returns the new parameters, or nothing for a declaration.
Values append_parameters(Op *function, Types types);
void append_arguments(Op *call, Values values);
// The first two further arguments of a call in `region`, whose gangs `all` numbers. Outside any
// region, pass NULL.
Values gang_arguments(Op *call, Op *region, Share all);

#endif
