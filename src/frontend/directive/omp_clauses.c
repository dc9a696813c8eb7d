// Parses OpenMP's clauses, and decides which leaves of a combined directive each applies to.
// Functions are named for what they parse, and return false after reporting an error.
#include "frontend/directive/omp.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp_words.h"

static bool unsupported(const Directive *directive, const Clause *clause, const Token *word) {
  return directive_error(directive, "'%s' is not supported in '%s' on '%s'", token_text(word),
                         token_text(clause->name), directive->info->name);
}

// Takes all up to the first colon from the front of the tokens.
static Tokens take_prefix(Tokens *tokens) {
  Token *colon = find_outer(*tokens, ":");
  Tokens prefix = {tokens->begin, colon ? colon : tokens->begin};
  tokens->begin = colon ? colon + 1 : tokens->begin;
  return prefix;
}

static bool refuse_prefix(const Directive *directive, const Clause *clause, Tokens *tokens,
                          const char *harmless) {
  Tokens prefix = take_prefix(tokens);
  for (Token *at = prefix.begin; at < prefix.end; at = skip(at))
    if (!is(at, ",") && !is_any(at, harmless))
      return unsupported(directive, clause, at);
  return true;
}

static bool plain(Directive *directive, Clause *clause, Tokens tokens) {
  return refuse_prefix(directive, clause, &tokens, "device_num strict") &&
         clause_arguments(directive, clause, tokens);
}

// It asks for nothing that makes a difference here.
static bool hint(Directive *directive, Clause *clause, Tokens tokens) {
  (void)directive, (void)clause, (void)tokens;
  return true;
}

static bool word(Directive *directive, Clause *clause, Tokens tokens, const char *choices) {
  clause->keyword = token_text(tokens.begin);
  return (tokens.end == tokens.begin + 1 && is_any(tokens.begin, choices)) ||
         unsupported(directive, clause, tokens.begin);
}

static bool default_sharing(Directive *directive, Clause *clause, Tokens tokens) {
  return word(directive, clause, tokens, "shared none");
}

static bool binding(Directive *directive, Clause *clause, Tokens tokens) {
  return word(directive, clause, tokens, "teams parallel thread");
}

// The upper bound is as good a choice as any.
static bool team_count(Directive *directive, Clause *clause, Tokens tokens) {
  take_prefix(&tokens);
  return clause_arguments(directive, clause, tokens);
}

static bool condition(Directive *directive, Clause *clause, Tokens tokens) {
  static const struct {
    const char *name;
    unsigned leaves;
  } modifiers[] = {{"target", HOST_LEAVES},
                   {"parallel", LEAF_PARALLEL},
                   {"teams", LEAF_TEAMS},
                   {"simd", LEAF_SIMD}};
  Tokens prefix = take_prefix(&tokens);
  unsigned named = is_empty(prefix) ? ~(unsigned)LEAF_TEAMS : 0;
  for (int i = 0; i < COUNT_OF(modifiers) && !named; i++)
    named = is(prefix.begin, modifiers[i].name) ? modifiers[i].leaves : 0;
  clause->leaves &= is_empty(prefix) && clause->leaves == LEAF_TEAMS ? LEAF_TEAMS : named;
  if (!clause->leaves)
    return directive_error(directive, "'%s' in 'if' names no part of '%s'", spell(prefix),
                           directive->info->name);
  return clause_arguments(directive, clause, tokens);
}

// What the map types mean, and where each may stand.
static int map_type(const Directive *directive, const Token *name) {
  static const struct {
    const char *name;
    int flags;
    unsigned leaves;
  } types[] = {{"to", OMP_MAP_TO, LEAF_TARGET | LEAF_DATA | LEAF_ENTER_DATA},
               {"from", OMP_MAP_FROM, LEAF_TARGET | LEAF_DATA | LEAF_EXIT_DATA},
               {"tofrom", OMP_MAP_TO | OMP_MAP_FROM, LEAF_TARGET | LEAF_DATA},
               {"alloc", OMP_MAP_STORAGE, LEAF_TARGET | LEAF_DATA | LEAF_ENTER_DATA},
               {"release", OMP_MAP_STORAGE, LEAF_EXIT_DATA},
               {"delete", OMP_MAP_DEL, LEAF_EXIT_DATA},
               {"always", OMP_MAP_ALWAYS, HOST_LEAVES},
               {"close", OMP_MAP_CLOSE, HOST_LEAVES},
               {"present", OMP_MAP_PRESENT, HOST_LEAVES}};
  for (int i = 0; i < COUNT_OF(types); i++)
    if (is(name, types[i].name) && directive->leaves & types[i].leaves)
      return types[i].flags;
  return 0;
}

static bool map(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens prefix = take_prefix(&tokens);
  for (Token *at = prefix.begin; at < prefix.end; at = skip(at)) {
    if (!is(at, ",") && !map_type(directive, at))
      return unsupported(directive, clause, at);
    clause->constant |= map_type(directive, at);
  }
  if (!(clause->constant & (OMP_MAP_TO | OMP_MAP_FROM | OMP_MAP_STORAGE | OMP_MAP_DEL)))
    clause->constant |= (directive->leaves & LEAF_EXIT_DATA ? 0 : OMP_MAP_TO) |
                        (directive->leaves & LEAF_ENTER_DATA ? 0 : OMP_MAP_FROM);
  return clause_arguments(directive, clause, tokens);
}

static bool motion(Directive *directive, Clause *clause, Tokens tokens) {
  bool must_be_present = is(tokens.begin, "present") && is(tokens.begin + 1, ":");
  clause->constant = (is(clause->name, "to") ? OMP_MAP_TO : OMP_MAP_FROM) |
                     (must_be_present ? OMP_MAP_PRESENT : 0);
  return refuse_prefix(directive, clause, &tokens, "present") &&
         clause_arguments(directive, clause, tokens);
}

// `keyword` is the category, or NULL for all. `constant` has the map's flags; none for
// firstprivate.
static bool default_map(Directive *directive, Clause *clause, Tokens tokens) {
  Token *behaviour = tokens.begin;
  bool has_category = !is_empty(take_prefix(&tokens));
  if (has_category && !word(directive, clause, tokens, "scalar aggregate pointer allocatable all"))
    return false;
  if (!has_category || equals(clause->keyword, "all"))
    clause->keyword = NULL;
  clause->constant = is_any(behaviour, "always close") ? 0 : map_type(directive, behaviour);
  if (is_any(behaviour, "none default"))
    clause->leaves = 0;
  return clause->constant || is_any(behaviour, "firstprivate none default") ||
         unsupported(directive, clause, behaviour);
}

static bool depend(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens prefix = take_prefix(&tokens);
  clause->constant = enum_named(&omp_depends, format("taskdepend%s", token_text(prefix.begin)));
  if (clause->constant == ENUM_INVALID || prefix.end != prefix.begin + 1)
    return unsupported(directive, clause, prefix.begin);
  return clause_arguments(directive, clause, tokens);
}

static bool schedule(Directive *directive, Clause *clause, Tokens tokens) {
  if (!refuse_prefix(directive, clause, &tokens, "monotonic nonmonotonic simd"))
    return false;
  const char *kinds =
      is(clause->name, "schedule") ? "static dynamic guided auto runtime" : "static";
  bool has_chunk = is(tokens.begin + 1, ",");
  return word(directive, clause, has_chunk ? (Tokens){tokens.begin, tokens.begin + 1} : tokens,
              kinds) &&
         (!has_chunk ||
          clause_arguments(directive, clause, (Tokens){tokens.begin + 2, tokens.end}));
}

static bool reduction(Directive *directive, Clause *clause, Tokens tokens) {
  if (is(tokens.begin, "default") && is(tokens.begin + 1, ","))
    tokens.begin += 2;
  if (tokens.begin->kind == TOKEN_WORD && !is_any(tokens.begin, "max min"))
    return is(tokens.begin + 1, ":")
               ? directive_error(directive,
                                 "user-defined reductions such as '%s' are not supported in device "
                                 "code; use one of + * max min & | ^ && ||",
                                 token_text(tokens.begin))
               : unsupported(directive, clause, tokens.begin);
  return clause_arguments(directive, clause, tokens);
}

static bool linear(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens list = take_prefix(&tokens);
  Argument *step = NEW(Argument);
  step->value = is_empty(list) ? lex_line("1", directive->pragma) : tokens;
  vec_push(&clause->arguments, step);
  return clause_arguments(directive, clause,
                          is_empty(list) ? tokens : lex_line(spell(list), directive->pragma));
}

static bool length(Directive *directive, Clause *clause, Tokens tokens) {
  (void)directive;
  if (!evaluate_constant(tokens, &clause->constant) || clause->constant < 1)
    clause->constant = 1;
  return true;
}

enum {
  OWNING_LEAVES = LEAF_TARGET | LEAF_TEAMS | LEAF_PARALLEL | WRAPPER_LEAVES | LEAF_SINGLE,
  REDUCING_LEAVES = LEAF_TEAMS | LEAF_PARALLEL | (WRAPPER_LEAVES & ~LEAF_DISTRIBUTE),
};

// Of the leaves that take the clause: which have it on a combined directive.
typedef enum { ON_ALL, ON_INNERMOST, ON_OUTERMOST } Placement;

static const struct {
  const char *name;
  ClauseKind kind;
  unsigned leaves;
  bool (*parse)(Directive *directive, Clause *clause, Tokens tokens); // NULL if it has no argument
  Placement placement;
} omp_clause_table[] = {
    {"if", CLAUSE_OMP_IF, HOST_LEAVES | LEAF_TEAMS | LEAF_PARALLEL | LEAF_SIMD, condition, ON_ALL},
    {"device", CLAUSE_OMP_VALUE, HOST_LEAVES, plain, ON_ALL},
    {"map", CLAUSE_OMP_MAP, HOST_LEAVES & ~LEAF_UPDATE, map, ON_ALL},
    {"to", CLAUSE_OMP_MAP, LEAF_UPDATE, motion, ON_ALL},
    {"from", CLAUSE_OMP_MAP, LEAF_UPDATE, motion, ON_ALL},
    {"defaultmap", CLAUSE_OMP_WORD, LEAF_TARGET, default_map, ON_ALL},
    {"is_device_ptr", CLAUSE_OMP_IS_DEVICE_PTR, LEAF_TARGET, plain, ON_ALL},
    {"has_device_addr", CLAUSE_OMP_HAS_DEVICE_ADDR, LEAF_TARGET, plain, ON_ALL},
    {"use_device_ptr", CLAUSE_OMP_USE_DEVICE_PTR, LEAF_DATA, plain, ON_ALL},
    {"use_device_addr", CLAUSE_OMP_USE_DEVICE_ADDR, LEAF_DATA, plain, ON_ALL},
    {"depend", CLAUSE_OMP_DEPEND, LEAF_TARGET | MOTION_LEAVES, depend, ON_ALL},
    {"nowait", CLAUSE_OMP_WORD,
     LEAF_TARGET | MOTION_LEAVES | LEAF_FOR | LEAF_SECTIONS | LEAF_SINGLE, NULL, ON_OUTERMOST},
    {"ompx_bare", CLAUSE_OMP_WORD, LEAF_TARGET, NULL, ON_ALL},
    {"num_teams", CLAUSE_OMP_VALUE, LEAF_TEAMS, team_count, ON_ALL},
    {"thread_limit", CLAUSE_OMP_VALUE, LEAF_TARGET | LEAF_TEAMS, plain, ON_INNERMOST},
    {"num_threads", CLAUSE_OMP_VALUE, LEAF_PARALLEL, plain, ON_ALL},
    {"filter", CLAUSE_OMP_VALUE, LEAF_MASKED, plain, ON_ALL},
    {"private", CLAUSE_PRIVATE, OWNING_LEAVES, plain, ON_INNERMOST},
    {"firstprivate", CLAUSE_FIRSTPRIVATE, OWNING_LEAVES & ~(LEAF_SIMD | LEAF_LOOP), plain,
     ON_INNERMOST},
    {"lastprivate", CLAUSE_OMP_LASTPRIVATE, WRAPPER_LEAVES, plain, ON_OUTERMOST},
    {"linear", CLAUSE_OMP_LINEAR, LEAF_FOR | LEAF_SIMD, linear, ON_OUTERMOST},
    {"reduction", CLAUSE_REDUCTION, REDUCING_LEAVES, reduction, ON_ALL},
    {"collapse", CLAUSE_COLLAPSE, LOOP_LEAVES, plain, ON_INNERMOST},
    {"schedule", CLAUSE_OMP_VALUE, LEAF_FOR, schedule, ON_ALL},
    {"dist_schedule", CLAUSE_OMP_VALUE, LEAF_DISTRIBUTE, schedule, ON_ALL},
    {"bind", CLAUSE_OMP_WORD, LEAF_LOOP, binding, ON_ALL},
    {"safelen", CLAUSE_OMP_WORD, LEAF_SIMD, length, ON_ALL},
    {"default", CLAUSE_OMP_WORD, LEAF_TEAMS | LEAF_PARALLEL, default_sharing, ON_ALL},
    {"shared", CLAUSE_OMP_WORD, LEAF_TEAMS | LEAF_PARALLEL, hint, ON_ALL},
    {"proc_bind", CLAUSE_OMP_WORD, LEAF_PARALLEL, hint, ON_ALL},
    {"order", CLAUSE_OMP_WORD, LOOP_LEAVES, hint, ON_ALL},
    {"simdlen", CLAUSE_OMP_WORD, LEAF_SIMD, hint, ON_ALL},
    {"aligned", CLAUSE_OMP_WORD, LEAF_SIMD, hint, ON_ALL},
    {"nontemporal", CLAUSE_OMP_WORD, LEAF_SIMD, hint, ON_ALL},
    {"hint", CLAUSE_OMP_WORD, LEAF_ATOMIC | LEAF_CRITICAL, hint, ON_ALL},
    {"read", CLAUSE_READ, LEAF_ATOMIC, NULL, ON_ALL},
    {"write", CLAUSE_WRITE, LEAF_ATOMIC, NULL, ON_ALL},
    {"update", CLAUSE_UPDATE, LEAF_ATOMIC, NULL, ON_ALL},
    {"capture", CLAUSE_CAPTURE, LEAF_ATOMIC, NULL, ON_ALL},
    {"relaxed", CLAUSE_OMP_WORD, LEAF_ATOMIC, NULL, ON_ALL},
    {"seq_cst", CLAUSE_OMP_WORD, LEAF_ATOMIC | LEAF_FLUSH, NULL, ON_ALL},
    {"acq_rel", CLAUSE_OMP_WORD, LEAF_ATOMIC | LEAF_FLUSH, NULL, ON_ALL},
    {"acquire", CLAUSE_OMP_WORD, LEAF_ATOMIC | LEAF_FLUSH, NULL, ON_ALL},
    {"release", CLAUSE_OMP_WORD, LEAF_ATOMIC | LEAF_FLUSH, NULL, ON_ALL},
};

static unsigned outermost(unsigned leaves) {
  return leaves & -leaves;
}

static unsigned place(unsigned leaves, Placement placement) {
  if (placement == ON_INNERMOST)
    return 1U << (31 - __builtin_clz(leaves));
  return placement == ON_OUTERMOST ? outermost(leaves) : leaves;
}

// The teams combine their results, and so do the threads; once is enough for those.
static unsigned reducing_leaves(unsigned leaves) {
  unsigned wrapper = outermost(leaves & WRAPPER_LEAVES);
  bool has_many_sharers = wrapper && wrapper != LEAF_SIMD;
  return (leaves & LEAF_TEAMS) | wrapper | (has_many_sharers ? 0 : leaves & LEAF_PARALLEL);
}

static Clause *copy_clause(Directive *directive, const Clause *clause, unsigned leaves) {
  Clause *copy = add_clause(directive, clause->kind, clause->name);
  copy->leaves = leaves;
  copy->is_on_loop = !(leaves & (HOST_LEAVES | LEAF_ATOMIC));
  VEC_FOR_EACH (argument, clause->arguments)
    vec_push(&copy->arguments, arena_copy(argument, sizeof *argument));
  return copy;
}

// Returns the token after the clause, or NULL.
static Token *clause(Directive *directive, Token *name) {
  int row = 0;
  while (row < COUNT_OF(omp_clause_table) && !(is(name, omp_clause_table[row].name) &&
                                               directive->leaves & omp_clause_table[row].leaves))
    row++;
  if (row == COUNT_OF(omp_clause_table)) {
    directive_error(directive, "clause '%s' is not supported on '%s'%s", token_text(name),
                    directive->info->name, suggest_openmp_word(token_text(name)));
    return NULL;
  }
  Clause *clause = add_clause(directive, omp_clause_table[row].kind, name);
  clause->leaves =
      place(directive->leaves & omp_clause_table[row].leaves, omp_clause_table[row].placement);
  if (clause->kind == CLAUSE_REDUCTION)
    clause->leaves = reducing_leaves(clause->leaves);
  bool has_argument = omp_clause_table[row].parse != NULL;
  if (has_argument != opens(name + 1, "(") || (has_argument && is_empty(inside(name + 1)))) {
    directive_error(directive,
                    has_argument ? "expected an argument in '%s'" : "'%s' takes no argument",
                    token_text(name));
    return NULL;
  }
  if (has_argument && !omp_clause_table[row].parse(directive, clause, inside(name + 1)))
    return NULL;
  clause->is_on_loop = !(clause->leaves & (HOST_LEAVES | LEAF_ATOMIC));
  if (clause->leaves & LEAF_TARGET && clause->leaves != LEAF_TARGET) {
    copy_clause(directive, clause, clause->leaves & ~(unsigned)LEAF_TARGET);
    clause->leaves = LEAF_TARGET;
  }
  return has_argument ? skip(name + 1) : name + 1;
}

bool parse_omp_clauses(Directive *directive, Token *at) {
  while (at && at->kind != TOKEN_END)
    at = is(at, ",") ? at + 1 : clause(directive, at);
  // Without `depend`, a false condition leaves nothing to do, not even to evaluate the sections.
  Clause *test = find_clause(directive, CLAUSE_OMP_IF);
  if (test && directive->leaves & MOTION_LEAVES && !find_clause(directive, CLAUSE_OMP_DEPEND))
    test->kind = CLAUSE_IF;
  return at;
}

// What is firstprivate in a leaf is so in the target, and what a leaf hands back is mapped.
void add_implied_clauses(Directive *directive) {
  for (int i = 0, count = directive->clauses.count; directive->leaves & LEAF_TARGET && i < count;
       i++) {
    const Clause *inner = directive->clauses.items[i];
    if (!inner->is_on_loop || !has_trait(inner, PRIVATIZES) || inner->kind == CLAUSE_PRIVATE)
      continue;
    VEC_FOR_EACH (variable, inner->variables) {
      bool is_first = inner->kind == CLAUSE_FIRSTPRIVATE;
      if (clause_naming(directive, CLAUSE_OMP_MAP, variable) ||
          (is_first && clause_naming(directive, CLAUSE_OMP_LASTPRIVATE, variable)))
        continue;
      Clause *outer =
          add_clause(directive, is_first ? CLAUSE_FIRSTPRIVATE : CLAUSE_OMP_MAP, inner->name);
      outer->leaves = LEAF_TARGET;
      outer->constant = OMP_MAP_IMPLICIT | OMP_MAP_TO | OMP_MAP_FROM;
      vec_push(&outer->variables, arena_copy(variable, sizeof *variable));
    }
  }
}
