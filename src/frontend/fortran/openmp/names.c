// What a directive's name alone tells: what it applies to, and which `end` directive closes it.
#include "frontend/fortran/openmp/text.h"

#include <string.h>

bool is_name_word(const Token *token) {
  return is_any(token, "target teams distribute parallel for simd loop data sections single master "
                       "masked critical task taskloop taskgroup ordered workshare scope") &&
         (is(token, "critical") || !is(token + 1, "("));
}

// `ordered` is also a clause of loops, and `simd` one of `ordered`.
Token *after_name(Token *first) {
  Token *at = first;
  while (is_name_word(at) && !(at > first && (is(at, "ordered") || is(first, "ordered"))))
    at++;
  return at;
}

bool has_same_name(Token *a, Token *b) {
  return same_tokens((Tokens){a, after_name(a)}, (Tokens){b, after_name(b)});
}

const char *written_name(const Line *line, Token *first) {
  const char *text = text_between(line, first, after_name(first));
  size_t length = strlen(text);
  while (length && strchr(" ,", text[length - 1]))
    length--;
  return arena_string(text, length);
}

bool has_loop(Token *first) {
  for (const Token *at = first; at < after_name(first); at++)
    if (is_any(at, "distribute for simd loop taskloop"))
      return true;
  return false;
}

bool is_standalone(Token *first) {
  if (is(first, "ordered"))
    return is_any(first + 1, "depend doacross");
  return is(first, "target") ? is_any(first + 1, "enter exit update") : !is_name_word(first);
}

bool is_target_construct(const Token *first) {
  return is(first, "target") && !is_any(first + 1, "data enter exit update");
}

Token *name_of_directive(const Line *line) {
  return has_sentinel(line, "omp") ? lex_openmp(line).begin + 1 : NULL;
}

Token *ended_name(const Line *line) {
  Token *first = name_of_directive(line);
  return first && is(first, "end") && is_name_word(first + 1) ? first + 1 : NULL;
}

Token *find_named_clause(Token *first, const char *names) {
  for (Token *at = first + 1; at->kind != TOKEN_END; at = skip(at))
    if (is_any(at, names) && opens(at + 1, "("))
      return at;
  return NULL;
}

const char *clause_text(Token *first, const char *name, const char *fallback) {
  Token *clause = find_named_clause(first, name);
  if (!clause)
    return fallback;
  Tokens argument = inside(clause + 1);
  return spell_compact(is(argument.begin + 1, ":") ? (Tokens){argument.begin + 2, argument.end}
                                                   : argument);
}

const char *condition_of_target(Token *first) {
  for (Token *at = first; (at = find_named_clause(at, "if"));)
    if (!is(at + 3, ":") || is(at + 2, "target"))
      return token_text(inside(at + 1).end - 1);
  return ".true.";
}

const char *without_clauses(const Line *line, const char *names) {
  Text text = {0};
  for (Token *at = name_of_directive(line), *next; at->kind != TOKEN_END; at = next) {
    next = opens(at + 1, "(") ? skip(at + 1) : at + 1;
    if (!is_any(at, names) && !is(at, ","))
      text_format(&text, " %s", text_between(line, at, next));
  }
  return format("!$omp%s", text_string(&text));
}
