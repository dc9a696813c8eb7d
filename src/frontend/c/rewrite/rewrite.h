// Rewriting preprocessed source so that clang compiles it without knowing the directives. Each
// becomes a call of frontend/c/markers.h, and the code that it governs becomes a function.
#ifndef GANGWAY_FRONTEND_C_REWRITE_REWRITE_H
#define GANGWAY_FRONTEND_C_REWRITE_REWRITE_H

#include "frontend/c/markers.h"
#include "frontend/c/scan/unit.h"

typedef struct {
  const char *text;  // NULL after an error
  Strings questions; // their keys, by number
} Rewritten;

// May add directives to the unit.
Rewritten rewrite_source(Unit *unit);

// ---- For the files that rewrite particular directives

#define HELPER "__attribute__((__nodebug__)) "

typedef struct {
  Text out;
  Unit *unit;
  bool is_cxx;
  Strings questions;
  Map numbers;              // Directive -> its place in the unit's list
  Map rewritten;            // a set of directives
  Map insertions;           // Token -> what to write before it
  Map replacements;         // Token -> what to write in its place
  Map sequels;              // Token -> what to write after it
  Map host_constructs;      // a pragma -> its Tokens in the unit's list
  const Directive *compute; // the construct around the current token, or NULL
  const Directive *openmp;  // likewise, the innermost of OpenMP
  int depth;
  int bodies;        // the outlined ones around the current token
  int counted_loops; // likewise
} Rewriter;

// Writes code of ours, which counts as standing at the token's line and draws no warnings.
void emit_at(Rewriter *r, const Token *place, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
// Adds to what `insertions` or `sequels` has for the token.
void add_code(Map *places, const Token *place, const char *code);
// Code that clang may refuse, marked so that it can be left out of the next attempt.
const char *question(Rewriter *r, const Token *place, Tokens name, const char *code);
// Writes the user's code, with its directives rewritten.
void rewrite_range(Rewriter *r, Tokens tokens);
int directive_number(const Rewriter *r, const Directive *directive);
// A name of ours that belongs to one directive.
const char *helper_name(const Rewriter *r, const Directive *directive, const char *role);
// As spell(), with the replacements that hold inside an outlined body.
const char *respell(const Rewriter *r, Tokens tokens);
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
void emit_final_index(Rewriter *r, const Directive *directive);
void begin_iteration(Rewriter *r, const Directive *directive, int depth);
void end_iteration(Rewriter *r, const Directive *directive, int depth);
// The address of an index that is declared outside its loop, or a null pointer.
const char *index_address(const Rewriter *r, const ForLoop *loop);
// Adds the values of a loop from 0 to `count`, and returns their slot.
int add_constant_bounds(Marker *marker, int count);

// Takes loop indices out of `private`, where they must not lose their values.
void mend_private_indices(Directive *directive);

// Gives a directive that the source does not have a number.
Directive *add_directive(Rewriter *r, Directive *directive);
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

// ---- declarations.c

// Notes what must be added to the unit's declarations.
void mark_declarations(Rewriter *r);
// The pragma that begins or ends the marking of what a `declare target` block declares.
void emit_block_edge(Rewriter *r, const Directive *directive);
// Notes what must change in the code of a construct that no other outlined body holds.
void mark_outermost_body(Rewriter *r, const Directive *directive);

// ---- definitions.c

void rewrite_mapper(Rewriter *r, Directive *directive);
// Notes what must be added where reductions are declared.
void mark_reductions(Rewriter *r);
// Writes the code of the declared reductions that the directive's variables have.
void define_reductions(Rewriter *r, const Directive *directive);

// ---- objects.c

extern const char *const cxx_object_helpers;
// For OpenACC: constructs the part's private objects, until the end of the current block.
void construct_privates(Rewriter *r, const Directive *directive, Part part);
// For OpenMP: adds the functions that do so.
void add_object_functions(Marker *marker, const Clause *clause, const Variable *variable,
                          const char *address);

#endif
