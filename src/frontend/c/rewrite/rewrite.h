// Rewriting preprocessed source so that clang compiles it without knowing the directives. Each
// becomes a call of frontend/c/markers.h, and the code that it governs becomes a function.
#ifndef GANGWAY_FRONTEND_C_REWRITE_REWRITE_H
#define GANGWAY_FRONTEND_C_REWRITE_REWRITE_H

#include "frontend/c/findings.h"
#include "frontend/c/markers.h"
#include "frontend/c/scan/loop.h"

// The directives are parsed, and linked to their tokens. A marker's number indexes `directives`.
// Returns NULL after an error.
const char *rewrite_source(Tokens source, Directives *directives, const Findings *findings,
                           bool is_cxx);

// ---- For the files that rewrite particular directives

#define HELPER "__attribute__((__nodebug__)) "

// An array element that the code being rewritten must reach through a pointer.
typedef struct {
  Tokens element;
  const char *pointer;
} ElementAlias;

typedef struct {
  Text out;
  bool is_cxx;
  Tokens source;
  Directives *directives;
  const Findings *findings;
  Map numbers;              // Directive -> its place in `directives`
  Map insertions;           // Token -> what to write before it
  Map replacements;         // Token -> what to write in its place
  const Directive *compute; // the construct around the current token, or NULL
  VEC(ElementAlias) aliases;
  int depth;
  int counted_loops; // the constructs around the current token
} Rewriter;

// Writes code of ours, which counts as standing at the token's line and draws no warnings.
void emit_at(Rewriter *r, const Token *place, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
// Writes the user's code, with its directives rewritten.
void rewrite_range(Rewriter *r, Tokens tokens);
int directive_number(const Rewriter *r, const Directive *directive);
// A name of ours that belongs to one directive.
const char *helper_name(const Rewriter *r, const Directive *directive, const char *role);
const char *address_of(const Rewriter *r, const char *object);
// Declares a variable with the type and value of an expression.
const char *auto_keyword(const Rewriter *r);
// An expression from which raising reads the object's LLVM type.
const char *type_probe(const char *object);

// What is written between these two becomes a function.
void begin_outlined(Rewriter *r, const Directive *directive, Part part);
void end_outlined(Rewriter *r, const Token *place);
// The statement that the directive governs; empty after an error.
Tokens governed_statement(const Directive *directive);

// A marker call in the making.
typedef struct {
  Directive *directive;
  Part part;
  Text declarations, values;
  int count;
} Marker;

// Returns the value's slot.
int marker_add(Marker *marker, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
// Adds the values of that part's clauses and writes the call, as a statement.
void emit_marker(Rewriter *r, Marker *marker);

// Templates that C++ needs for the next three.
extern const char *const cxx_loop_helpers;
// Evaluates the headers of the directive's loops, and adds their values to the marker.
void add_loop_bounds(Rewriter *r, Marker *marker);
// Declares the index of that loop of the nest in its body, and marks the end of its scope.
void begin_iteration(Rewriter *r, const Directive *directive, int depth);
void end_iteration(Rewriter *r, const Directive *directive, int depth);
// The address of an index that is declared outside its loop, or a null pointer.
const char *index_address(const Rewriter *r, const ForLoop *loop);
// Adds the values of a loop from 0 to `count`, and returns their slot.
int add_constant_bounds(Marker *marker, int count);

// Takes loop indices out of `private`, where they must not lose their values.
void mend_private_indices(Directive *directive);
// Declares the aliases that the part's clauses need. They hold until the directive is rewritten.
void alias_elements(Rewriter *r, Directive *directive, Part part);
// The alias of the element that is written from `at` on, or NULL.
const ElementAlias *element_alias_at(const Rewriter *r, Token *at, const Token *end);

// A twin of the directive, for another way to rewrite it.
Directive *parse_again(Rewriter *r, const Directive *directive);
// A `collapse` whose count only clang can evaluate, or NULL.
Clause *unknown_collapse(const Directive *directive);

// These return the token after what the directive governs.
Token *rewrite_directive(Rewriter *r, Directive *directive);
Token *rewrite_each_depth(Rewriter *r, const Directive *directive);
Token *rewrite_loop(Rewriter *r, Directive *directive);
Token *rewrite_atomic(Rewriter *r, Directive *directive);
Token *rewrite_openmp(Rewriter *r, Directive *directive);
// OpenMP's data directives take the same way as OpenACC's.
bool is_rewritten_as_openmp(const Directive *directive);
// Notes in `insertions` where the routine's annotation goes.
void place_routine(Rewriter *r, Directive *directive);

#endif
