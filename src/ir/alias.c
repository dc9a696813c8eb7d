// The tables of ir/alias.h, and finding alias names in opaque text.
#include "ir/alias.h"

#include "ir/op_info.h"
#include "ir/parser.h"

#include <string.h>

TextExtras text_extras;

const char *skip_string_literal(const char *quote) {
  const char *at = quote + 1;
  while (*(at += strcspn(at, "\"\\\n")) == '\\' && at[1])
    at += 2;
  return *at == '"' ? at + 1 : NULL;
}

const char *alias_name_end(const char *sigil) {
  const char *end = suffix_id_end(sigil + 1);
  size_t length = (size_t)(end - sigil);
  return length > 1 && *end != '<' && !memchr(sigil, '.', length) ? end : NULL;
}

void text_reset(void) {
  text_extras = (TextExtras){0};
  op_info_reset();
}
