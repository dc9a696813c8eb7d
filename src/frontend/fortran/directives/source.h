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
Rewritten rewrite_directives(const Source *source, char *preprocessed, bool saves_locals);

// Whether the file certainly needs none of our passes.
bool is_plain_fortran(const SourceDirectives *directives, Strings module_folders);

// Flang needs that for private copies on a target construct. But it then crashes on a scalar of a
// BLOCK in one, so a source with such constructs and no such clause does without.
bool can_delay_privatization(const SourceDirectives *directives);

// On HLFIR.
void raise_markers(Op *module, const SourceDirectives *directives);
void add_external_routines(Op *module, const SourceDirectives *directives);

// The source with a TARGET_NOTE for each `declare target` variable of its modules, or NULL if none.
const char *note_target_variables(const Op *module, const SourceDirectives *directives);
// Undoes the implicit firstprivate of other files' variables that have turned out to be such, and
// of strings.
void share_target_variables(Op *module, const SourceDirectives *directives);

#endif
