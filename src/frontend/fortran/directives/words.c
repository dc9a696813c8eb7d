// Splits a line into words; see words.h.
#include "frontend/fortran/directives/words.h"

#include "support/arena.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$';
}

// Flang's -E doubles a backslash that escapes nothing.
static int end_of_string(const char *line, int start) {
  int end = start + 1;
  while (line[end] && (line[end] != line[start] || line[end + 1] == line[start]))
    end += 1 + (line[end] == line[start] || (line[end] == '\\' && line[end + 1]));
  return end + (line[end] != 0);
}

static int end_of_word(const char *line, int start) {
  if (line[start] == '\'' || line[start] == '"')
    return end_of_string(line, start);
  int end = start + 1;
  while (is_name_character(line[start]) && is_name_character(line[end]))
    end++;
  return starts_with(line + start, "::") ? start + 2 : end;
}

static const char *text_of_word(const char *line, int start, int end) {
  char *text = arena_string(line + start, (size_t)(end - start));
  for (char *at = text; is_name_character(*at); at++)
    *at = (char)tolower((unsigned char)*at);
  return intern(text);
}

Words read_words(const char *line, int *at) {
  Words words = {0};
  for (int depth = 0;; *at = vec_last(&words).end) {
    int start = *at += (int)strspn(line + *at, " \t\r");
    if (!line[start] || line[start] == ';')
      return words;
    int end = end_of_word(line, start);
    depth -= line[start] == ')' || line[start] == ']';
    vec_push(&words, (Word){text_of_word(line, start, end), start, end, depth});
    depth += line[start] == '(' || line[start] == '[';
  }
}
