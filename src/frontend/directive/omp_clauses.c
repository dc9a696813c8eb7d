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

// Takes `name(argument)` from a list of modifiers. The argument is empty if there is none.
static Tokens modifier(Tokens modifiers, const char *name) {
  Token *found = find_outer(modifiers, name);
  return found && opens(found + 1, "(") ? inside(found + 1) : (Tokens){0};
}

static void add_argument(Clause *clause, const char *keyword, Tokens value) {
  if (!is_empty(value))
    vec_push(&clause->arguments, arena_copy(&(Argument){keyword, value, 0}, sizeof(Argument)));
}

static bool plain(Directive *directive, Clause *clause, Tokens tokens) {
  return refuse_prefix(directive, clause, &tokens, "device_num strict") &&
         clause_arguments(directive, clause, tokens);
}

static bool task_size(Directive *directive, Clause *clause, Tokens tokens) {
  clause->keyword = is(tokens.begin, "strict") && is(tokens.begin + 1, ":") ? "strict" : NULL;
  return plain(directive, clause, tokens);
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
  return word(directive, clause, tokens, "shared none private firstprivate");
}

static bool binding(Directive *directive, Clause *clause, Tokens tokens) {
  // There is no `parallel` to bind to, and Clang shares such a loop among the teams.
  if (directive->leaves & LEAF_TEAMS && is(tokens.begin, "parallel"))
    tokens = lex_line("teams", directive->pragma);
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
  } modifiers[] = {{"target", HOST_LEAVES}, {"parallel", LEAF_PARALLEL},
                   {"teams", LEAF_TEAMS},   {"simd", LEAF_SIMD},
                   {"task", LEAF_TASK},     {"taskloop", LEAF_TASKLOOP}};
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
  enum { BOTH_WAYS = LEAF_TARGET | LEAF_DATA | LEAF_MAPPER };
  static const struct {
    const char *name;
    int flags;
    unsigned leaves;
  } types[] = {{"to", OMP_MAP_TO, BOTH_WAYS | LEAF_ENTER_DATA},
               {"from", OMP_MAP_FROM, BOTH_WAYS | LEAF_EXIT_DATA},
               {"tofrom", OMP_MAP_TO | OMP_MAP_FROM, BOTH_WAYS},
               {"alloc", OMP_MAP_STORAGE, BOTH_WAYS | LEAF_ENTER_DATA},
               {"release", OMP_MAP_STORAGE, LEAF_EXIT_DATA},
               {"delete", OMP_MAP_DEL, LEAF_EXIT_DATA},
               {"always", OMP_MAP_ALWAYS, HOST_LEAVES | LEAF_MAPPER},
               {"close", OMP_MAP_CLOSE, HOST_LEAVES | LEAF_MAPPER},
               {"present", OMP_MAP_PRESENT, HOST_LEAVES | LEAF_MAPPER}};
  for (int i = 0; i < COUNT_OF(types); i++)
    if (is(name, types[i].name) && directive->leaves & types[i].leaves)
      return types[i].flags;
  return 0;
}

// Returns whether `mapper(name)` stands there.
static bool take_mapper(Clause *clause, Token *at) {
  bool is_mapper = is(at, "mapper") && opens(at + 1, "(");
  if (is_mapper && !is(at + 2, "default"))
    clause->declared = inside(at + 1);
  return is_mapper;
}

static bool map(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens prefix = take_prefix(&tokens);
  for (Token *at = prefix.begin; at < prefix.end; at = skip(at)) {
    if (take_mapper(clause, at)) {
      at++;
      continue;
    }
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
  Tokens prefix = take_prefix(&tokens);
  clause->constant = is(clause->name, "to") ? OMP_MAP_TO : OMP_MAP_FROM;
  for (Token *at = prefix.begin; at < prefix.end; at = skip(at))
    if (take_mapper(clause, at))
      at++;
    else if (is(at, "present"))
      clause->constant |= OMP_MAP_PRESENT;
    else if (!is(at, ","))
      return unsupported(directive, clause, at);
  return clause_arguments(directive, clause, tokens);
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
  if (!clause_arguments(directive, clause, tokens))
    return false;
  VEC_FOR_EACH (variable, clause->variables)
    if (is(variable->tokens.begin, "omp_all_memory"))
      clause->keyword = "omp_all_memory";
  clause->variables.count = clause->keyword ? 0 : clause->variables.count;
  return true;
}

// An iteration waits for all the earlier ones, so it does not matter which it names.
static bool doacross(Directive *directive, Clause *clause, Tokens tokens) {
  return word(directive, clause, (Tokens){tokens.begin, tokens.begin + 1}, "source sink");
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

// A task runs at once, so it works on the copy of the thread that meets it.
static bool reduction(Directive *directive, Clause *clause, Tokens tokens) {
  if (is_any(tokens.begin, "default task inscan") && is(tokens.begin + 1, ",")) {
    clause->keyword = token_text(tokens.begin);
    tokens.begin += 2;
  }
  Tokens list = tokens;
  clause->declared = take_prefix(&list);
  if (is_empty(clause->declared) ||
      (clause->declared.end == tokens.begin + 1 &&
       is_any(tokens.begin, "+ - * max min & | ^ && || .eqv. .neqv.")))
    return clause_arguments(directive, clause, tokens);
  clause->reduction = REDUCE_NONE;
  return clause_variables(directive, clause, list);
}

// For the same reason, tasks can work on the variable itself.
static bool task_reduction(Directive *directive, Clause *clause, Tokens tokens) {
  take_prefix(&tokens);
  return clause_arguments(directive, clause, tokens);
}

static bool last_value(Directive *directive, Clause *clause, Tokens tokens) {
  if (is(tokens.begin, "conditional") && is(tokens.begin + 1, ":"))
    clause->keyword = "conditional";
  return refuse_prefix(directive, clause, &tokens, "conditional") &&
         clause_arguments(directive, clause, tokens);
}

// `list : step`, `val(list) : step` or `list : val, step(step)`
static bool linear(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens list = take_prefix(&tokens), step = is_empty(list) ? (Tokens){0} : tokens;
  list = is_empty(list) ? tokens : list;
  if (is(list.begin, "val") && opens(list.begin + 1, "("))
    list = inside(list.begin + 1);
  bool has_modifiers = !is_empty(modifier(step, "step")) ||
                       (!is_empty(step) && is(step.begin, "val") && is_any(step.begin + 1, ", )"));
  step = has_modifiers ? modifier(step, "step") : step;
  add_argument(clause, NULL, is_empty(step) ? lex_line("1", directive->pragma) : step);
  return clause_arguments(directive, clause, lex_line(spell(list), directive->pragma));
}

// `allocator : list`, or `allocator(allocator), align(bytes) : list`
static bool allocation(Directive *directive, Clause *clause, Tokens tokens) {
  Tokens prefix = take_prefix(&tokens);
  Tokens allocator = modifier(prefix, "allocator"), alignment = modifier(prefix, "align");
  add_argument(clause, "allocator",
               is_empty(allocator) && is_empty(alignment) ? prefix : allocator);
  add_argument(clause, "align", alignment);
  return clause_arguments(directive, clause, tokens);
}

bool parse_allocated(Directive *directive, Token *open) {
  if (!opens(open, "("))
    return directive_error(directive, "expected a list of variables after 'allocate'");
  Clause *clause = add_clause(directive, CLAUSE_OMP_ALLOCATE, open - 1);
  Tokens clauses = {skip(open), directive->tokens.end};
  clause->leaves = LEAF_ALLOCATE;
  clause->is_on_loop = true;
  for (Token *at = clauses.begin; at < clauses.end; at = skip(at))
    if (!is_any(at, "allocator align ( ,"))
      return directive_error(directive, "clause '%s' is not supported on 'allocate'",
                             token_text(at));
  add_argument(clause, "allocator", modifier(clauses, "allocator"));
  add_argument(clause, "align", modifier(clauses, "align"));
  return clause_arguments(directive, clause, inside(open));
}

// The front end makes the program's own allocators before the construct.
static bool allocators(Directive *directive, Clause *clause, Tokens tokens) {
  TokenLists names = split_list(tokens, ",");
  VEC_FOR_EACH (name, names)
    if (!is_predefined_allocator(name))
      return unsupported(directive, clause, name.begin);
  return true;
}

bool is_predefined_allocator(Tokens name) {
  return name.end == name.begin + 1 &&
         is_any(name.begin, "omp_null_allocator omp_default_mem_alloc omp_large_cap_mem_alloc "
                            "omp_const_mem_alloc omp_high_bw_mem_alloc omp_low_lat_mem_alloc "
                            "omp_cgroup_mem_alloc omp_pteam_mem_alloc omp_thread_mem_alloc");
}

// `constant` is how many loops it covers, or 0 if it has no argument.
static bool ordered_depth(Directive *directive, Clause *clause, Tokens tokens) {
  return (evaluate_constant(tokens, &clause->constant) && clause->constant >= 1 &&
          clause->constant <= MAX_LOOP_NEST) ||
         directive_error(directive, "expected a number from 1 to %d in 'ordered'", MAX_LOOP_NEST);
}

static bool length(Directive *directive, Clause *clause, Tokens tokens) {
  (void)directive;
  if (!evaluate_constant(tokens, &clause->constant) || clause->constant < 1)
    clause->constant = 1;
  return true;
}

enum {
  OWNING_LEAVES = LEAF_TARGET | LEAF_TEAMS | LEAF_PARALLEL | WRAPPER_LEAVES | LEAF_SINGLE |
                  LEAF_TASK | LEAF_SCOPE,
  REDUCING_LEAVES = LEAF_TEAMS | LEAF_PARALLEL | (WRAPPER_LEAVES & ~LEAF_DISTRIBUTE) | LEAF_SCOPE,
  SHARING_LEAVES = LEAF_TEAMS | LEAF_PARALLEL | TASK_LEAVES,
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
    {"if", CLAUSE_OMP_IF, HOST_LEAVES | LEAF_TEAMS | LEAF_PARALLEL | LEAF_SIMD | TASK_LEAVES,
     condition, ON_ALL},
    {"device", CLAUSE_OMP_VALUE, HOST_LEAVES, plain, ON_ALL},
    {"map", CLAUSE_OMP_MAP, (HOST_LEAVES & ~LEAF_UPDATE) | LEAF_MAPPER, map, ON_ALL},
    {"to", CLAUSE_OMP_MAP, LEAF_UPDATE, motion, ON_ALL},
    {"from", CLAUSE_OMP_MAP, LEAF_UPDATE, motion, ON_ALL},
    {"defaultmap", CLAUSE_OMP_WORD, LEAF_TARGET, default_map, ON_ALL},
    {"is_device_ptr", CLAUSE_OMP_IS_DEVICE_PTR, LEAF_TARGET, plain, ON_ALL},
    {"has_device_addr", CLAUSE_OMP_HAS_DEVICE_ADDR, LEAF_TARGET, plain, ON_ALL},
    {"use_device_ptr", CLAUSE_OMP_USE_DEVICE_PTR, LEAF_DATA, plain, ON_ALL},
    {"use_device_addr", CLAUSE_OMP_USE_DEVICE_ADDR, LEAF_DATA, plain, ON_ALL},
    {"depend", CLAUSE_OMP_DEPEND, LEAF_TARGET | MOTION_LEAVES, depend, ON_ALL},
    {"depend", CLAUSE_OMP_WORD, LEAF_TASK | LEAF_TASKWAIT, hint, ON_ALL},
    {"depend", CLAUSE_OMP_WORD, LEAF_DOACROSS, doacross, ON_ALL},
    {"doacross", CLAUSE_OMP_WORD, LEAF_DOACROSS, doacross, ON_ALL},
    {"nowait", CLAUSE_OMP_WORD, LEAF_TASKWAIT, NULL, ON_ALL},
    {"uses_allocators", CLAUSE_OMP_WORD, LEAF_TARGET, allocators, ON_ALL},
    {"allocate", CLAUSE_OMP_ALLOCATE, OWNING_LEAVES | LEAF_TASKGROUP, allocation, ON_ALL},
    {ON_HOST_CLAUSE, CLAUSE_OMP_WORD, LEAF_TARGET, NULL, ON_ALL},
    {COLLAPSED_CLAUSE, CLAUSE_OMP_WORD, LEAF_LOOP, NULL, ON_ALL},
    {ON_GPU_CLAUSE, CLAUSE_OMP_WORD, LEAF_TARGET, NULL, ON_ALL},
    {"nowait", CLAUSE_OMP_WORD,
     LEAF_TARGET | MOTION_LEAVES | LEAF_FOR | LEAF_SECTIONS | LEAF_SINGLE | LEAF_SCOPE, NULL,
     ON_OUTERMOST},
    {"ompx_bare", CLAUSE_OMP_WORD, LEAF_TARGET, NULL, ON_ALL},
    {"num_teams", CLAUSE_OMP_VALUE, LEAF_TEAMS, team_count, ON_ALL},
    {"thread_limit", CLAUSE_OMP_VALUE, LEAF_TARGET | LEAF_TEAMS, plain, ON_INNERMOST},
    {"num_threads", CLAUSE_OMP_VALUE, LEAF_PARALLEL, plain, ON_ALL},
    {"filter", CLAUSE_OMP_VALUE, LEAF_MASKED, plain, ON_ALL},
    {"private", CLAUSE_PRIVATE, OWNING_LEAVES, plain, ON_INNERMOST},
    {"firstprivate", CLAUSE_FIRSTPRIVATE, OWNING_LEAVES & ~(LEAF_SIMD | LEAF_LOOP), plain,
     ON_INNERMOST},
    {"lastprivate", CLAUSE_OMP_LASTPRIVATE, WRAPPER_LEAVES, last_value, ON_OUTERMOST},
    {"linear", CLAUSE_OMP_LINEAR, LEAF_FOR | LEAF_SIMD, linear, ON_OUTERMOST},
    {"reduction", CLAUSE_REDUCTION, REDUCING_LEAVES, reduction, ON_ALL},
    {"collapse", CLAUSE_COLLAPSE, LOOP_LEAVES, plain, ON_INNERMOST},
    {"schedule", CLAUSE_OMP_VALUE, LEAF_FOR, schedule, ON_ALL},
    {"dist_schedule", CLAUSE_OMP_VALUE, LEAF_DISTRIBUTE, schedule, ON_ALL},
    {"bind", CLAUSE_OMP_WORD, LEAF_LOOP, binding, ON_ALL},
    {"safelen", CLAUSE_OMP_WORD, LEAF_SIMD, length, ON_ALL},
    {"ordered", CLAUSE_OMP_WORD, LEAF_FOR, ordered_depth, ON_ALL},
    {"threads", CLAUSE_OMP_WORD, LEAF_ORDERED, NULL, ON_ALL},
    {"simd", CLAUSE_OMP_WORD, LEAF_ORDERED, NULL, ON_ALL},
    {"inclusive", CLAUSE_OMP_SCAN, LEAF_SCAN, plain, ON_ALL},
    {"exclusive", CLAUSE_OMP_SCAN, LEAF_SCAN, plain, ON_ALL},
    {"copyprivate", CLAUSE_OMP_COPYPRIVATE, LEAF_SINGLE, plain, ON_ALL},
    {"default", CLAUSE_OMP_WORD, SHARING_LEAVES, default_sharing, ON_ALL},
    {"shared", CLAUSE_OMP_SHARED, SHARING_LEAVES, plain, ON_ALL},
    {"in_reduction", CLAUSE_OMP_SHARED, TASK_LEAVES, task_reduction, ON_ALL},
    {"task_reduction", CLAUSE_OMP_SHARED, LEAF_TASKGROUP, task_reduction, ON_ALL},
    {"final", CLAUSE_OMP_IF, TASK_LEAVES, plain, ON_ALL},
    {"grainsize", CLAUSE_OMP_VALUE, LEAF_TASKLOOP, task_size, ON_ALL},
    {"num_tasks", CLAUSE_OMP_VALUE, LEAF_TASKLOOP, task_size, ON_ALL},
    {"priority", CLAUSE_OMP_WORD, TASK_LEAVES, hint, ON_ALL},
    {"affinity", CLAUSE_OMP_WORD, LEAF_TASK, hint, ON_ALL},
    {"untied", CLAUSE_OMP_WORD, TASK_LEAVES, NULL, ON_ALL},
    {"mergeable", CLAUSE_OMP_WORD, TASK_LEAVES, NULL, ON_ALL},
    {"nogroup", CLAUSE_OMP_WORD, LEAF_TASKLOOP, NULL, ON_ALL},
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
  return (leaves & LEAF_TEAMS) | wrapper | (leaves & LEAF_SCOPE) |
         (has_many_sharers ? 0 : leaves & LEAF_PARALLEL);
}

static Clause *copy_clause(Directive *directive, const Clause *clause, unsigned leaves) {
  Clause *copy = add_clause(directive, clause->kind, clause->name);
  copy->leaves = leaves;
  copy->is_on_loop = !(leaves & (HOST_LEAVES | LEAF_ATOMIC));
  VEC_FOR_EACH (argument, clause->arguments)
    vec_push(&copy->arguments, arena_copy(argument, sizeof *argument));
  VEC_FOR_EACH (variable, clause->variables)
    vec_push(&copy->variables, arena_copy(variable, sizeof *variable));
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
  bool has_argument =
      is(name, "ordered") ? opens(name + 1, "(") : omp_clause_table[row].parse != NULL;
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
    // What is private there is so in an inner leaf too.
    clause->variables.count = 0;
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
      outer->is_on_loop = false;
      outer->constant = OMP_MAP_IMPLICIT | OMP_MAP_TO | OMP_MAP_FROM;
      vec_push(&outer->variables, arena_copy(variable, sizeof *variable));
    }
  }
}

bool is_none_clause(const Clause *clause, const char *name) {
  return is(clause->name, name) && is(clause->name + 2, "none");
}

void report_unlisted(const Directive *directive, const Clause *none, const char *variable) {
  directive_error(directive, "'%s' is in no clause, but '%s(none)' asks for one", variable,
                  token_text(none->name));
}
