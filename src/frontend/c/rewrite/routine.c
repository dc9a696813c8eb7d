// Rewrites `routine`. The function that follows gets an annotation, which clang carries to each of
// its instantiations. A function that the directive names is found later, by that name.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"

// Where attributes go in the lambda that `= [` begins, or NULL if it is none.
static Token *lambda_attribute_place(Token *equals_sign) {
  if (!is(equals_sign, "=") || !opens(equals_sign + 1, "["))
    return NULL;
  Token *at = skip(equals_sign + 1);
  return opens(at, "(") ? skip(at) : at;
}

static Token *skip_template_header(Token *at) {
  int depth = 0;
  do {
    at = skip(at);
    depth += is(at, "<") - is(at, ">") - 2 * is(at, ">>");
  } while (depth > 0 && at->kind != TOKEN_END);
  return at + (at->kind != TOKEN_END);
}

// Where attributes go in the declaration, or NULL if it declares no function.
static Token *attribute_place(Token *at) {
  for (;;) {
    if (is(at, "template"))
      at = skip_template_header(at);
    else if (is(at, "extern") && at[1].kind == TOKEN_LITERAL)
      at += 2;
    else if (at->kind == TOKEN_PRAGMA || is(at, "__extension__") || opens(at, "["))
      at = skip(at);
    else
      break;
  }
  for (Token *next = at; next->kind != TOKEN_END && !is_any(next, "; { }"); next = skip(next)) {
    if (is(next, "=") && !is(next - 1, "operator"))
      return lambda_attribute_place(next);
    if (is(next, "("))
      return at;
  }
  return NULL;
}

static void insert_before(Rewriter *r, Token *place, const char *code) {
  const char *earlier = map_get(&r->insertions, place);
  map_put(&r->insertions, place, format("%s %s", earlier ? earlier : "", code));
}

static void annotate(Rewriter *r, const Directive *directive, Token *place) {
  insert_before(r, place,
                format("__attribute__((__annotate__(\"" MARK_ROUTINE "%d\")))",
                       directive_number(r, directive)));
}

static Token *find_name(Tokens tokens, const char *name) {
  for (Token *at = tokens.begin; at < tokens.end; at++)
    if (at->kind == TOKEN_WORD && is(at, name))
      return at;
  return NULL;
}

// A lambda has no name of its own, so one that initialises the named variable is annotated.
static void place_named_routine(Rewriter *r, Directive *directive) {
  const char *name = token_text(directive->routine_name.end - 1);
  Token *at = find_name(r->source, name);
  if (!at)
    directive_error(directive, "'routine' names '%s', which is not declared", name);
  for (; at && !is(at + 1, "("); at = find_name((Tokens){at + 1, r->source.end}, name))
    if (lambda_attribute_place(at + 1))
      annotate(r, directive, lambda_attribute_place(at + 1));
}

static void keep_lambda(Rewriter *r, const Directive *directive, Token *name, Token *place) {
  Token *end = find_outer((Tokens){place, r->source.end}, ";");
  if (!end)
    return;
  insert_before(r, place,
                format("__attribute__((__annotate__(\"" MARK_LAMBDA "%s\")))", token_text(name)));
  insert_before(r, end,
                format("; __attribute__((__used__)) static auto %s = +%s",
                       helper_name(r, directive, token_text(name)), token_text(name)));
}

// Only device code will call the function, so clang must be told to keep it.
static void keep_bound_function(Rewriter *r, const Directive *directive, const Clause *bind) {
  const char *name = bind_target(bind);
  Token *at = find_name(r->source, name);
  if (!at && *bind->keyword != '"')
    directive_error(directive, "'bind' names '%s', which is not declared", name);
  for (; at; at = find_name((Tokens){at + 1, r->source.end}, name)) {
    Token *lambda = lambda_attribute_place(at + 1);
    if (lambda)
      keep_lambda(r, directive, at, lambda);
    else if (opens(at + 1, "(") && is(skip(at + 1), "{") && !is_any(at - 1, ":: , :"))
      insert_before(r, at, "__attribute__((__used__))");
  }
}

void place_routine(Rewriter *r, Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == CLAUSE_BIND)
      keep_bound_function(r, directive, clause);
  if (!is_empty(directive->routine_name)) {
    place_named_routine(r, directive);
    return;
  }
  Token *place = attribute_place(directive->pragma + 1);
  if (place)
    annotate(r, directive, place);
  else
    directive_error(directive, "expected a function after 'routine'");
}
