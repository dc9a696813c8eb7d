// Splitting expressions at their operators. Where only types could tell, as for `a < b > (c)`, this
// takes the reading that real code means.
#include "frontend/directive/expression.h"

#include <stdlib.h>

enum { MAX_TEMPLATE_TOKENS = 200, MAX_CONSTANT_TOKENS = 100, MAX_CONSTANT = 1 << 30 };

static const char *const operators[] = {
    [BINDS_COMMA] = ",",
    [BINDS_ASSIGNMENT] = "= += -= *= /= %= &= |= ^= <<= >>= ?",
    [BINDS_OR] = "|| or",
    [BINDS_AND] = "&& and",
    [BINDS_BIT_OR] = "|",
    [BINDS_BIT_XOR] = "^",
    [BINDS_BIT_AND] = "&",
    [BINDS_EQUALITY] = "== !=",
    [BINDS_COMPARISON] = "< > <= >=",
    [BINDS_SHIFT] = "<< >>",
    [BINDS_SUM] = "+ -",
    [BINDS_PRODUCT] = "* / %",
};

Precedence precedence_of(const Token *symbol) {
  Precedence precedence = BINDS_COMMA;
  while (precedence < BINDS_OPERAND && !is_any(symbol, operators[precedence]))
    precedence++;
  return precedence;
}

Token *skip_operand(Token *token, const Token *end) {
  if (token->kind != TOKEN_WORD || !is(token + 1, "<"))
    return skip(token);
  int depth = 0;
  for (Token *at = token + 1; at < end && at - token < MAX_TEMPLATE_TOKENS; at = skip(at)) {
    depth += is(at, "<") - is(at, ">") - 2 * is(at, ">>");
    if (depth == 0 && (at + 1 == end || is_any(at + 1, "( { :: . ]")))
      return at + 1;
    if (depth <= 0 || is_any(at, "? ; && ||"))
      break;
  }
  return token + 1;
}

Tokens without_parentheses(Tokens expression) {
  while (!is_empty(expression) && opens(expression.begin, "(") &&
         skip(expression.begin) == expression.end)
    expression = inside(expression.begin);
  return expression;
}

bool same_expression(Tokens a, Tokens b) {
  return same_tokens(without_parentheses(a), without_parentheses(b));
}

static bool is_builtin_cast(Token *token) {
  return opens(token, "(") && is_any(token + token->partner - 1,
                                     "* char short int long unsigned signed float double size_t");
}

Binary split_binary(Tokens expression) {
  expression = without_parentheses(expression);
  Binary found = {.left = expression, .precedence = BINDS_OPERAND};
  bool after_operand = false;
  for (Token *at = expression.begin; at < expression.end; at = skip_operand(at, expression.end)) {
    Precedence precedence = precedence_of(at);
    bool groups_left = precedence != BINDS_ASSIGNMENT && precedence != BINDS_OPERAND;
    if (after_operand &&
        (precedence < found.precedence || (precedence == found.precedence && groups_left)))
      found = (Binary){{expression.begin, at}, {at + 1, expression.end}, at, precedence};
    if (!is_any(at, "++ --"))
      after_operand = precedence == BINDS_OPERAND && !is_any(at, "! ~ :") &&
                      (after_operand || !is_builtin_cast(at));
  }
  return found;
}

Token *find_outer(Tokens tokens, const char *choices) {
  int conditionals = 0;
  for (Token *at = tokens.begin; at < tokens.end; at = skip_operand(at, tokens.end)) {
    if (is(at, ":") && conditionals)
      conditionals--;
    else if (is_any(at, choices))
      return at;
    else
      conditionals += is(at, "?");
  }
  return NULL;
}

TokenLists split_list(Tokens tokens, const char *separator) {
  TokenLists parts = {0};
  if (is_empty(tokens))
    return parts;
  for (Token *found; (found = find_outer(tokens, separator)); tokens.begin = found + 1)
    vec_push(&parts, (Tokens){tokens.begin, found});
  vec_push(&parts, tokens);
  return parts;
}

Token *find_word(Tokens tokens, const char *name) {
  for (Token *at = tokens.begin; at < tokens.end; at++)
    if (at->kind == TOKEN_WORD && is(at, name))
      return at;
  return NULL;
}

bool mentions(Tokens tokens, const Token *name) {
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (same_token(at, name) && !is_any(at - 1, ". -> ::"))
      return true;
  return false;
}

bool evaluate_constant(Tokens expression, int64_t *value) {
  if (expression.end - expression.begin > MAX_CONSTANT_TOKENS)
    return false;
  Binary binary = split_binary(expression);
  int64_t left, right;
  if (!binary.symbol) {
    if (binary.left.end - binary.left.begin != 1 || binary.left.begin->kind != TOKEN_NUMBER)
      return false;
    char *suffix;
    *value = strtoll(token_text(binary.left.begin), &suffix, 0);
    if (*suffix == '.')
      return false;
  } else if (is_any(binary.symbol, "+ - *") && evaluate_constant(binary.left, &left) &&
             evaluate_constant(binary.right, &right)) {
    *value =
        is(binary.symbol, "*") ? left * right : left + (is(binary.symbol, "+") ? right : -right);
  } else {
    return false;
  }
  return *value > -MAX_CONSTANT && *value < MAX_CONSTANT;
}
