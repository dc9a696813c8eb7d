// In `(F5.1 2F5.1)` the standard, and Flang, would read a 12. Other compilers read a comma.
#include "frontend/fortran/dialect/dialect.h"

#include <ctype.h>
#include <string.h>

static bool ends_descriptor(const char *start, const char *at) {
  if (!isdigit((unsigned char)at[-1]))
    return false;
  while (at > start && strchr("0123456789.", at[-1]))
    at--;
  return isalpha((unsigned char)at[-1]);
}

static bool begins_repeat(const char *at) {
  size_t digits = strspn(at, "0123456789");
  return digits && (at[digits] == '(' || isalpha((unsigned char)at[digits]));
}

// Stops at the first string of the format's own, or Hollerith constant.
static void separate(Edits *edits, Line *line, int start) {
  const char *format = line->text + start;
  for (const char *at = format + 1; *at && !strchr("'\"Hh;", *at); at++)
    if (*at == ' ' && ends_descriptor(format, at) && begins_repeat(at + strspn(at, " ")))
      vec_push(edits, (Edit){line, (int)(at - line->text), (int)(at - line->text), ","});
}

static bool is_format(const Statement *statement, int index) {
  const char *text = statement_word(statement, index);
  if ((*text != '\'' && *text != '"') || text[1] != '(')
    return false;
  bool transfers = false;
  for (int i = 0; i < index; i++)
    transfers |= has_word("read write", statement_word(statement, i));
  return has_words_at(statement, index - 1, "print") ||
         (transfers && statement->words.items[index].depth == 1 &&
          has_word(", =", statement_word(statement, index - 1)) &&
          has_word(") ,", statement_word(statement, index + 1)) &&
          (has_words_at(statement, index - 2, "fmt") ||
           has_word("read write", statement_word(statement, index - 4))));
}

bool separate_edit_descriptors(Lines lines) {
  Statements statements = split_statements(lines);
  Edits edits = {0};
  VEC_FOR_EACH (statement, statements)
    VEC_FOR_EACH (word, statement.words)
      if (word_index == 0 && has_words_at(&statement, 0, "format ("))
        separate(&edits, statement.line, word.end);
      else if (is_format(&statement, word_index))
        separate(&edits, statement.line, word.start + 1);
  apply_edits(edits);
  return edits.count > 0;
}
