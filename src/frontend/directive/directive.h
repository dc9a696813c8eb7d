// Parsed directives. Their expressions stay tokens: the rewriter hands them to clang as arguments
// of a marker call, and notes in each `slot` which argument that is.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_DIRECTIVE_H
#define GANGWAY_FRONTEND_DIRECTIVE_DIRECTIVE_H

#include "dialect/acc/acc.h"
#include "dialect/gw/reduction.h"
#include "frontend/directive/token.h"

enum { MAX_LOOP_NEST = 16, MAX_DIRECTIVE_TOKENS = 20000, MAX_SUBSCRIPTS = 16 };

// What a directive applies to.
typedef enum {
  FORM_COMPUTE,      // a statement that runs on the device
  FORM_COMPUTE_LOOP, // both that and FORM_LOOP
  FORM_LOOP,
  FORM_HOST_REGION, // a statement that stays on the host
  FORM_EXECUTABLE,  // nothing: it is a statement
  FORM_HINT,        // the rest of the loop body
  FORM_ATOMIC,
  FORM_DECLARE, // the rest of the block or program
  FORM_ROUTINE,
} DirectiveForm;

typedef enum {
#define DIRECTIVE(id, ...) DIRECTIVE_##id,
#include "frontend/directive/directives.def"
#undef DIRECTIVE
} DirectiveKind;

typedef struct {
  DirectiveKind kind;
  const char *family, *name;
  DirectiveForm form;
  const char *clauses;
} DirectiveInfo;

typedef enum {
#define CLAUSE(id, ...) CLAUSE_##id,
#include "frontend/directive/clauses.def"
#undef CLAUSE
} ClauseKind;

typedef enum {
  TAKES_NOTHING,
  TAKES_CONDITION,
  TAKES_INTEGERS, // each may follow one of the keywords and a colon
  TAKES_CONSTANT, // one that is not made of literals is left as an argument
  TAKES_QUEUES,
  TAKES_VARIABLES, // the list may follow some of the keywords and a colon
  TAKES_REDUCTION,
  TAKES_WORD, // one of the keywords
  TAKES_NAME, // an identifier or a string
  TAKES_DEVICES,
} ClauseSyntax;

typedef enum {
  MAY_BE_BARE = 1 << 0,
  ONCE = 1 << 1,          // for each device type
  BY_DEVICE = 1 << 2,     // may follow device_type
  ON_LOOP = 1 << 3,       // on a combined construct, it belongs to the loop
  MEANS_POINTEE = 1 << 4, // a pointer without a section stands for what it points to
  REBINDS = 1 << 5,       // in the region, the variable means other storage
  PRIVATIZES = 1 << 6,
  ONLY_NAMES = 1 << 7, // nothing is done with its variables
} ClauseTrait;

typedef struct {
  const char *spellings;
  ClauseSyntax syntax;
  int traits;
  const char *keywords;
  int max_count;      // of integers
  AccClause selects;  // if BY_DEVICE
  OpCode entry, exit; // of a data clause
  AccDataClause data_clause;
} ClauseInfo;

extern const ClauseInfo clause_table[];

typedef struct {
  Tokens lower, length, stride; // any may be empty
  bool is_element;              // there is no colon
} Subscript;

typedef struct {
  Tokens tokens, base;
  VEC(Subscript) subscripts;
  int slot, extra_slot;
} Variable;

typedef struct {
  const char *keyword; // or NULL
  Tokens value;        // `*` stays as it is
  int slot;
} Argument;

typedef struct {
  ClauseKind kind;
  const Token *name;
  // A set of `1 << AccDeviceType`: those that it applies to, or that device_type lists.
  unsigned devices;
  const char *keyword; // the modifier, or NULL
  Tokens declared;     // OpenMP: the name of its mapper or of its reduction's operator
  int modifiers;       // of a data clause: a set of AccModifier
  VEC(Variable *) variables;
  VEC(Argument *) arguments;
  int64_t constant;
  ReductionKind reduction;
  bool is_on_loop;
  unsigned leaves; // OpenMP: the Leaf constructs that it applies to
} Clause;

typedef enum { ATOMIC_READS, ATOMIC_WRITES, ATOMIC_UPDATES } AtomicAction;
typedef enum { CAPTURES_NOTHING, CAPTURES_OLD, CAPTURES_NEW } AtomicCapture;

typedef enum { BLOCK_NONE, BLOCK_BEGINS, BLOCK_ENDS } BlockEdge;

typedef struct Directive {
  const DirectiveInfo *info;
  Token *pragma;
  Tokens tokens; // what it was parsed from
  Loc loc;
  VEC(Clause *) clauses;
  Tokens routine_name;
  unsigned leaves;                 // OpenMP: a set of Leaf; see omp.h
  Tokens mapper_name, declaration; // of `declare mapper`; the first is empty for the default one
  const Variable *subject;         // of a declared reduction's definition: what it is for
  BlockEdge block;                 // of `declare target`

  // What the rewriter finds in the code around it.
  VEC(struct ForLoop) loops; // none for a loop that stays as it is written
  const Token *uncollapsed;  // the first loop that `collapse` covers and `loops` lacks, or NULL
  bool may_be_sequential;    // the directive leaves that to the compiler
  bool is_uncounted;         // and it is so because its iterations cannot be counted
  bool is_global;
  const struct Directive *outer; // OpenMP: the construct around it, or NULL
  AtomicAction atomic_action;
  AtomicCapture atomic_capture;
} Directive;

typedef VEC(Directive *) Directives;

// `tokens` follow `#pragma`. Returns NULL after an error.
Directive *parse_directive(Token *pragma, Tokens tokens);
// These are its steps. The first returns the token after the words of `name`, or NULL.
Token *match_name(Token *at, const char *name);
bool is_well_formed(const Directive *directive, Tokens tokens);
bool clause_arguments(const Directive *directive, Clause *clause, Tokens tokens);
bool clause_variables(const Directive *directive, Clause *clause, Tokens tokens);
// Applies the standard's restrictions, and mends what real code gets away with elsewhere.
bool check_directive(Directive *directive);

static inline const ClauseInfo *clause_info(const Clause *clause) {
  return &clause_table[clause->kind];
}
static inline bool has_trait(const Clause *clause, ClauseTrait trait) {
  return clause_info(clause)->traits & (int)trait;
}
static inline bool is_level(const Clause *clause) {
  return is_any(clause->name, "gang worker vector seq");
}
// As `a[i][j]` does.
bool names_element(const Variable *variable);
// Of a `declare` clause: whether it needs a function's start and end.
static inline bool suits_only_functions(const Clause *clause) {
  return clause_info(clause)->exit == OP_ACC_COPYOUT || clause->kind == CLAUSE_PRESENT;
}
// The first such clause, for any device type, or NULL.
Clause *find_clause(const Directive *directive, ClauseKind kind);
// Adds an empty clause for every device type.
Clause *add_clause(Directive *directive, ClauseKind kind, const Token *name);
// What a `bind` clause names, without quotes.
const char *bind_target(const Clause *bind);
bool stands_alone(const Directive *directive);
static inline bool is_star(const Argument *argument) {
  return argument->value.end == argument->value.begin + 1 && is(argument->value.begin, "*");
}
// Reports at the directive's line, and returns false.
bool directive_error(const Directive *directive, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
// Warns at the directive's line, unless it has said the same before.
void directive_warning(const Directive *directive, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

#endif
