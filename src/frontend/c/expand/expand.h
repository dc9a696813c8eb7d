// Some of OpenMP's directives stand for others, with ordinary code around them. They are expanded
// in the preprocessed text, outermost first, before any other step sees it.
#ifndef GANGWAY_FRONTEND_C_EXPAND_EXPAND_H
#define GANGWAY_FRONTEND_C_EXPAND_EXPAND_H

#include "frontend/c/scan/context.h"
#include "frontend/c/scan/loop.h"

// Like lex_source(). `is_changed` says whether the user's files had such a directive.
bool lex_expanded(char *text, const char *path, Lexed *lexed, bool *is_changed);

// ---- For the files that expand particular directives

typedef struct {
  const char *original, *lexed_text; // the second has lost its macros
  Tokens source;
  Compilation compilation;
  Contexts contexts;
  Text out;
  int names; // how many have been made up
} Expander;

// A word of a directive, with the parentheses after it.
typedef struct {
  Token *name;
  Tokens argument;
  const char *text; // as it is to be written; "" once it is taken away
} Word;
typedef VEC(Word) Words;

typedef struct {
  Expander *x;
  Token *pragma;
  Token *name; // what follows `omp`
  Words words;
} Expansion;

// Each call writes one line, which counts as the pragma's.
void write_code(const Expansion *e, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void write_directive(const Expansion *e, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
void write_source(const Expansion *e, Tokens tokens);
const char *new_name(const Expansion *e, const char *role);

Expansion expansion_at(Expander *x, Token *pragma);
Word *find_clause_word(const Expansion *e, const char *name);
// The words that are among the names, or with NULL all.
const char *spell_words(const Expansion *e, const char *names);
// The statement after the pragma; empty after an error.
Tokens statement_after(const Expansion *e);
// The loops after the pragma that can be counted, up to that depth.
Nest nest_after(const Expansion *e, int depth);
// Reports at the pragma, and returns the token after it.
Token *refuse(const Expansion *e, const char *message);
// Evaluates `device` and `if` once, and returns the number of the device that they lead to.
const char *fix_device(const Expansion *e);
// Waits for the tasks that the `depend` clauses name.
void await_dependences(const Expansion *e);

// Such an attribute takes the place of an expansion's pragma.
bool is_openmp_attribute(Token *open);

// These return the token after what they have replaced, or NULL if they leave the directive alone.
Token *expand_attribute(Expansion *e);
Token *expand_metadirective(Expansion *e);
Token *split_target(Expansion *e);
Token *expand_variant_block(Expansion *e);
Token *expand_dispatch(Expansion *e);
Token *expand_interop(Expansion *e);
Token *expand_shapes(Expansion *e);
Token *expand_map_iterators(Expansion *e);
Token *expand_mapper_iterators(Expansion *e);
Token *expand_depend_iterators(Expansion *e);
Token *expand_allocators(Expansion *e);
Token *expand_task_reduction(Expansion *e);
Token *expand_reduction_bounds(Expansion *e);
Token *expand_tiles(Expansion *e);
Token *expand_collapse(Expansion *e);

#endif
