// The outline of statements: where one ends, how control can leave it, and the parts of a `for`.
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

// A loop whose iterations can be counted before it starts.
typedef struct ForLoop {
  Token *keyword;
  Statement body;
  const char *problem; // why it cannot be counted, or NULL

  Token *index;
  Tokens declaration; // the whole first clause if it declares the index; for a range, its variable
  Tokens first;       // what is assigned to an index that is declared elsewhere
  Tokens limit;
  Tokens lead;            // the `+ 1` of `i + 1 < n`
  const char *comparison; // as if the index stood on the left
  Tokens step;            // empty for 1
  bool subtracts;
  Tokens range; // of a range-based for, which has no index

  int slot; // where the marker has its first value, limit and step
} ForLoop;

// `keyword` is a `for`.
ForLoop scan_for(Token *keyword);
// Whether the loop's body assigns to its index. If it may declare that name anew, tokens cannot
// tell.
typedef enum { INDEX_UNCHANGED, INDEX_MAY_CHANGE, INDEX_CHANGES } IndexChange;
IndexChange index_change(const ForLoop *loop);
// Whether a `for` around the statement at `token` steps a variable of that name.
bool is_enclosing_index(Token *token, const Token *name);
// The `{` around the token, or NULL.
Token *enclosing_brace(Token *token);
// Whether the `{` begins a namespace or an `extern "C"` block.
bool opens_namespace(const Token *brace);
// The directive that is all that this one governs, or NULL.
const Directive *nested_directive(const Directive *directive);

#endif
