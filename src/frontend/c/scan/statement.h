// The outline of statements: where one ends, how control can leave it, and what is around it.
#ifndef GANGWAY_FRONTEND_C_SCAN_STATEMENT_H
#define GANGWAY_FRONTEND_C_SCAN_STATEMENT_H

#include "frontend/directive/directive.h"

enum { MAX_STATEMENT_DEPTH = 256 };

typedef struct {
  Tokens tokens; // empty if no statement starts there
  // The first keyword of each kind that crosses the statement's edge, or NULL.
  Token *break_out, *continue_out;
  Token *jump; // return, goto or a case label
} Statement;

Statement scan_statement(Token *first);

typedef struct {
  const char *message; // NULL if there is none
  const Token *place;
} Problem;

// Control that crosses the edge of a construct. A loop's body may `continue`.
Problem jump_problem(const Directive *directive, const Statement *body, bool is_loop_body);
// Reports the problem, and returns whether there is none.
bool check_problem(Problem problem);
// Passes the pragmas that are not ours.
Token *skip_foreign_pragmas(Token *at);

// The `{` around the token, or NULL.
Token *enclosing_brace(Token *token);
// Whether the `{` begins a namespace or an `extern "C"` block.
bool opens_namespace(const Token *brace);
// The directive that is all that this one governs, or NULL.
const Directive *nested_directive(const Directive *directive);

#endif
