#include "support/text.h"

#include "support/arena.h"
#include "support/uniquer.h"

#include <stdio.h>
#include <string.h>

static void reserve(Text *text, size_t more) {
  if (text->length + more < text->capacity)
    return;
  text->capacity = 2 * (text->length + more) + 16;
  char *grown = arena_alloc(text->capacity);
  text->bytes = text->length ? memcpy(grown, text->bytes, text->length) : grown;
}

void text_append(Text *text, const char *bytes, size_t length) {
  reserve(text, length);
  if (length)
    memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = 0;
}

void text_add(Text *text, const char *string) {
  text_append(text, string, strlen(string));
}

void text_add_char(Text *text, char c) {
  text_append(text, &c, 1);
}

void text_format(Text *text, const char *pattern, ...) {
  for (size_t needed = 32;;) {
    reserve(text, needed);
    va_list args;
    va_start(args, pattern);
    size_t room = text->capacity - text->length;
    needed = (size_t)vsnprintf(text->bytes + text->length, room, pattern, args);
    va_end(args);
    if (needed < room) {
      text->length += needed;
      return;
    }
  }
}

const char *text_string(const Text *text) {
  if (!text->bytes)
    return "";
  text->bytes[text->length] = 0;
  return text->bytes;
}

typedef struct {
  size_t length;
  char bytes[];
} Interned;

static bool same_bytes(const void *object, const void *pattern) {
  const Interned *interned = object;
  const Text *wanted = pattern;
  return interned->length == wanted->length &&
         memcmp(interned->bytes, wanted->bytes, wanted->length) == 0;
}

const char *intern_bytes(const char *bytes, size_t length) {
  static Uniquer strings;
  Text wanted = {.bytes = (char *)(length ? bytes : ""), .length = length};
  const void **slot = uniquer_slot(&strings, hash_bytes(0, bytes, length), &wanted, same_bytes);
  if (!*slot) {
    Interned *interned = arena_alloc(sizeof(Interned) + length + 1);
    interned->length = length;
    memcpy(interned->bytes, wanted.bytes, length);
    *slot = interned;
  }
  return ((const Interned *)*slot)->bytes;
}

const char *intern(const char *string) {
  return intern_bytes(string, strlen(string));
}

void intern_reset(void) {
  uniquer_reset();
}

bool equals(const char *a, const char *b) {
  return a == b || (a && b && strcmp(a, b) == 0);
}

bool starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
  size_t length = strlen(string), suffix_length = strlen(suffix);
  return length >= suffix_length && equals(string + length - suffix_length, suffix);
}

bool has_word(const char *list, const char *word) {
  size_t length = strlen(word);
  for (; *list; list += strspn(list, " ")) {
    size_t size = strcspn(list, " ");
    if (size == length && memcmp(list, word, length) == 0)
      return true;
    list += size;
  }
  return false;
}
