// `metadirective` becomes the directive that matches best, or a chain of tests with a copy of its
// statement for each that may.
#include "frontend/c/expand/expand.h"

#include "frontend/directive/omp.h"

typedef struct {
  Expansion e;
  Selectors selectors;
  TokenLists variants; // one for each selector; empty for `nothing`
  Tokens otherwise;
  Tokens statement; // empty if no variant has one
  Token *end;
} Metadirective;

static Tokens unless_nothing(Tokens variant) {
  return is(variant.begin, "nothing") ? (Tokens){variant.end, variant.end} : variant;
}

static bool add_when(Metadirective *m, Tokens argument) {
  Token *colon = find_outer(argument, ":");
  Selector *selector = NEW(Selector);
  if (!colon)
    return !refuse(&m->e, "expected a colon after the selector of 'when'");
  vec_push(&m->selectors, selector);
  vec_push(&m->variants, unless_nothing((Tokens){colon + 1, argument.end}));
  return parse_selector(&m->e.x->compilation, m->e.pragma, (Tokens){argument.begin, colon},
                        selector);
}

static bool has_statement(Tokens variant) {
  return !is_empty(variant) && !openmp_stands_alone(variant.begin);
}

static bool find_end(Metadirective *m) {
  int depth = 0;
  for (Token *at = m->e.pragma; at->kind != TOKEN_END && at->partner >= 0; at = skip(at)) {
    Tokens line = openmp_line(at);
    if (line.begin && is_any(line.begin + 1, "begin end") && is(line.begin + 2, "metadirective"))
      depth += is(line.begin + 1, "begin") ? 1 : -1;
    m->statement = (Tokens){m->e.pragma + 1, at};
    m->end = at + 1;
    if (!depth)
      return true;
  }
  return !refuse(&m->e, "'begin metadirective' has no 'end metadirective' after it");
}

static bool find_statement(Metadirective *m) {
  bool needs_one = has_statement(m->otherwise);
  VEC_FOR_EACH (variant, m->variants)
    needs_one |= has_statement(variant);
  if (is(m->e.name, "begin"))
    return find_end(m);
  m->statement = needs_one ? statement_after(&m->e) : (Tokens){m->e.pragma + 1, m->e.pragma + 1};
  m->end = m->statement.end;
  return !needs_one || !is_empty(m->statement);
}

static bool parse(Expansion e, Metadirective *m) {
  *m = (Metadirective){.e = e};
  VEC_FOR_EACH (word, e.words)
    if (is_any(word.name, "default otherwise"))
      m->otherwise = unless_nothing(word.argument);
    else if (!is_any(word.name, "begin metadirective when"))
      return !refuse(
          &e, format("clause '%s' is not supported on 'metadirective'", token_text(word.name)));
    else if (is(word.name, "when") && !add_when(m, word.argument))
      return false;
  return find_statement(m);
}

static Ranking ranking_on(const Metadirective *m, Processor processor) {
  return rank_selectors(m->selectors, context_at(m->e.x->contexts, m->e.pragma).constructs,
                        processor);
}

static bool depends_on_processor(const Metadirective *m) {
  Ranking host = ranking_on(m, RUNS_ON_HOST), gpu = ranking_on(m, RUNS_ON_GPU);
  bool differs = host.count != gpu.count;
  for (int i = 0; !differs && i < host.count; i++)
    differs = host.items[i] != gpu.items[i];
  return differs && context_at(m->e.x->contexts, m->e.pragma).processors == RUNS_ANYWHERE;
}

static Ranking only_ranking(const Metadirective *m) {
  bool is_on_gpu = context_at(m->e.x->contexts, m->e.pragma).processors == RUNS_ON_GPU;
  return ranking_on(m, is_on_gpu ? RUNS_ON_GPU : RUNS_ON_HOST);
}

// `outer` is a directive to put around it, or NULL.
static void write_variant(const Metadirective *m, const char *outer, Tokens variant) {
  if (outer)
    write_directive(&m->e, "%s", outer);
  if (!is_empty(variant))
    write_directive(&m->e, "%s", spell(variant));
  bool is_sequence = scan_statement(m->statement.begin).tokens.end < m->statement.end;
  write_code(&m->e, is_sequence ? "{" : " ");
  write_source(&m->e, m->statement);
  write_code(&m->e, is_sequence ? "}" : " ");
}

static bool is_settled(const Metadirective *m, Ranking ranking) {
  return !ranking.count || !is_conditional(m->selectors.items[ranking.items[0]]);
}

static void write_choices(const Metadirective *m, const char *outer, Ranking ranking) {
  if (is_settled(m, ranking)) {
    write_variant(m, outer, ranking.count ? m->variants.items[ranking.items[0]] : m->otherwise);
    return;
  }
  write_code(&m->e, "{ if (%s) {", condition_of(m->selectors.items[ranking.items[0]]));
  write_variant(m, outer, m->variants.items[ranking.items[0]]);
  write_code(&m->e, "} else {");
  write_choices(m, outer, (Ranking){ranking.items + 1, ranking.count - 1, 0});
  write_code(&m->e, "} }");
}

Token *expand_metadirective(Expansion *e) {
  Metadirective m;
  if (!parse(*e, &m))
    return e->pragma + 1;
  if (!depends_on_processor(&m)) {
    write_choices(&m, NULL, only_ranking(&m));
    return m.end;
  }
  write_code(e, "{ if (__gw_omp_is_initial_device()) {");
  write_choices(&m, NULL, ranking_on(&m, RUNS_ON_HOST));
  write_code(e, "} else {");
  write_choices(&m, NULL, ranking_on(&m, RUNS_ON_GPU));
  write_code(e, "} }");
  return m.end;
}

// ---- Around a target construct, whose shape must be plain to see

static bool parse_at(Expander *x, Token *token, Metadirective *m) {
  Expansion e = expansion_at(x, token);
  return e.name && is(e.name + is(e.name, "begin"), "metadirective") && parse(e, m);
}

static bool holds_choice_of_processor(const Expansion *e, Tokens statement) {
  Metadirective m;
  int errors = diag_error_count();
  for (Token *at = statement.begin; at < statement.end && diag_error_count() == errors; at++)
    if (parse_at(e->x, at, &m) && depends_on_processor(&m))
      return true;
  return false;
}

static bool may_start_teams(const Metadirective *m) {
  VEC_FOR_EACH (variant, m->variants)
    if (is(variant.begin, "teams"))
      return true;
  return !is_empty(m->otherwise) && is(m->otherwise.begin, "teams");
}

// `teams` must be all that its `target` holds, so the host makes the tests.
static bool test_outside(const Expansion *e, Tokens statement) {
  Metadirective m;
  while (opens(statement.begin, "{") && skip(statement.begin) == statement.end)
    statement = inside(statement.begin);
  if (!parse_at(e->x, statement.begin, &m) || m.end != statement.end || !may_start_teams(&m) ||
      is_settled(&m, only_ranking(&m)))
    return false;
  write_choices(&m, spell_words(e, NULL), only_ranking(&m));
  return true;
}

Token *split_target(Expansion *e) {
  int errors = diag_error_count();
  Tokens statement = is_any(e->name + 1, "data enter exit update")
                         ? (Tokens){0}
                         : scan_statement(e->pragma + 1).tokens;
  if (is_empty(statement))
    return NULL;
  if (!holds_choice_of_processor(e, statement))
    return diag_error_count() != errors || test_outside(e, statement) ? statement.end : NULL;
  write_code(e, "{");
  const char *device = fix_device(e);
  write_code(e, "if (__gw_omp_offloads(%s)) {", device);
  write_directive(e, "%s " ON_GPU_CLAUSE, spell_words(e, NULL));
  write_source(e, statement);
  write_code(e, "} else {");
  write_directive(e, "%s " ON_HOST_CLAUSE, spell_words(e, NULL));
  write_source(e, statement);
  write_code(e, "} }");
  return statement.end;
}
