// Flang takes `routine` and `declare` only among the declarations that follow USE. nvfortran takes
// `routine` anywhere in its procedure or just before it, and with a list of names.
#include "frontend/fortran/dialect/dialect.h"

#include <string.h>

enum { AFTER_ROUTINE = 3 }; // ! $acc routine

typedef struct {
  Statements all;
  Map additions; // from a line to the Lines that are to follow it
  Map removed;
} Mover;

static void add_after(Mover *mover, const Line *anchor, const Line *old, const char *text) {
  if (!map_get(&mover->additions, anchor))
    map_put(&mover->additions, anchor, NEW(Lines));
  vec_push((Lines *)map_get(&mover->additions, anchor), (Line){text, old->loc});
  set_add(&mover->removed, old);
}

static bool is_use(const Statement *statement) {
  return used_module(statement) || has_words_at(statement, 0, "use ,") ||
         has_words_at(statement, 0, "import");
}

// The last of the scope's heading and the USE and IMPORT statements after it.
static int end_of_uses(Statements all, int opener) {
  int last = opener;
  for (int i = opener + 1; i < all.count; i++)
    if (is_use(&all.items[i]))
      last = i;
    else if (!has_words_at(&all.items[i], 0, "!"))
      break;
  return last;
}

static bool follows_contains(Statements all, int index) {
  const Scope *scope = all.items[index].scope;
  for (int i = index - 1; scope && i > scope->opener; i--)
    if (all.items[i].scope == scope && all.items[i].words.count == 1 &&
        has_words_at(&all.items[i], 0, "contains"))
      return true;
  return !scope;
}

// The first statement of the procedure that the directive stands before, or -1.
static int procedure_after(Statements all, int index) {
  const Statement *directive = &all.items[index];
  bool is_named = has_words_at(directive, AFTER_ROUTINE, "(");
  for (int i = index + 1; i < all.count; i++) {
    const Statement *next = &all.items[i];
    if (!next->is_heading || next->scope->kind != IN_PROCEDURE)
      continue;
    VEC_FOR_EACH (word, next->words)
      if (!is_named ||
          (word.depth == 0 && word.text == statement_word(directive, AFTER_ROUTINE + 1)))
        return i;
  }
  return -1;
}

// A directive that applies to its own procedure does so wherever it stands.
static bool may_follow_action(Statements all, int index, int after) {
  static const char declarations[] =
      "! implicit real integer logical character complex double type "
      "class external dimension parameter common save";
  for (int i = after + 1; i < index; i++)
    if (!has_word(declarations, statement_word(&all.items[i], 0)))
      return true;
  return false;
}

static void split_names(Mover *mover, const Statement *directive, const Line *anchor) {
  int end = AFTER_ROUTINE;
  while (has_words_at(directive, end, end == AFTER_ROUTINE ? "(" : ","))
    end += 2;
  const char *clauses = directive->line->text + directive->words.items[end].end;
  for (int at = AFTER_ROUTINE + 1; at < end; at += 2)
    add_after(mover, anchor, directive->line,
              format("!$acc routine(%s)%s", statement_word(directive, at), clauses));
}

static bool has_several_names(const Statement *directive) {
  int at = AFTER_ROUTINE + 2;
  while (has_words_at(directive, at, ","))
    at += 2;
  return at > AFTER_ROUTINE + 2 && has_words_at(directive, AFTER_ROUTINE, "(") &&
         has_words_at(directive, at, ")");
}

static void place(Mover *mover, int index, bool is_routine) {
  Statements all = mover->all;
  const Statement *directive = &all.items[index];
  bool is_outside = is_routine && follows_contains(all, index);
  int opener = is_outside         ? procedure_after(all, index)
               : directive->scope ? directive->scope->opener
                                  : -1;
  if (opener < 0)
    return;
  int after = end_of_uses(all, opener);
  bool moves = after > index || (is_routine && !has_words_at(directive, AFTER_ROUTINE, "(") &&
                                 may_follow_action(all, index, after));
  const Line *anchor = moves ? all.items[after].line : directive->line;
  if (is_routine && has_several_names(directive))
    split_names(mover, directive, anchor);
  else if (moves)
    add_after(mover, anchor, directive->line, directive->line->text);
}

bool place_declaratives(Lines *lines) {
  Mover mover = {.all = split_statements(*lines)};
  VEC_FOR_EACH (statement, mover.all)
    if (has_words_at(&statement, 0, "! $acc") &&
        has_word("routine declare", statement_word(&statement, 2)))
      place(&mover, statement_index, has_words_at(&statement, 2, "routine"));
  Lines placed = {0};
  for (const Line *line = lines->items; line < lines->items + lines->count; line++) {
    const Lines *additions = map_get(&mover.additions, line);
    if (!set_has(&mover.removed, line))
      vec_push(&placed, *line);
    for (int i = 0; additions && i < additions->count; i++)
      vec_push(&placed, additions->items[i]);
  }
  *lines = placed;
  return mover.removed.count > 0;
}
