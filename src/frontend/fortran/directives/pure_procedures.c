// Under -Msave, Flang saves a pure procedure's locals too, and then refuses it for that. Declaring
// it RECURSIVE exempts it.
#include "frontend/fortran/directives/markers.h"

#include <ctype.h>
#include <string.h>

// The next word outside parentheses, in lower case; "" at anything else.
static const char *next_word(const char **at) {
  Text word = {0};
  for (int depth = 0; **at && (depth || strchr(" (*", **at) || isdigit((unsigned char)**at)); ++*at)
    depth += (**at == '(') - (**at == ')');
  for (; isalnum((unsigned char)**at) || **at == '_'; ++*at)
    text_add_char(&word, (char)tolower((unsigned char)**at));
  return text_string(&word);
}

const char *exempt_if_pure(const Line *line) {
  bool is_pure = false;
  for (const char *at = line->text, *word; *(word = next_word(&at));) {
    if (has_word("impure recursive non_recursive", word))
      return NULL;
    if (is_pure && has_word("function subroutine", word))
      return format("%.*srecursive %s", (int)(at - strlen(word) - line->text), line->text,
                    at - strlen(word));
    is_pure |= has_word("pure elemental", word);
  }
  return NULL;
}
