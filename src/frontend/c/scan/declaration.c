// See declaration.h.
#include "frontend/c/scan/declaration.h"

#include "frontend/c/scan/statement.h"

static bool is_decoration(const Token *at) {
  return is_any(at, "__attribute__ __declspec alignas _Alignas __asm__ asm __typeof__ typeof "
                    "decltype _Atomic noexcept throw requires");
}

// NULL for a function, or if there is none.
static Token *declared_name(Tokens declarator) {
  Token *name = NULL;
  for (Token *at = declarator.begin; at < declarator.end && !is_any(at, "= [");
       at = skip_operand(at, declarator.end)) {
    if (is_decoration(at))
      at++;
    else if (opens(at, "("))
      return is_any(at + 1, "* &") ? declared_name(inside(at)) : NULL;
    else if (at->kind == TOKEN_WORD)
      name = at;
  }
  return name;
}

TokenLists declared_variables(Tokens declaration) {
  TokenLists declarators = split_list(declaration, ","), names = {0};
  VEC_FOR_EACH (declarator, declarators) {
    Token *name = declared_name(declarator);
    if (name)
      vec_push(&names, (Tokens){name, name + 1});
  }
  return names;
}

static Token *previous(Token *at) {
  at--;
  return at + (at->partner < 0 ? at->partner : 0);
}

static bool ends_declaration(const Token *at) {
  return at->kind == TOKEN_END || at->kind == TOKEN_PRAGMA || is_any(at, "; { ( [");
}

// The first token of the statement or declaration that the brace is part of.
static Token *head_of(Token *brace) {
  while (!is(brace - 1, "}") && !ends_declaration(brace - 1))
    brace = previous(brace);
  return brace;
}

static Parameter parameter_before(Token *brace, const Token *name) {
  for (Token *at = head_of(brace); at < brace; at = skip(at)) {
    if (!opens(at, "(") || is_decoration(at - 1) || is_any(at - 1, "if for while switch catch"))
      continue;
    TokenLists parameters = split_list(inside(at), ",");
    VEC_FOR_EACH (parameter, parameters) {
      Token *found = declared_name(parameter);
      if (found && found > parameter.begin && same_token(found, name))
        return (Parameter){brace, parameter, found};
    }
  }
  return (Parameter){0};
}

Parameter find_parameter(Token *place, const Token *name) {
  for (Token *brace = enclosing_brace(place); brace && !opens_namespace(brace);
       brace = enclosing_brace(brace)) {
    Parameter parameter = parameter_before(brace, name);
    if (parameter.body)
      return parameter;
  }
  return (Parameter){0};
}

Token *lambda_attribute_place(Token *equals_sign) {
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

Token *attribute_place(Token *at) {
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

Token *function_name(Token *place) {
  for (Token *at = place; at->kind != TOKEN_END && !is_any(at, "; { }"); at = skip(at))
    if (at->kind == TOKEN_WORD && !is_decoration(at) && opens(at + 1, "("))
      return at;
  return NULL;
}

int parameter_position(const Token *function, const Token *name) {
  TokenLists parameters = split_list(inside((Token *)function + 1), ",");
  VEC_FOR_EACH (parameter, parameters)
    if (declared_name(parameter) && same_token(declared_name(parameter), name))
      return parameter_index;
  return -1;
}

Token *visible_lambda(Token *place, const Token *name) {
  for (Token *at = previous(place); at->kind != TOKEN_END; at = previous(at))
    if (same_token(at, name) && lambda_attribute_place(at + 1))
      return lambda_attribute_place(at + 1);
  return NULL;
}

static bool begins_lambda(const Token *at) {
  bool follows_operand = at[-1].kind == TOKEN_WORD ? !is(at - 1, "return") : is_any(at - 1, ") ]");
  return opens(at, "[") && !is(at + 1, "[") && !follows_operand;
}

Token *inner_function_scope(Token *at) {
  if (!begins_lambda(at) && !is_any(at, "struct class union"))
    return NULL;
  for (at = skip(at); at->kind != TOKEN_END && at->partner >= 0 && !is_any(at, "; =");
       at = skip(at))
    if (opens(at, "{"))
      return at;
  return NULL;
}

// The keyword of the namespace or class that the brace begins, or NULL.
static Token *scope_key(Token *brace) {
  Token *key = NULL;
  for (Token *at = head_of(brace); at < brace && !is(at, ":"); at = skip(at))
    if (is_any(at, "namespace struct class union"))
      key = at;
    else if (opens(at, "(") && !is_decoration(at - 1))
      return NULL;
  return key;
}

bool opens_class(Token *brace) {
  return scope_key(brace) && !is(scope_key(brace), "namespace");
}

static void add_scope_names(Token *brace, Strings *names) {
  Token *key = scope_key(brace);
  for (Token *at = key ? key + 1 : brace; at < brace && !is_any(at, ": < final"); at = skip(at))
    if (at->kind == TOKEN_WORD && !is_decoration(at))
      vec_push(names, format("%s::", token_text(at)));
}

Strings enclosing_scopes(Token *token) {
  VEC(Token *) braces = {0};
  for (Token *brace = enclosing_brace(token); brace; brace = enclosing_brace(brace))
    vec_push(&braces, brace);
  Strings names = {0};
  while (braces.count)
    add_scope_names(vec_pop(&braces), &names);
  return names;
}
