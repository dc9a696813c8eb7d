// The steps that work on the lines of a source, before Flang reads it. Many turn a directive into
// simpler ones and into *calls*, which are directives of our own:
//
//   !$omp gw_call(function, variable, (value), [handle], ...)
//   !$omp gw_assign(function, result, variable, (value), [handle], ...)
//
// A variable is passed as the address of its data, a value as an i32, and a handle as the pointer
// that it holds.
#ifndef GANGWAY_FRONTEND_FORTRAN_OPENMP_TEXT_H
#define GANGWAY_FRONTEND_FORTRAN_OPENMP_TEXT_H

#include "frontend/directive/selectors.h"
#include "frontend/fortran/directives/lines.h"
#include "support/arena.h"
#include "support/process.h"

#define CALL(...) format("!$omp gw_call(%s)", format(__VA_ARGS__))
#define ASSIGN(...) format("!$omp gw_assign(%s)", format(__VA_ARGS__))
// ON_HOST_CLAUSE, as a Fortran name.
#define ON_HOST "gw_on_host"
// As the runtime numbers it.
#define DEFAULT_DEVICE "-huge(0_4)-1_4"

typedef struct {
  const Line *begin, *end;
} LineRange;

// ---- tokens.c

// The directive's tokens as the parser reads C's: with `for`, and with the parentheses of
// modifiers.
Tokens lex_openmp(const Line *line);
// The text of the line from one token up to another, which may be the end.
const char *text_between(const Line *line, const Token *first, const Token *end);

// ---- names.c. `first` is the token after `omp`.

// These two return NULL for a line that is no such directive.
Token *name_of_directive(const Line *line);
Token *ended_name(const Line *line);
bool is_name_word(const Token *token);
Token *after_name(Token *first);
bool has_same_name(Token *a, Token *b);
const char *written_name(const Line *line, Token *first);
bool has_loop(Token *first);
bool is_standalone(Token *first);
bool is_target_construct(const Token *first);
// The name of the first of those clauses that has an argument, or NULL.
Token *find_named_clause(Token *first, const char *names);
// Its argument, without a modifier.
const char *clause_text(Token *first, const char *name, const char *fallback);
// What its `if` clause says of a target construct.
const char *condition_of_target(Token *first);
// The directive without those words and their arguments.
const char *without_clauses(const Line *line, const char *names);

// ---- nesting.c

// The labels of the DO and BLOCK constructs that are open; 0 for none.
typedef VEC(long) Nesting;
void follow_nesting(Nesting *nesting, const Line *line);
bool begins_block(const Line *line);
bool begins_loop(const Line *line);
// NULL if the line begins no DO loop that has one.
const char *do_variable_in(const Line *line);
// The line after the statement or construct that `rest` begins with.
const Line *after_loop_or_block(LineRange rest);
// The line after the construct whose directive comes just before `rest`.
const Line *after_construct(Token *name, LineRange rest);

// ---- declarations.c

// A `declare variant`, `declare reduction` or `requires` directive.
typedef struct {
  Line line;
  const char *module;    // that holds it, or NULL
  const char *procedure; // the heading of the one that holds it, as `name(dummies)`; or NULL
  bool is_imported;
  Loc end; // of its scope, unless it is imported
} Declaration;
typedef VEC(Declaration) Declarations;

// Takes those directives out of the source, and adds those of the modules that it uses.
Declarations take_declarations(Lines *lines, Strings module_folders);
Compilation compilation_of(Declarations declarations);
// Parses the text between two tokens of the line.
bool read_selector(const Compilation *compilation, const Line *line, Tokens tokens, Selector *out);

// ---- metadirectives.c

Lines resolve_metadirectives(const Compilation *compilation, Lines lines);

// ---- The directives that others stand for

typedef struct {
  Strings before, after;
  const char *rest;      // of the directive itself; NULL if nothing is left of it
  bool attaches;         // as a Construct does
  bool covers_statement; // the next stands between `before` and `after`
} Replacement;

// These return false if the directive needs none.
bool replace_iterators(const Line *line, Replacement *out);      // iterators.c
bool replace_allocators(const Line *line, Replacement *out);     // allocators.c
bool replace_host_directive(const Line *line, Replacement *out); // host.c
void check_allocate_directive(const Line *line);
// One of GW_OMP_DEPEND_*, or 0.
int dependence_kind(const Token *name);
// Adds the calls that give the runtime a `depend` clause.
void add_dependences(Strings *lines, Token *name);

// Returns the line's own text if Flang takes that. `rest` follows it.
const char *respell_for_flang(const Line *line, LineRange rest);

// Called just before the statement, with the values of `nocontext` and `novariants`.
#define DISPATCH "gw.dispatch"

// ---- atomics.c

#define BEGIN_COMPARE "gw.begin_compare"
#define END_COMPARE "gw.end_compare"
// For `atomic compare`, with the lines that follow it. Takes those that it covers.
Strings replace_compare(const Line *line, LineRange *rest);

// ---- reductions.c

#define DEFINITION "gw_definition"
#define END_DEFINITION "gw_end_definition"
// The lines that hold the code of each declared reduction that the directive may mean.
Strings reduction_definitions(Declarations declarations, const Line *line);
// Whether the line declares one that none of those lines names.
bool is_unused_reduction(const Line *line, Lines lines);

#endif
