// Building strings, and interning them so that equal names compare as equal pointers.
#ifndef GANGWAY_SUPPORT_TEXT_H
#define GANGWAY_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

// A growing string in the arena. `Text text = {0};` is an empty one.
typedef struct {
  char *bytes;
  size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char c);
void text_format(Text *text, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
const char *text_string(const Text *text);

const char *intern(const char *string);
const char *intern_bytes(const char *bytes, size_t length);
// Forgets all interned strings; goes with arena_reset().
void intern_reset(void);

bool equals(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
// Whether the word is one of a list separated by spaces.
bool has_word(const char *list, const char *word);

#endif
