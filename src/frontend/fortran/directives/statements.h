// The statements of preprocessed Fortran as words, and which of them begin and end a scope. That is
// all the syntax known here: Flang parses the rest.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_STATEMENTS_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_STATEMENTS_H

#include "frontend/fortran/directives/lines.h"
#include "frontend/fortran/directives/words.h"

typedef enum { IN_MODULE, IN_PROGRAM, IN_PROCEDURE, IN_INTERFACE } ScopeKind;

typedef struct Scope {
  ScopeKind kind;
  int opener; // the index of its first statement
  const struct Scope *outer;
} Scope;

// A line with a sentinel is one statement, whose first word is "!".
typedef struct {
  Line *line;
  Words words; // without the label
  const Scope *scope;
  bool is_heading; // of its scope; a main program may have none
} Statement;
typedef VEC(Statement) Statements;

Statements split_statements(Lines lines);
// "" past either end.
const char *statement_word(const Statement *statement, int index);
// Whether the statement has these words from that place on. Spaces separate them.
bool has_words_at(const Statement *statement, int index, const char *words);
// The name in a MODULE or a USE statement, or NULL. That of an intrinsic module does not count.
const char *defined_module(const Statement *statement);
const char *used_module(const Statement *statement);

// Changes to the text of lines, made in the order of the source and applied together.
typedef struct {
  Line *line;
  int start, end;
  const char *text;
} Edit;
typedef VEC(Edit) Edits;
void apply_edits(Edits edits);

#endif
