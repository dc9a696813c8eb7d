#include "frontend/c/nvc.h"

#include "frontend/c/markers.h"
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

// By the names and numbers of `#pragma diag_suppress`.
static const struct {
  const char *names, *flag;
} suppressions[] = {
    {"1215 1216 1444 1445 deprecated_entity deprecated_entity_with_custom_message",
     "-Wno-deprecated-declarations"},
    {"940 implicit_return_from_non_void_function", "-Wno-return-type"},
    {"111 code_is_unreachable", "-Wno-unreachable-code"},
    {"177 declared_but_not_referenced", "-Wno-unused"},
    {"550 set_but_not_used", "-Wno-unused-but-set-variable"},
};

static void add_suppressed(Strings *flags, Tokens line, Map *seen) {
  for (Token *at = line.begin + 1; is(line.begin, "diag_suppress") && at < line.end; at++)
    for (int i = 0; i < COUNT_OF(suppressions); i++)
      if (is_any(at, suppressions[i].names) && set_add(seen, suppressions[i].flag))
        vec_push(flags, suppressions[i].flag);
}

// nvc knows that a function which returns on the host and on the device always returns.
Strings silencing_flags(Tokens tokens) {
  Strings flags = {0};
  Map seen = {0};
  for (Token *at = tokens.begin; at < tokens.end; at++) {
    if (at->kind == TOKEN_PRAGMA)
      add_suppressed(&flags, pragma_tokens(at), &seen);
    else if (is(at, LIBRARY_PREFIX "is_device_code") && is(at - 1, "(") && is(at - 2, "!") &&
             set_add(&seen, &flags))
      vec_push(&flags, "-Wno-return-type");
  }
  return flags;
}
