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

static bool is_index(const ForLoop *loop, Tokens expression) {
  return same_expression(expression, (Tokens){loop->index, loop->index + 1});
}

static bool for_start(ForLoop *loop, Tokens clause) {
  Token *equals_sign = find_outer(clause, "=");
  if (is_empty(clause) ||
      find_outer((Tokens){equals_sign ? equals_sign : clause.begin, clause.end}, ","))
    return false;
  Binary assignment = split_binary(clause);
  Tokens target = without_parentheses(assignment.left);
  if (assignment.symbol && is(assignment.symbol, "=") && target.end - target.begin == 1) {
    loop->index = target.begin;
    loop->first = assignment.right;
  } else {
    Token *last = clause.end - 1;
    loop->index = (equals_sign ? equals_sign : last + last->partner) - 1;
    loop->declaration = clause;
    if (loop->index <= clause.begin || is_any(loop->index - 1, ". -> :: , &") ||
        is(clause.begin, "*") || (!equals_sign && !last->partner))
      return false;
  }
  return loop->index->kind == TOKEN_WORD;
}

static bool for_test(ForLoop *loop, Tokens clause) {
  Binary test = split_binary(clause);
  if (!test.symbol || !is_any(test.symbol, "< <= > >= !="))
    return false;
  loop->comparison = token_text(test.symbol);
  loop->limit = test.right;
  Tokens left = without_parentheses(test.left);
  if (split_binary(left).precedence == BINDS_SUM && same_token(left.begin, loop->index) &&
      is_any(left.begin + 1, "+ -")) {
    loop->lead = (Tokens){left.begin + 1, left.end};
  } else if (!is_index(loop, left)) {
    if (!is_index(loop, test.right))
      return false;
    loop->limit = test.left;
    if (!is(test.symbol, "!="))
      loop->comparison = format("%c%s", *loop->comparison == '<' ? '>' : '<', loop->comparison + 1);
  }
  return !is_empty(loop->limit) && !mentions(loop->limit, loop->index) &&
         !mentions(loop->lead, loop->index);
}

// The right side of `i = i + a - b` or `i = a + i`. The former's step keeps its sign.
static bool for_sum(ForLoop *loop, Tokens sum) {
  sum = without_parentheses(sum);
  Binary binary = split_binary(sum);
  if (binary.precedence != BINDS_SUM)
    return false;
  if (is_index(loop, binary.left)) {
    loop->subtracts = is(binary.symbol, "-");
    loop->step = binary.right;
  } else if (same_token(sum.begin, loop->index) && is(sum.begin + 1, "+")) {
    loop->step = (Tokens){sum.begin + 2, sum.end};
  } else if (is(binary.symbol, "+") && is_index(loop, binary.right)) {
    loop->step = binary.left;
  }
  return !is_empty(loop->step);
}

static bool for_step(ForLoop *loop, Tokens clause) {
  clause = without_parentheses(clause);
  if (is_empty(clause))
    return false;
  Binary assignment = split_binary(clause);
  if (!assignment.symbol) {
    bool is_prefix = is_any(clause.begin, "++ --");
    Token *symbol = is_prefix ? clause.begin : clause.end - 1;
    loop->subtracts = is(symbol, "--");
    return is_any(symbol, "++ --") &&
           is_index(loop, (Tokens){clause.begin + is_prefix, clause.end - !is_prefix});
  }
  if (!is_index(loop, assignment.left) || !is_any(assignment.symbol, "= += -="))
    return false;
  loop->subtracts = is(assignment.symbol, "-=");
  if (!is(assignment.symbol, "="))
    loop->step = assignment.right;
  else if (!for_sum(loop, assignment.right))
    return false;
  return !mentions(loop->step, loop->index);
}

static const char *for_header(ForLoop *loop, Tokens header) {
  TokenLists clauses = split_list(header, ";");
  Token *colon = find_outer(header, ":");
  if (clauses.count == 1 && colon) {
    loop->declaration = (Tokens){header.begin, colon};
    loop->range = (Tokens){colon + 1, header.end};
    loop->comparison = "<";
    return NULL;
  }
  if (clauses.count != 3 || !for_start(loop, clauses.items[0]))
    return "it must start by setting one index variable";
  if (!for_test(loop, clauses.items[1]))
    return format("its test must compare '%s' with a fixed limit", token_text(loop->index));
  if (!for_step(loop, clauses.items[2]))
    return format("it must step '%s' alone, by a fixed amount", token_text(loop->index));
  return NULL;
}

ForLoop scan_for(Token *keyword) {
  ForLoop loop = {.keyword = keyword, .problem = "it is incomplete"};
  if (opens(keyword + 1, "(")) {
    loop.body = scan_statement(skip(keyword + 1));
    if (!is_empty(loop.body.tokens))
      loop.problem = for_header(&loop, inside(keyword + 1));
  }
  return loop;
}

static bool is_mention(const Token *at, const Token *name) {
  return same_token(at, name) && !is_any(at - 1, ". -> ::");
}

static bool is_assigned(const Token *at) {
  if (is_any(at - 1, "++ --"))
    return !is_any(at + 1, ". -> [");
  return is_any(at + 1, "++ --") ||
         (!is(at - 1, "*") && precedence_of(at + 1) == BINDS_ASSIGNMENT && !is(at + 1, "?"));
}

static bool assigns(Tokens tokens, const Token *name) {
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (is_mention(at, name) && is_assigned(at))
      return true;
  return false;
}

static bool may_be_declared(const Token *at) {
  if (at[-1].kind == TOKEN_WORD)
    return !is_any(at - 1, "else do return case");
  return is_any(at - 1, ", * & && >") && is_any(at + 1, "= ; , : { )");
}

IndexChange index_change(const ForLoop *loop) {
  if (!loop->index || !assigns(loop->body.tokens, loop->index))
    return INDEX_UNCHANGED;
  for (const Token *at = loop->body.tokens.begin; at < loop->body.tokens.end; at++)
    if (is_mention(at, loop->index) && may_be_declared(at))
      return INDEX_MAY_CHANGE;
  return INDEX_CHANGES;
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

bool is_enclosing_index(Token *token, const Token *name) {
  while (token) {
    Token *before = token - 1;
    while (before->kind == TOKEN_PRAGMA)
      before--;
    if (!is(before, ")") || !before->partner) {
      token = enclosing_brace(token);
      continue;
    }
    Token *open = before + before->partner;
    if (is(open - 1, "for") && assigns(inside(open), name))
      return true;
    token = open[-1].kind == TOKEN_END ? NULL : open - 1;
  }
  return false;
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
