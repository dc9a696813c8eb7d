// Flang refuses an element of a pointer or an assumed-shape array as the start of an array
// argument, which is how halos are sent. But it passes anything to a scalar that ignores rank just
// as it would to such an array. So in an interface a buffer becomes a scalar.
#include "frontend/fortran/dialect/dialect.h"

#include "support/files.h"

#include <string.h>
#include <strings.h>

// ---- gfortran's NO_ARG_CHECK, which -E has dropped as a comment

static Lines find_attributes(const char *path) {
  Lines found = {0};
  char *text = file_exists(path) ? file_read(path, NULL) : NULL;
  if (text && !strcasestr(text, "no_arg_check"))
    return found;
  for (uint32_t number = 1; text; number++) {
    const char *line = strsep(&text, "\n"), *names = strstr(line, "::");
    line += strspn(line, " \t");
    if (names && *line && !strncasecmp(line + 1, "gcc$", strlen("gcc$")) &&
        strcasestr(line, "no_arg_check"))
      vec_push(&found,
               (Line){format("!dir$ ignore_tkr %.*s", (int)strcspn(names + 2, "!\r"), names + 2),
                      {path, number, 1, NULL}});
  }
  return found;
}

static bool lists(const Statement *statement, int first, const char *name) {
  for (int i = first; i < statement->words.count; i++)
    if (statement_word(statement, i) == name)
      return true;
  return false;
}

enum { AFTER_DIRECTIVE = 3 }; // ! dir$ ignore_tkr

static bool is_ignore_tkr(const Statement *statement) {
  return has_words_at(statement, 0, "! dir$ ignore_tkr");
}

static const Statement *ignore_tkr_on(Statements all, const Scope *scope, const char *name) {
  for (int i = scope->opener; i < all.count && all.items[i].scope == scope; i++)
    if (is_ignore_tkr(&all.items[i]) && lists(&all.items[i], AFTER_DIRECTIVE, name))
      return &all.items[i];
  return NULL;
}

// The preprocessor may have left the attribute out with its procedure. Only callers need it.
static bool applies(Statements all, const Scope *scope, Line attribute) {
  Statements directive = split_statements((Lines){&attribute, 1, 0});
  const char *name = statement_word(directive.items, AFTER_DIRECTIVE);
  return scope && scope->kind == IN_PROCEDURE && scope->outer &&
         (scope->outer->kind == IN_INTERFACE || scope->outer->kind == IN_MODULE) &&
         lists(&all.items[scope->opener], 0, name) && !ignore_tkr_on(all, scope, name);
}

// Each goes before the next line of its file, which is still in its scope.
static bool restore_attributes(Lines *lines) {
  Statements all = split_statements(*lines);
  Lines restored = {0};
  Map of_file = {0};
  const Statement *next = all.items;
  if (!all.count)
    return false;
  for (const Line *line = lines->items; line < lines->items + lines->count; line++) {
    while (next + 1 < all.items + all.count && next->line < line)
      next++;
    Lines *attributes = map_get(&of_file, line->loc.file);
    if (!attributes) {
      Lines found = find_attributes(line->loc.file);
      map_put(&of_file, line->loc.file, attributes = arena_copy(&found, sizeof found));
    }
    for (; attributes->count && attributes->items->loc.line < line->loc.line;
         attributes->count--, attributes->items++)
      if (next > all.items && applies(all, next[-1].scope, *attributes->items))
        vec_push(&restored, *attributes->items);
    vec_push(&restored, *line);
  }
  bool has_any = restored.count > lines->count;
  *lines = restored;
  return has_any;
}

// ---- Scalars

static bool is_buffer(Statements all, const Scope *scope, const char *name) {
  const Statement *directive = ignore_tkr_on(all, scope, name);
  int at = AFTER_DIRECTIVE;
  while (directive && statement_word(directive, at) != name)
    at++;
  return directive && (!has_words_at(directive, at - 1, ")") ||
                       strpbrk(statement_word(directive, at - 2), "ra"));
}

static bool declares_only_buffers(Statements all, const Statement *statement) {
  bool is_in_list = false;
  VEC_FOR_EACH (word, statement->words) {
    if (is_in_list && !equals(word.text, ",") && !is_buffer(all, statement->scope, word.text))
      return false;
    is_in_list |= equals(word.text, "::");
  }
  return is_in_list;
}

static void erase_words(Edits *edits, const Statement *statement, int first, int count) {
  vec_push(edits, (Edit){statement->line, statement->words.items[first].start,
                         statement->words.items[first + count - 1].end, ""});
}

static void make_scalar(Edits *edits, Statements all, const Statement *statement) {
  if (has_words_at(statement, 0, "dimension"))
    return;
  VEC_FOR_EACH (word, statement->words) {
    if (has_words_at(statement, word_index, ", dimension ( * )")) {
      if (declares_only_buffers(all, statement))
        erase_words(edits, statement, word_index, 5);
    } else if (word.depth == 0 && has_words_at(statement, word_index + 1, "( * )") &&
               is_buffer(all, statement->scope, word.text)) {
      erase_words(edits, statement, word_index + 1, 3);
    }
  }
}

// Other interfaces must match those of definitions.
static bool describes_external(Statements all, const Scope *scope) {
  return scope && scope->outer && scope->outer->kind == IN_INTERFACE &&
         !has_words_at(&all.items[scope->outer->opener], 0, "abstract") &&
         !lists(&all.items[scope->opener], 0, intern("module"));
}

bool accept_buffers(Lines *lines) {
  bool has_attributes = restore_attributes(lines);
  Statements all = split_statements(*lines);
  Edits edits = {0};
  VEC_FOR_EACH (statement, all)
    if (describes_external(all, statement.scope))
      make_scalar(&edits, all, &statement);
  apply_edits(edits);
  return has_attributes || edits.count;
}
