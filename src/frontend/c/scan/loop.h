// The parts of the `for` loops that a directive governs.
#ifndef GANGWAY_FRONTEND_C_SCAN_LOOP_H
#define GANGWAY_FRONTEND_C_SCAN_LOOP_H

#include "frontend/c/scan/statement.h"

// A loop whose header lets its iterations be counted before it starts.
typedef struct ForLoop {
  Token *keyword;
  Statement body;
  const char *problem; // why it cannot be counted, or NULL

  Token *index;
  Tokens declaration; // the whole first clause if it declares the index; for a range, its variable
  Tokens first;       // what is assigned to an index that is declared elsewhere
  Tokens limit;
  Tokens tested;          // the `i + 1` of `i + 1 < n`; empty for the index alone
  const char *comparison; // as if the index stood on the left
  const Token *test;      // the operator as it is written
  bool is_limit_first;    // as in `n > i`
  Tokens step;            // empty for 1
  bool subtracts;
  Tokens range; // of a range-based for, which has no index

  int slot; // where the marker's values for it start
} ForLoop;

// `keyword` is a `for`.
ForLoop scan_for(Token *keyword);
// The first token of the directive's statement, through any braces that hold just a `for`.
Token *governed_loop(const Directive *directive);

typedef struct {
  VEC(ForLoop) loops; // from the outermost
  int rectangular;    // how many of them have bounds that hold for the whole nest
  Problem problem;    // why there are no more
} Nest;

// The directive's loops that can be counted, up to that depth.
Nest scan_nest(const Directive *directive, int depth);

// Whether a `for` around the statement at `token` may step a variable of that name.
bool is_enclosing_index(Token *token, const Token *name);

#endif
