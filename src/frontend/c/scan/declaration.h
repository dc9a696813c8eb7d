// The outline of declarations. It only proposes names and places: clang says what they mean.
#ifndef GANGWAY_FRONTEND_C_SCAN_DECLARATION_H
#define GANGWAY_FRONTEND_C_SCAN_DECLARATION_H

#include "frontend/directive/expression.h"

// The names of the variables that the declaration, without its `;`, declares.
TokenLists declared_variables(Tokens declaration);

typedef struct {
  Token *body; // the function's `{`; NULL if there is no such parameter
  Tokens declaration;
  Token *name;
} Parameter;

// The nearest parameter of that name of a function around `place`.
Parameter find_parameter(Token *place, const Token *name);

// Where attributes go in the function's declaration that begins there, or NULL if it is none.
Token *attribute_place(Token *at);
// The name before the parameters of that declaration, or NULL.
Token *function_name(Token *place);
// Among the parameters that follow the function's name; -1 if none has that name.
int parameter_position(const Token *function, const Token *name);
// Whether the `{` begins the members of a class.
bool opens_class(Token *brace);
// Where attributes go in the lambda that `= [` begins.
Token *lambda_attribute_place(Token *equals_sign);
// The same for the nearest variable of that name before `place` and in a scope around it.
Token *visible_lambda(Token *place, const Token *name);
// The `{` of the lambda or class that begins at the token, or NULL.
Token *inner_function_scope(Token *at);
// The names of the namespaces and classes around the token, from the outermost, each with `::`.
Strings enclosing_scopes(Token *token);

#endif
