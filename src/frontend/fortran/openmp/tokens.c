// Adjusts the tokens of a Fortran directive for OpenMP's parser; see openmp.h.
#include "frontend/fortran/openmp/openmp.h"

#include <string.h>

typedef VEC(Token) TokenList;

static void add_respelt(TokenList *list, Token token, TokenKind kind, const char *text) {
  token.kind = kind;
  token.text = text;
  token.length = (int)strlen(text);
  vec_push(list, token);
}

// Blanks between the words of a name are optional, as in `enddo`.
static bool add_name_words(TokenList *list, Token token, const char *rest) {
  static const char *const words[] = {
      "end",       "target",  "teams",     "distribute", "parallel",     "do",     "simd",
      "data",      "enter",   "exit",      "update",     "loop",         "single", "sections",
      "master",    "masked",  "critical",  "atomic",     "declare",      "task",   "taskloop",
      "taskgroup", "ordered", "workshare", "begin",      "metadirective"};
  for (int i = COUNT_OF(words) - 1; i >= 0; i--) {
    if (!starts_with(rest, words[i]))
      continue;
    const char *next = rest + strlen(words[i]);
    add_respelt(list, token, TOKEN_WORD, equals(words[i], "do") ? "for" : words[i]);
    token.column += strlen(words[i]);
    if (!*next || add_name_words(list, token, next))
      return true;
    token.column -= strlen(words[i]);
    list->count--;
  }
  return false;
}

static bool has_colon_after(const Token *at, const Token *end) {
  while (at < end && !is(at, ":"))
    at++;
  return at < end;
}

// As in `mapper(name)`, which is one token so far.
static bool is_modifier(const Token *clause, const Token *item, const Token *end) {
  const char *text = token_text(item), *name = arena_string(text, strcspn(text, "("));
  if (!ends_with(text, ")"))
    return false;
  if (is(clause, "linear"))
    return has_word("val ref uval step", name);
  return is(clause, "uses_allocators") ||
         (has_word("iterator allocator align prefer_type mapper", name) &&
          has_colon_after(item, end));
}

static void add_modifier(TokenList *list, const Line *line, const Token *item) {
  Tokens parts = lex_directive(&(Line){format("!$omp %s", token_text(item)), line->loc});
  for (const Token *part = parts.begin + 1; part < parts.end; part++)
    add_respelt(list, *item, part->kind, token_text(part));
}

static void add_argument(TokenList *list, const Line *line, Token *clause, const Token *item) {
  const char *text = token_text(item);
  bool is_prefix = is(item + 1, ":");
  if (is_any(clause, "reduction in_reduction task_reduction") && is_prefix) {
    text = operator_in_c(text);
    add_respelt(list, *item, strspn(text, "+-*&|^.") ? TOKEN_PUNCTUATOR : TOKEN_WORD, text);
  } else if (is(clause, "if") && is_prefix && starts_with(text, "target")) {
    add_respelt(list, *item, TOKEN_WORD, "target");
  } else if (is_modifier(clause, item, skip(clause + 1))) {
    add_modifier(list, line, item);
  } else {
    vec_push(list, *item);
  }
}

static void pair_parentheses(TokenList list) {
  VEC(int) open = {0};
  for (int i = 0; i < list.count; i++) {
    Token *token = &list.items[i];
    token->partner = 0;
    if (is(token, "("))
      vec_push(&open, i);
    if (is(token, ")") && open.count) {
      token->partner = vec_pop(&open) - i;
      token[token->partner].partner = -token->partner;
    }
  }
}

Tokens lex_openmp(const Line *line) {
  Tokens old = lex_directive(line);
  TokenList list = {0};
  vec_push(&list, old.begin[-1]);
  for (Token *at = old.begin; at < old.end; at = skip(at)) {
    if (!opens(at, "(")) {
      if (is(at, ON_HOST))
        add_respelt(&list, *at, TOKEN_WORD, ON_HOST_CLAUSE);
      else if (at->kind != TOKEN_WORD || !add_name_words(&list, *at, token_text(at)))
        vec_push(&list, *at);
      continue;
    }
    // Programs written for NVIDIA's compiler name both levels.
    bool is_both = equals(spell_compact((Tokens){at - 1, skip(at)}), "bind(teams,parallel)");
    for (const Token *item = at; item < skip(at); item++)
      if (!is_both || !is_any(item, ", parallel"))
        add_argument(&list, line, at - 1, item);
  }
  vec_push(&list, *old.end);
  pair_parentheses(list);
  return (Tokens){list.items + 1, &vec_last(&list)};
}

const char *text_between(const Line *line, const Token *first, const Token *end) {
  if (first->kind == TOKEN_END)
    return "";
  const char *start = line->text + first->column - 1;
  if (end->kind != TOKEN_END)
    return arena_string(start, end->column - first->column);
  const char *last = line->text + end[-1].column - 1;
  return arena_string(start, (size_t)(last - start) + strcspn(last, " !"));
}
