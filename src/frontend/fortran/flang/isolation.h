// Mends HLFIR that Flang has refused.
#ifndef GANGWAY_FRONTEND_FORTRAN_FLANG_ISOLATION_H
#define GANGWAY_FRONTEND_FORTRAN_FLANG_ISOLATION_H

#include "ir/op.h"

// Returns whether its target regions took named constants from outside, and nothing else.
bool isolate_target_regions(Op *module);

#endif
