// Finds the names that declarations introduce, from their tokens alone. What it cannot make out it
// passes over: such a variable is then mapped by each region that uses it.
#include "frontend/c/scan/omp_find.h"

#include "frontend/directive/expression.h"

static bool is_decoration(const Token *at) {
  return is_any(at, "__attribute__ __declspec alignas _Alignas __asm__ asm __typeof__ typeof "
                    "decltype _Atomic noexcept throw");
}

// The `{` of the function whose parameters the parenthesis opens, or NULL if it is only declared.
static Token *function_body(Token *parameters) {
  Token *at = skip(parameters);
  bool has_initializers = false;
  for (; at->kind != TOKEN_END && !is_any(at, "; = ) }") && (has_initializers || !is(at, ","));
       at = skip(at)) {
    has_initializers |= is(at, ":");
    if (opens(at, "{") && (!has_initializers || is_any(at - 1, ") }")))
      return at;
  }
  return NULL;
}

bool find_definitions(Tokens source, const Token *name, Declarations *found) {
  bool is_function = false;
  for (Token *at = source.begin; at < source.end; at++) {
    if (!same_token(at, name) || !opens(at + 1, "(") ||
        !(at[-1].kind == TOKEN_WORD || is_any(at - 1, "* & :: > )")) ||
        is_any(at - 1, "return else"))
      continue;
    Token *body = function_body(at + 1);
    is_function = true;
    vec_push(&found->functions, at);
    if (body)
      vec_push(&found->bodies, inside(body));
  }
  return is_function;
}

// The last token of the type that a class key begins: its name, or its body with any bases.
static Token *class_end(Token *key, Token *end) {
  Token *name = key + 1 + is_any(key + 1, "class struct");
  Token *body = is_any(name, ": {") || is_any(name + 1, ": { final")
                    ? find_outer((Tokens){name, end}, "{")
                    : NULL;
  return body ? body : name;
}

// The name that a declarator declares; NULL if it is a function's, or there is none.
static Token *declared_name(Tokens declarator) {
  Token *name = NULL;
  for (Token *at = declarator.begin; at < declarator.end && !is_any(at, "= [ {");
       at = skip_operand(at, declarator.end)) {
    if (is_decoration(at)) {
      at++;
    } else if (is_any(at, "struct class union enum")) {
      at = class_end(at, declarator.end);
      name = NULL;
    } else if (opens(at, "(")) {
      return is_any(at + 1, "* &") ? declared_name(inside(at)) : NULL;
    } else if (at->kind == TOKEN_WORD) {
      name = at;
    }
  }
  return name;
}

static bool is_mentioned_elsewhere(Tokens source, Token *name) {
  return mentions((Tokens){source.begin, name}, name) ||
         mentions((Tokens){name + 1, source.end}, name);
}

static void add_variables(Tokens source, Tokens declaration, const char *scope,
                          Declarations *found) {
  if (is_any(declaration.begin,
             "typedef using template static_assert _Static_assert friend namespace"))
    return;
  // Commas before a class's body part its bases.
  Token *key = find_outer(declaration, "struct class"), *equals_sign = find_outer(declaration, "=");
  Token *body = key && (!equals_sign || key < equals_sign) ? class_end(key, declaration.end) : NULL;
  if (body && opens(body, "{"))
    declaration.begin = skip(body);
  bool is_extern = find_outer(declaration, "extern") && !find_outer(declaration, "=");
  TokenLists declarators = split_list(declaration, ",");
  VEC_FOR_EACH (declarator, declarators) {
    Token *name = declared_name(declarator), *first = name;
    if (!name || (is_extern && ((is(name + 1, "[") && is(name + 2, "]")) ||
                                !is_mentioned_elsewhere(source, name))))
      continue;
    while (is(first - 1, "::") && first[-2].kind == TOKEN_WORD)
      first -= 2;
    vec_push(&found->variables, format("%s%s", scope, spell((Tokens){first, name + 1})));
  }
}

static const char *inner_scope(Tokens header, const char *scope) {
  Token *keyword = find_outer(header, "namespace");
  return keyword && keyword + 1 < header.end
             ? format("%s%s::", scope, spell((Tokens){keyword + 1, header.end}))
             : scope;
}

static void scan_scope(Tokens source, Tokens block, const char *scope, Declarations *found) {
  Token *start = block.begin;
  for (Token *at = block.begin; at < block.end; at = skip(at)) {
    bool is_function = opens(at, "(") && !is_decoration(at - 1) && !is_any(at + 1, "* &") &&
                       !find_outer((Tokens){start, at}, "= typedef");
    if (is_function && at[1].kind != TOKEN_NUMBER)
      vec_push(&found->functions, at - 1);
    Token *body = is_function ? function_body(at) : NULL;
    if (body) {
      at = body;
    } else if (opens(at, "{") && opens_namespace(at)) {
      scan_scope(source, inside(at), inner_scope((Tokens){start, at}, scope), found);
    } else if (is(at, ";")) {
      add_variables(source, (Tokens){start, at}, scope, found);
    } else if (at->kind != TOKEN_PRAGMA) {
      continue;
    }
    start = skip(at);
  }
}

void scan_declarations(Tokens source, Tokens block, Declarations *found) {
  Token *brace = enclosing_brace(block.begin);
  vec_push(&found->bodies, block);
  if (!brace || opens_namespace(brace))
    scan_scope(source, block, "", found);
}
