// The outline of an expression, found from its tokens without knowing any type.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_EXPRESSION_H
#define GANGWAY_FRONTEND_DIRECTIVE_EXPRESSION_H

#include "frontend/directive/token.h"

typedef VEC(Tokens) TokenLists;

// Binary operators, from the loosest.
typedef enum {
  BINDS_COMMA,
  BINDS_ASSIGNMENT, // also ?:
  BINDS_OR,
  BINDS_AND,
  BINDS_BIT_OR,
  BINDS_BIT_XOR,
  BINDS_BIT_AND,
  BINDS_EQUALITY,
  BINDS_COMPARISON,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_OPERAND,
} Precedence;

typedef struct {
  Tokens left, right;
  Token *symbol; // NULL if there is no binary operator
  Precedence precedence;
} Binary;

// The operator that is applied last. Parentheses around the whole are looked through.
Binary split_binary(Tokens expression);
Precedence precedence_of(const Token *symbol);
Tokens without_parentheses(Tokens expression);
// Equal but for parentheses around either.
bool same_expression(Tokens a, Tokens b);

// Like skip(), but also passes a name with its template arguments.
Token *skip_operand(Token *token, const Token *end);
// The first such token outside any brackets, or NULL. A `:` that belongs to a `?` does not count.
Token *find_outer(Tokens tokens, const char *choices);
// The parts between the outer `separator`s; none if there are no tokens.
TokenLists split_list(Tokens tokens, const char *separator);
// The first such word at any depth, or NULL.
Token *find_word(Tokens tokens, const char *name);
// Whether the name occurs, other than as a member.
bool mentions(Tokens tokens, const Token *name);

// Evaluates sums and products of small integer literals.
bool evaluate_constant(Tokens expression, int64_t *value);

#endif
