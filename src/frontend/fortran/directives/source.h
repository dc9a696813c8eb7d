// A source's directives, from its text to acc ops. markers.h tells how.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_SOURCE_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_SOURCE_H

#include "frontend/frontend.h"

typedef struct SourceDirectives SourceDirectives;

typedef struct {
  SourceDirectives *directives; // NULL after an error
  const char *text;             // what Flang is to read in place of the source, or NULL
} Rewritten;

// `preprocessed` is the output of `flang -E`.
Rewritten rewrite_directives(const Source *source, Strings module_folders, char *preprocessed,
                             bool saves_locals);

// Whether the file certainly needs none of our passes.
bool is_plain_fortran(const SourceDirectives *directives, Strings module_folders);

// On HLFIR.
void raise_markers(Op *module, const SourceDirectives *directives);
void add_external_routines(Op *module, const SourceDirectives *directives);

#endif
