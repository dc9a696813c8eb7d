// nvc++'s `if target (CONDITION)`, which Clang does not know, becomes `if
// (__gw_if_target(CONDITION))`.
#include "frontend/c/if_target.h"

#include "frontend/directive/token.h"
#include "support/arena.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

// This saves nearly every file a second pass of the lexer.
static bool may_have_one(const char *text) {
  for (const char *at = text; (at = strstr(at, "target")); at++) {
    const char *before = at;
    while (before > text && isspace((unsigned char)before[-1]))
      before--;
    if (before < at && before - text >= 2 && starts_with(before - 2, "if"))
      return true;
  }
  return false;
}

char *rewrite_if_target(const char *text, const char *path) {
  if (!may_have_one(text))
    return NULL;
  char *copy = arena_string(text, strlen(text));
  Tokens tokens = lex_source(copy, path).tokens;
  Text result = {0};
  size_t done = 0;
  for (Token *at = tokens.begin; at + 2 < tokens.end; at++) {
    if (!is(at, "if") || !is(at + 1, "target") || !opens(at + 2, "("))
      continue;
    size_t word = (size_t)(at[1].text - copy), open = (size_t)(at[2].text - copy);
    size_t close = (size_t)(inside(at + 2).end->text - copy);
    if (word < done)
      continue;
    text_append(&result, text + done, word - done);
    text_add(&result, "(::__gw_if_");
    text_append(&result, text + word, open - word);
    text_append(&result, text + open, close - open);
    text_add_char(&result, ')');
    done = close;
  }
  if (!done)
    return NULL;
  text_add(&result, text + done);
  return arena_string(result.bytes, result.length);
}
