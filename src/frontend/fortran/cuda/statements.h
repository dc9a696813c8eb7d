// The statements of preprocessed Fortran, and the scopes that hold them.
#ifndef GANGWAY_FRONTEND_FORTRAN_CUDA_STATEMENTS_H
#define GANGWAY_FRONTEND_FORTRAN_CUDA_STATEMENTS_H

#include "frontend/fortran/directives/lines.h"
#include "support/map.h"

typedef struct Scope Scope;

typedef struct {
  Line line;
  const char *label;
  // Without the label or any blank, in lower case, and with `_` for each character of a string.
  // Blanks mean nothing in fixed form. It is empty for a directive.
  const char *bare;
  const char **sources; // where each of its characters, and its end, stands in the line
  Scope *scope;
  bool is_changed;
  Strings before, after, notes; // statements and directives to add, in that order
} Statement;
typedef VEC(Statement *) Statements;

// A part of a statement's bare text.
typedef struct {
  const char *start, *end;
} Piece;
typedef VEC(Piece) Pieces;

typedef enum {
  IN_MODULE,
  IN_SUBMODULE,
  IN_PROGRAM,
  IN_PROCEDURE,
  IN_BLOCK,
  IN_INTERFACE,
  IN_TYPE
} ScopeKind;

struct Scope {
  ScopeKind kind;
  Scope *parent;
  const char *name;
  Statement *head;       // NULL for a main program that has none
  Statements statements; // its own, from the head to the end
  VEC(Scope *) children;
  Strings dummies;
  Piece prefix;  // what precedes SUBROUTINE or FUNCTION
  Map declared;  // the names that it gives a meaning
  Map memory_of; // the CUDA attribute of its variables, by name
  bool has_contains, is_device_code;
};

typedef struct {
  Statements statements;
  VEC(Scope *) scopes; // each before those that it holds
} Program;

Statement *squeeze_statement(Line line);
Statements squeeze_statements(Lines lines);
Program read_program(Lines lines);
Lines write_program(const Program *program);

Piece whole_of(const Statement *statement);
// The bare text, interned; and the text as it was written.
const char *bare_text(Piece piece);
const char *source_text(const Statement *statement, Piece piece);
// The first place outside parentheses at which `text` stands, or NULL.
const char *find_outside(Piece piece, const char *text);
// What the parenthesis at `open` holds.
Piece within(const char *open);
// What follows the parentheses at `at`; `at` itself if there are none.
const char *after_parentheses(const char *at);
// Splits at the commas outside parentheses.
Pieces items_of(Piece list);
// The name at the start, which may be empty.
Piece leading_name(const char *bare);
bool is_assignment(const Statement *statement);
// Its bare text stays as it was.
void change_statement(Statement *statement, const char *text);

// A type declaration, in its three parts.
typedef struct {
  Piece type;
  Pieces attributes, entities;
} Declaration;
// Has no entities if the statement is something else.
Declaration read_declaration(const Statement *statement);

// Adds a USE statement to the scope, unless it has been added. Those come before any note.
void add_use(Scope *scope, const char *what);
// Adds a named constant to the scope.
void add_constant(Scope *scope, const char *name, const char *value);

#endif
