// Which functions other files can call on a device.
#ifndef GANGWAY_PASSES_OMP_CALLS_H
#define GANGWAY_PASSES_OMP_CALLS_H

#include "ir/op.h"

// Whether the function, or one that it calls, holds an OpenMP directive that only the host can run.
// `facts` starts empty, and keeps what is known of the module's functions.
bool is_host_only(Map *facts, const Op *function);
// Whether the languages reserve the name for their libraries.
bool is_library_function(const char *name);

#endif
