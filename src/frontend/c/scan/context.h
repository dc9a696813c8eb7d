// What OpenMP's context selectors ask of a file: its requirements, the constructs around each
// place, and its function variants.
#ifndef GANGWAY_FRONTEND_C_SCAN_CONTEXT_H
#define GANGWAY_FRONTEND_C_SCAN_CONTEXT_H

#include "frontend/directive/selectors.h"

// From `omp` on, if the token is such a pragma; else they begin at NULL.
Tokens openmp_line(const Token *token);

// Whether a directive may be one that clang takes only as OpenMP 5.2, or not at all.
bool has_newer_openmp(Tokens source);

Compilation describe_compilation(const Lexed *lexed);

typedef struct {
  Tokens statement;
  Strings constructs;  // from the outermost
  unsigned processors; // on which the statement may run
  bool is_in_target;
} Context;
typedef VEC(Context) Contexts;

Contexts find_contexts(Tokens source);
Context context_at(Contexts contexts, const Token *token);
// For code that is known by its debug location.
Context context_at_location(Contexts contexts, Loc loc);

typedef struct {
  Token *pragma;
  Tokens function;
  Tokens base;       // if the directive names it, as in `declare variant(base : function)`
  const Token *name; // the base function's
  Token *place;      // for attributes of the declaration that follows; NULL if `base` is given
  Selector selector;
  VEC(int) adjusted;   // the places of the parameters that need device pointers
  TokenLists interops; // the arguments of each `interop` in `append_args`
} Variant;
typedef VEC(Variant) Variants;

// All but those of system headers. Reports what is wrong with any.
Variants find_variants(const Compilation *compilation, Tokens source);
bool adjusts(const Variant *variant, int position);
// A C expression for what only the running program knows of the selector, or NULL.
const char *condition_of(const Selector *selector);

#endif
