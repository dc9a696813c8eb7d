// What code for nvc has, and Clang does not know.
#ifndef GANGWAY_FRONTEND_C_NVC_H
#define GANGWAY_FRONTEND_C_NVC_H

#include "frontend/directive/token.h"

// Preprocessed C++ in which `if target (CONDITION)` has become `if (__gw_if_target(CONDITION))`;
// NULL if it has none.
char *rewrite_if_target(const char *text, const char *path);
// Clang's flags for the warnings that nvc would not give in this file.
Strings silencing_flags(Tokens tokens);

#endif
