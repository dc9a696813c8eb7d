// Preprocessed Fortran, with each statement or directive on one line.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_LINES_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_LINES_H

#include "frontend/directive/token.h"
#include "support/text.h"

typedef struct {
  const char *text;
  Loc loc;
} Line;
typedef VEC(Line) Lines;

// Reads the output of `flang -E`.
Lines split_lines(char *preprocessed, const char *path);

// Writes lines for Flang to read, each at its place in the user's source.
typedef struct {
  Text text;
  Loc next;
  size_t width; // at which lines are continued, or 0
} LineWriter;
void write_line(LineWriter *writer, Loc loc, const char *text);
const char *text_of_lines(Lines lines);

// Whether the line begins with `!$` and that word.
bool has_sentinel(const Line *line, const char *family);
// What follows the sentinel of a line that is compiled only with OpenMP or OpenACC; or NULL.
const char *conditional_code(const char *line);
// A reduction's operator as C spells it.
const char *operator_in_c(const char *name);
// A directive's tokens, from its family on, in lower case and as the parser of C's directives reads
// them. Whatever stands between the commas and colons of a clause is one token.
Tokens lex_directive(const Line *line);

#endif
