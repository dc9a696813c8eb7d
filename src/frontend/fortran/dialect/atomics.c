// Flang takes an atomic update only as `x = x op e`. Programs also write `x = x + a - b`, which
// becomes `x = x + (+ a - b)`.
#include "frontend/fortran/dialect/dialect.h"

#include <ctype.h>
#include <string.h>

// Words from `first` up to `end`, after the operator that precedes them.
typedef struct {
  const char *sign;
  int first, end;
} Term;
typedef VEC(Term) Terms;

// Not a sign, as in `a * -b` or `1d-3`, nor half of `**`.
static bool is_operator(const Statement *statement, int at, const char *operators) {
  const char *before = statement_word(statement, at - 1);
  bool is_exponent = (isdigit((unsigned char)*before) || has_word("e d", before)) &&
                     strchr("ed", before[strlen(before) - 1]) &&
                     (isdigit((unsigned char)*before) || has_words_at(statement, at - 2, "."));
  return statement->words.items[at].depth == 0 &&
         has_word(operators, statement_word(statement, at)) && !is_exponent &&
         !has_word("= * / + -", before) && !has_words_at(statement, at + 1, "*");
}

static Terms split_terms(const Statement *statement, int first, const char *operators) {
  Terms terms = {0};
  vec_push(&terms, (Term){"+", first, statement->words.count});
  for (int at = first; at < statement->words.count; at++)
    if (is_operator(statement, at, operators)) {
      vec_last(&terms).end = at;
      vec_push(&terms, (Term){statement_word(statement, at), at + 1, statement->words.count});
    }
  return terms;
}

static bool is_left_side(const Statement *statement, Term term, int length) {
  for (int i = 0; i < length; i++)
    if (statement_word(statement, term.first + i) != statement_word(statement, i))
      return false;
  return term.end - term.first == length && has_word("+ *", term.sign);
}

static const char *text_of_term(const Statement *statement, Term term) {
  int start = statement->words.items[term.first].start;
  return arena_string(statement->line->text + start,
                      (size_t)(statement->words.items[term.end - 1].end - start));
}

// NULL if the variable is not one of three or more terms.
static const char *regroup(const Statement *statement, Terms terms, int length, bool is_sum) {
  Text rest = {0};
  bool is_found = false;
  VEC_FOR_EACH (term, terms) {
    if (term.first >= term.end || equals(term.sign, "/"))
      return NULL;
    if (!is_found && is_left_side(statement, term, length)) {
      is_found = true;
      continue;
    }
    const char *sign = !rest.length && !equals(term.sign, "-") ? "" : is_sum ? term.sign : "*";
    text_format(&rest, "%s%s", sign, text_of_term(statement, term));
  }
  return is_found && terms.count > 2
             ? format("%s%s(%s)", text_of_term(statement, (Term){"", 0, length}),
                      is_sum ? "+" : "*", text_string(&rest))
             : NULL;
}

static void regroup_update(Edits *edits, const Statement *statement) {
  int length = 0;
  while (length < statement->words.count &&
         (statement->words.items[length].depth || !has_words_at(statement, length, "=")))
    length++;
  if (length == 0 || length + 1 >= statement->words.count)
    return;
  Terms terms = split_terms(statement, length + 1, "+ -");
  bool is_sum = terms.count > 1;
  const char *text = regroup(statement, is_sum ? terms : split_terms(statement, length + 1, "* /"),
                             length, is_sum);
  if (text)
    vec_push(edits, (Edit){statement->line, statement->words.items[length + 1].start,
                           vec_last(&statement->words).end, text});
}

bool regroup_atomic_updates(Lines lines) {
  Statements statements = split_statements(lines);
  Edits edits = {0};
  int pending = 0;
  VEC_FOR_EACH (statement, statements)
    if (has_words_at(&statement, 0, "! $acc atomic")) {
      pending = has_words_at(&statement, 3, "capture") ? 2 : 1;
    } else if (pending > 0) {
      pending--;
      regroup_update(&edits, &statement);
    }
  apply_edits(edits);
  return edits.count > 0;
}
