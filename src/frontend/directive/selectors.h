// OpenMP's context selectors, by which `metadirective` and `declare variant` choose.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_SELECTORS_H
#define GANGWAY_FRONTEND_DIRECTIVE_SELECTORS_H

#include "frontend/directive/expression.h"

// Code is compiled once for both.
typedef enum { RUNS_ON_HOST = 1 << 0, RUNS_ON_GPU = 1 << 1, RUNS_ANYWHERE = 3 } Processor;

// What the file and its flags settle.
typedef struct {
  const Map *macros;    // their names, which show the host's instruction sets
  Strings requirements; // the clauses of `requires`, spelt compactly
} Compilation;

typedef struct {
  Strings constructs;      // from the outermost
  unsigned processors;     // those that its `device` and `implementation` sets match
  unsigned target_devices; // likewise for `target_device`
  Tokens device_number;    // of that set; empty for the default device
  TokenLists conditions;   // that are not constants
  uint64_t score;          // given explicitly
  unsigned device_traits;  // a bit each for kind, arch and isa
  Strings traits;          // all that it asks for
} Selector;

// Reports an error at `place` and returns false if it is malformed.
bool parse_selector(const Compilation *compilation, const Token *place, Tokens tokens,
                    Selector *out);
// Whether it matches the same wherever the code is and runs.
bool is_neutral(const Selector *selector);
bool names_construct(const Selector *selector, const char *name);
// A condition, which may still be false, is left to the caller.
bool is_conditional(const Selector *selector);

// Adds the constructs that a directive's name, which follows `omp`, puts around its statement.
void add_constructs(Strings *context, const Token *name);

// The places in `selectors` of those that may match, best first. None follows one that is sure to.
typedef VEC(int) Ranking;
typedef VEC(const Selector *) Selectors;
Ranking rank_selectors(Selectors selectors, Strings constructs, Processor processor);

#endif
