// The directives that Flang reads. Clauses that it refuses, but that have an equal, are respelt.
#include "frontend/fortran/openmp/openmp.h"

#include <string.h>

// The clause as Flang is to read it, or NULL to leave it.
static const char *respell_clause(Token *name) {
  const char *clause = spell_compact((Tokens){name, skip(name + 1)});
  // A subtracting loop adds up its negative parts.
  if (starts_with(clause, "reduction(-:"))
    return format("reduction(+%s", strchr(clause, ':'));
  return equals(clause, "bind(teams,parallel)") ? "bind(teams)" : NULL;
}

const char *respell_for_flang(const Line *line) {
  Tokens tokens = lex_directive(line);
  Text text = {0};
  const char *copied = line->text;
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at)) {
    const char *clause = opens(at + 1, "(") ? respell_clause(at) : NULL;
    if (!clause)
      continue;
    const char *start = line->text + at->column - 1, *end = line->text + skip(at + 1)[-1].column;
    text_format(&text, "%.*s%s ", (int)(start - copied), copied, clause);
    copied = end + strspn(end, " ,");
  }
  return copied == line->text ? line->text : format("%s%s", text_string(&text), copied);
}
