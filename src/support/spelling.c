// Finds the known word that is nearest to a misspelt one.
#include "support/spelling.h"

#include "support/arena.h"

#include <stdbool.h>
#include <string.h>

enum { LONG_WORD = 8 }; // may have two slips

// Whether that many slips can turn `a` into `b`. A slip adds, drops, changes or swaps a letter.
static bool is_within(const char *a, const char *b, int slips) {
  for (; *a && *a == *b; a++, b++) {
  }
  if (!*a && !*b)
    return true;
  if (slips-- == 0)
    return false;
  return (*a && is_within(a + 1, b, slips)) || (*b && is_within(a, b + 1, slips)) ||
         (*a && *b && is_within(a + 1, b + 1, slips)) ||
         (*a && *b && a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, slips));
}

const char *did_you_mean(const char *word, const char *choices) {
  for (int slips = 0; slips <= (strlen(word) < LONG_WORD ? 1 : 2); slips++) {
    for (const char *at = choices; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
      const char *choice = arena_string(at, strcspn(at, " "));
      if (is_within(word, choice, slips))
        return slips ? format("; did you mean '%s'?", choice) : "";
    }
  }
  return "";
}
