#ifndef GANGWAY_FRONTEND_C_SLIPS_H
#define GANGWAY_FRONTEND_C_SLIPS_H

#include "frontend/c/clang.h"

// Returns false if the source is too broken to look for directives in, and Clang has said why.
bool check_for_slips(const Clang *clang, Tokens source);

#endif
