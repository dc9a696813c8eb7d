// The statement scanner. Functions are named for the grammar that they pass over; each returns the
// token after it, or NULL if it is malformed.
#include "frontend/c/scan/statement.h"

#include "frontend/directive/expression.h"
#include "support/map.h"
#include "support/text.h"

typedef struct {
  Statement result;
  int depth, loops, switches;
  VEC(Token *) gotos;
  Map labels;
} Scanner;

static Token *statement(Scanner *scanner, Token *first);

static Token *compound(Scanner *scanner, Token *open) {
  Token *at = open + 1, *close = open + open->partner;
  while (at && at < close)
    at = statement(scanner, at);
  return at == close ? close + 1 : NULL;
}

static void note(Token **first, Token *keyword) {
  if (!*first)
    *first = keyword;
}

static void note_jump(Scanner *scanner, Token *at) {
  if (is(at, "break") && !scanner->loops && !scanner->switches)
    note(&scanner->result.break_out, at);
  else if (is(at, "continue") && !scanner->loops)
    note(&scanner->result.continue_out, at);
  else if (is_any(at, "return co_return"))
    note(&scanner->result.jump, at);
  else if (is(at, "goto"))
    vec_push(&scanner->gotos, at);
}

// An expression, a declaration or a jump. Only GNU's `({ ... })` in it belongs to this function.
static Token *simple_statement(Scanner *scanner, Token *at) {
  note_jump(scanner, at);
  Token *end = at;
  for (; !is(end, ";"); end = skip(end))
    if (end->kind == TOKEN_END || end->partner < 0)
      return NULL;
  while (at && at < end) {
    bool holds_statements = opens(at, "{") && is(at - 1, "(") && at[-2].kind != TOKEN_WORD;
    at = holds_statements ? compound(scanner, at) : is(at, "{") ? skip(at) : at + 1;
  }
  return at ? end + 1 : NULL;
}

static Token *counted_statement(Scanner *scanner, Token *at, int *counter) {
  ++*counter;
  at = statement(scanner, at);
  --*counter;
  return at;
}

static Token *if_statement(Scanner *scanner, Token *at) {
  for (;;) {
    at++;
    while (is_any(at, "constexpr consteval !"))
      at++;
    at = statement(scanner, opens(at, "(") ? skip(at) : at);
    if (!at || !is(at, "else"))
      return at;
    if (!is(++at, "if"))
      return statement(scanner, at);
  }
}

static Token *try_statement(Scanner *scanner, Token *at) {
  at = statement(scanner, at + 1);
  while (at && is(at, "catch") && opens(at + 1, "("))
    at = statement(scanner, skip(at + 1));
  return at;
}

// Passes labels, attributes and the pragmas that apply to what follows.
static Token *prefixes(Scanner *scanner, Token *at) {
  for (;;) {
    if (at->kind == TOKEN_PRAGMA && !(at->directive && stands_alone(at->directive))) {
      at++;
    } else if (opens(at, "[") && is(at + 1, "[")) {
      at = skip(at);
    } else if (is(at, "case") || (is(at, "default") && is(at + 1, ":"))) {
      if (!scanner->switches)
        note(&scanner->result.jump, at);
      while (at->kind != TOKEN_END && !is(at, ":"))
        at = skip(at);
      at += is(at, ":");
    } else if (at->kind == TOKEN_WORD && is(at + 1, ":")) {
      set_add(&scanner->labels, token_text(at));
      at += 2;
    } else {
      return at;
    }
  }
}

static Token *unprefixed_statement(Scanner *scanner, Token *at) {
  if (at->kind == TOKEN_PRAGMA)
    return at + 1;
  if (opens(at, "{"))
    return compound(scanner, at);
  if (is(at, "if"))
    return if_statement(scanner, at);
  if (is(at, "try") && is(at + 1, "{"))
    return try_statement(scanner, at);
  if (is_any(at, "for while switch") && opens(at + 1, "("))
    return counted_statement(scanner, skip(at + 1),
                             is(at, "switch") ? &scanner->switches : &scanner->loops);
  if (is(at, "do") && !(at = counted_statement(scanner, at + 1, &scanner->loops)))
    return NULL;
  return simple_statement(scanner, at);
}

static Token *statement(Scanner *scanner, Token *first) {
  Token *at = prefixes(scanner, first);
  if (at > first && is(at, "}"))
    return scanner->depth ? at : NULL;
  if (scanner->depth == MAX_STATEMENT_DEPTH)
    return NULL;
  scanner->depth++;
  at = unprefixed_statement(scanner, at);
  scanner->depth--;
  return at;
}

Statement scan_statement(Token *first) {
  Scanner scanner = {0};
  Token *end = statement(&scanner, first);
  VEC_FOR_EACH (jump, scanner.gotos)
    if (!is(jump + 1, "*") && !set_has(&scanner.labels, token_text(jump + 1)))
      note(&scanner.result.jump, jump);
  scanner.result.tokens = (Tokens){first, end ? end : first};
  return scanner.result;
}

Problem jump_problem(const Directive *directive, const Statement *body, bool is_loop_body) {
  const Token *jump = body->jump        ? body->jump
                      : body->break_out ? body->break_out
                      : is_loop_body    ? NULL
                                        : body->continue_out;
  if (!jump)
    return (Problem){0};
  return (Problem){format("'%s' jumps %s the '%s' construct of line %u", token_text(jump),
                          is_any(jump, "case default") ? "into" : "out of", directive->info->name,
                          directive->loc.line),
                   jump};
}

bool check_problem(Problem problem) {
  if (problem.message)
    diag_error(token_loc(problem.place), "%s", problem.message);
  return !problem.message;
}

Token *skip_foreign_pragmas(Token *at) {
  while (at->kind == TOKEN_PRAGMA && !at->directive)
    at++;
  return at;
}

Token *enclosing_brace(Token *token) {
  for (token--; token->kind != TOKEN_END; token--) {
    if (token->partner < 0)
      token += token->partner;
    else if (is(token, "{"))
      return token;
  }
  return NULL;
}

bool opens_namespace(const Token *brace) {
  const Token *at = brace - 1;
  if (at->kind == TOKEN_LITERAL)
    return is(at - 1, "extern");
  while (!is(at, "namespace") &&
         (at->kind == TOKEN_WORD || is(at, "::") || (at->partner < 0 && !is(at, "}"))))
    at += (at->partner < 0 ? at->partner : 0) - 1;
  return is(at, "namespace");
}

const Directive *nested_directive(const Directive *directive) {
  Tokens body = scan_statement(directive->pragma + 1).tokens;
  while (opens(body.begin, "{") && skip(body.begin) == body.end)
    body = inside(body.begin);
  const Directive *nested = is_empty(body) ? NULL : body.begin->directive;
  return nested && nested->leaves && scan_statement(body.begin).tokens.end == body.end ? nested
                                                                                       : NULL;
}
