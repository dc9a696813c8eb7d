// -E for C and C++.
#ifndef GANGWAY_FRONTEND_C_PREPROCESS_H
#define GANGWAY_FRONTEND_C_PREPROCESS_H

#include "frontend/frontend.h"

// Writes what `clang -E` does, with the macros in OpenACC's directives replaced too. NULL is
// standard output. The source may be read twice. Returns false after an error.
bool preprocess_c(const Source *source, const char *output);

#endif
