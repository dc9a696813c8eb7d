// What gw-elide-waits needs to know of the host functions around a file's directives.
#ifndef GANGWAY_FRONTEND_C_IMPORT_HOST_CALLS_H
#define GANGWAY_FRONTEND_C_IMPORT_HOST_CALLS_H

#include "llvm/llvm.h"

// Given the functions with directives, finds their callers in which one directive may closely
// follow another. Callees of either that do nothing but compute get LAUNCH_QUIET_FUNCTION.
LlvmValues find_launching_callers(LlvmValues launchers);

#endif
