// What build tools ask of a Fortran source. A NULL `output` is standard output.
#ifndef GANGWAY_FRONTEND_FORTRAN_INCLUDES_H
#define GANGWAY_FRONTEND_FORTRAN_INCLUDES_H

#include "frontend/frontend.h"

// Copies what `flang -E` wrote, adding a line marker for every included file. The copy compiles to
// the same program as the source.
bool name_includes(const Source *source, const char *preprocessed, const char *output);
// Whether the dependency flags ask for a rule and nothing else.
bool only_lists_includes(const Source *source);
// Does what they ask, if anything.
bool write_dependencies(const Source *source, const char *output);

#endif
