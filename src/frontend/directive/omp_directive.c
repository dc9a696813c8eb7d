// Parses the name of an OpenMP directive, and answers questions about the parsed one.
#include "frontend/directive/omp.h"

#include "frontend/directive/expression.h"

static const struct {
  DirectiveInfo info;
  unsigned leaves;
} directive_table[] = {
#define DIRECTIVE(name, form, leaves) {{DIRECTIVE_OPENMP, "omp", name, form, ""}, leaves},
#include "frontend/directive/omp_directives.def"
#undef DIRECTIVE
};

// Returns the token after the name, or NULL.
static Token *match_row(Directive *directive, Token *at, unsigned first_leaves) {
  for (int i = 0; i < COUNT_OF(directive_table); i++) {
    unsigned leaves = directive_table[i].leaves;
    Token *rest =
        leaves & -leaves & first_leaves ? match_name(at, directive_table[i].info.name) : NULL;
    if (rest) {
      directive->info = &directive_table[i].info;
      directive->leaves |= leaves;
      return rest;
    }
  }
  return NULL;
}

static Token *directive_name(Directive *directive, Token *at) {
  bool is_doacross = is(at, "ordered") && is_any(at + 1, "depend doacross");
  at = match_row(directive, at, is_doacross ? LEAF_DOACROSS : ~0U);
  if (directive->leaves != LEAF_TARGET)
    return at;
  DirectiveInfo *combined = arena_copy(directive->info, sizeof *combined);
  Token *rest = is(at, "distribute")
                    ? NULL
                    : match_row(directive, at, LEAF_TEAMS | LEAF_PARALLEL | LEAF_SIMD | LEAF_LOOP);
  if (rest)
    combined->name = format("target %s", directive->info->name);
  directive->info = combined;
  return rest ? rest : at;
}

// `(name : type variable)`
static Token *mapper_specifier(Directive *directive, Token *open) {
  Tokens all = opens(open, "(") ? inside(open) : (Tokens){open, open};
  Token *colon = find_outer(all, ":");
  if (colon && !is(all.begin, "default"))
    directive->mapper_name = (Tokens){all.begin, colon};
  directive->declaration = (Tokens){colon ? colon + 1 : all.begin, all.end};
  if (all.end - directive->declaration.begin >= 2 && all.end[-1].kind == TOKEN_WORD)
    return skip(open);
  directive_error(directive, "expected a type and a variable after 'declare mapper'");
  return NULL;
}

// `critical (name)` and `flush (list)`. A flush of everything is a flush of the list.
static Token *directive_argument(Directive *directive, Token *at) {
  if (directive->leaves == LEAF_MAPPER)
    return mapper_specifier(directive, at);
  if (!(directive->leaves & (LEAF_CRITICAL | LEAF_FLUSH)) || !opens(at, "("))
    return at;
  add_clause(directive, CLAUSE_OMP_WORD, at - 1)->keyword = spell_compact(inside(at));
  return skip(at);
}

static Directive *new_directive(Token *pragma) {
  Directive *directive = NEW(Directive);
  directive->pragma = pragma;
  directive->loc = token_loc(pragma);
  return directive;
}

Directive *empty_openmp(Token *pragma) {
  static const DirectiveInfo nothing = {DIRECTIVE_OPENMP, "omp", "declare target", FORM_EXECUTABLE,
                                        ""};
  Directive *directive = new_directive(pragma);
  directive->info = &nothing;
  directive->leaves = LEAF_NOTHING;
  return directive;
}

Directive *openmp_definition(Token *pragma) {
  static const DirectiveInfo info = {DIRECTIVE_OPENMP, "omp", "declare", FORM_LOOP, ""};
  Directive *directive = new_directive(pragma);
  directive->info = &info;
  directive->leaves = LEAF_DEFINITION;
  return directive;
}

bool openmp_stands_alone(Token *name) {
  Directive directive = {0};
  return directive_name(&directive, name) ? directive.info->form == FORM_EXECUTABLE
                                          : is_any(name, "interop error declare threadprivate");
}

static bool has_items(const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->variables.count && clause->kind != CLAUSE_OMP_DEPEND)
      return true;
  return directive_error(directive, "'%s' needs a clause that names data", directive->info->name);
}

Directive *parse_openmp(Token *pragma, Tokens tokens) {
  Directive *directive = new_directive(pragma);
  directive->tokens = tokens;
  if (!is_well_formed(directive, tokens))
    return NULL;
  Token *at = directive_name(directive, tokens.begin + 1);
  if (!at) {
    directive_error(directive, "'%somp %s' is not supported in a target region",
                    pragma->kind == TOKEN_PRAGMA ? "#pragma " : "!$", token_text(tokens.begin + 1));
    return NULL;
  }
  if (directive->leaves == LEAF_NOTHING)
    return directive;
  if (directive->leaves == LEAF_ALLOCATE)
    return parse_allocated(directive, at) ? directive : NULL;
  if (!parse_omp_clauses(directive, directive_argument(directive, at)) ||
      (directive->leaves & (LEAF_DATA | MOTION_LEAVES | LEAF_MAPPER) && !has_items(directive)))
    return NULL;
  add_implied_clauses(directive);
  return directive;
}

const Clause *omp_clause(const Directive *directive, const char *name, Leaf leaf) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->leaves & leaf && is(clause->name, name))
      return clause;
  return NULL;
}

const Argument *omp_argument(const Clause *clause, const char *keyword) {
  VEC_FOR_EACH (argument, clause->arguments)
    if (argument->keyword && equals(argument->keyword, keyword))
      return argument;
  return NULL;
}

Clause *clause_naming(const Directive *directive, ClauseKind kind, const Variable *variable) {
  VEC_FOR_EACH (clause, directive->clauses)
    for (int i = 0; clause->kind == kind && i < clause->variables.count; i++)
      if (same_tokens(clause->variables.items[i]->base, variable->base))
        return clause;
  return NULL;
}
