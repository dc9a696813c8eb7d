// Splits lines into statements; see statements.h.
#include "frontend/fortran/directives/statements.h"

#include "support/arena.h"

#include <ctype.h>
#include <string.h>

const char *statement_word(const Statement *statement, int index) {
  return index >= 0 && index < statement->words.count ? statement->words.items[index].text : "";
}

bool has_words_at(const Statement *statement, int index, const char *words) {
  for (size_t length; *words; words += length + (words[length] == ' ')) {
    const char *word = statement_word(statement, index++);
    length = strcspn(words, " ");
    if (strlen(word) != length || strncmp(word, words, length) != 0)
      return false;
  }
  return true;
}

static bool is_name(const char *word) {
  return isalpha((unsigned char)*word);
}

// ---- Scopes

static bool has_outer_word(const Statement *statement, const char *words) {
  VEC_FOR_EACH (word, statement->words)
    if (word.depth == 0 && has_word(words, word.text))
      return true;
  return false;
}

static bool opens_procedure(const Statement *statement) {
  VEC_FOR_EACH (word, statement->words)
    if (word.depth == 0 && has_word("subroutine function", word.text) &&
        is_name(statement_word(statement, word_index + 1)))
      return true;
  return false;
}

// Blanks after END are optional.
static bool closes_scope(const Statement *statement) {
  const char *first = statement_word(statement, 0);
  if (!starts_with(first, "end"))
    return false;
  int next = first[strlen("end")] ? 1 : 2;
  const char *what = next == 1 ? first + strlen("end") : statement_word(statement, 1);
  return !*what ||
         has_word("subroutine function module submodule program procedure interface blockdata",
                  what) ||
         (equals(what, "block") && has_words_at(statement, next, "data"));
}

const char *defined_module(const Statement *statement) {
  bool is_module = statement->words.count == 2 && has_words_at(statement, 0, "module");
  return is_module ? statement_word(statement, 1) : NULL;
}

// Returns false if it opens none.
static bool find_opened(const Statement *statement, const Scope *scope, ScopeKind *kind) {
  const char *first = statement_word(statement, 0);
  bool is_in_interface = scope && scope->kind == IN_INTERFACE;
  if (equals(first, "interface") || has_words_at(statement, 0, "abstract interface"))
    *kind = IN_INTERFACE;
  else if (opens_procedure(statement) ||
           (!is_in_interface && has_words_at(statement, 0, "module procedure")))
    *kind = IN_PROCEDURE;
  else if (!scope && has_word("module submodule block blockdata", first))
    *kind = IN_MODULE;
  else if (!scope && equals(first, "program"))
    *kind = IN_PROGRAM;
  else
    return false;
  return true;
}

// Returns the scope of the next statement.
static const Scope *place(Statement *statement, int index, const Scope *scope) {
  bool is_directive = has_words_at(statement, 0, "!");
  bool is_keyword = !is_directive && !has_outer_word(statement, "= :: : ,");
  bool closes = is_keyword && closes_scope(statement);
  Scope inner = {IN_PROGRAM, index, scope};
  statement->is_heading = is_keyword && !closes && find_opened(statement, scope, &inner.kind);
  if (statement->is_heading || (!scope && !is_directive))
    scope = arena_copy(&inner, sizeof inner);
  statement->scope = scope;
  return closes ? scope->outer : scope;
}

static int start_of_code(const char *line) {
  return conditional_code(line) ? (int)(conditional_code(line) - line) : 0;
}

Statements split_statements(Lines lines) {
  Statements statements = {0};
  const Scope *scope = NULL;
  for (Line *line = lines.items; line < lines.items + lines.count; line++)
    for (int at = start_of_code(line->text); line->text[at];) {
      at += (int)strspn(line->text + at, " \t0123456789");
      Statement statement = {.line = line, .words = read_words(line->text, &at)};
      at += line->text[at] == ';';
      if (!statement.words.count)
        continue;
      scope = place(&statement, statements.count, scope);
      vec_push(&statements, statement);
    }
  return statements;
}

// In fixed form, no blank need follow USE.
const char *used_module(const Statement *statement) {
  const char *first = statement_word(statement, 0);
  if (has_words_at(statement, 0, "use , non_intrinsic ::"))
    return statement_word(statement, 4);
  if (equals(first, "use")) {
    const char *name = statement_word(statement, has_words_at(statement, 1, "::") ? 2 : 1);
    return is_name(name) ? name : NULL;
  }
  bool stands_alone = statement->words.count == 1 || has_words_at(statement, 1, ",");
  return starts_with(first, "use") && stands_alone ? intern(first + strlen("use")) : NULL;
}

void apply_edits(Edits edits) {
  while (edits.count) {
    Edit edit = vec_pop(&edits);
    const char *old = edit.line->text;
    edit.line->text = format("%.*s%s%s", edit.start, old, edit.text, old + edit.end);
  }
}
