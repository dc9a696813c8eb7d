// OpenMP's directives go to Flang. Clauses that it refuses, but that have an equal, are respelt.
#include "frontend/fortran/directives/markers.h"

#include <string.h>
#include <strings.h>

// The clause as Flang is to read it, or NULL to leave it.
static const char *respell_clause(Token *name) {
  const char *clause = spell_compact((Tokens){name, skip(name + 1)});
  // A subtracting loop adds up its negative parts.
  if (starts_with(clause, "reduction(-:"))
    return format("reduction(+%s", strchr(clause, ':'));
  if (equals(clause, "bind(teams,parallel)"))
    return "bind(teams)";
  return equals(clause, "defaultmap(firstprivate:scalar)") ? "" : NULL;
}

static bool has_clause(Tokens tokens, const char *names) {
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at))
    if (is_any(at, names))
      return true;
  return false;
}

// Flang refuses `lastprivate` on `distribute`. One team is as valid a choice as many, and its loop
// still runs on the whole device.
static bool needs_one_team(Tokens tokens) {
  return match_name(tokens.begin, "omp target teams distribute parallel do") &&
         has_clause(tokens, "lastprivate") && !has_clause(tokens, "num_teams dist_schedule");
}

const char *respell_openmp(const Line *line, bool *has_one_team) {
  Tokens tokens = lex_directive(line);
  Text text = {0};
  const char *copied = line->text;
  if (!match_name(tokens.begin, "omp end") && is(tokens.begin + 1, "target"))
    *has_one_team = needs_one_team(tokens);
  bool drops_teams =
      *has_one_team && (needs_one_team(tokens) || match_name(tokens.begin, "omp end target teams"));
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at)) {
    bool has_arguments = opens(at + 1, "(");
    const char *clause = has_arguments                                   ? respell_clause(at)
                         : drops_teams && is_any(at, "teams distribute") ? ""
                                                                         : NULL;
    if (!clause)
      continue;
    const char *start = line->text + at->column - 1;
    const char *end = has_arguments ? line->text + skip(at + 1)[-1].column : start + at->length;
    text_format(&text, "%.*s%s ", (int)(start - copied), copied, clause);
    copied = end + strspn(end, " ,");
  }
  return copied == line->text ? NULL : format("%s%s", text_string(&text), copied);
}

static bool begins_block(const Line *line) {
  const char *colon = strrchr(line->text, ':'), *word = colon ? colon + 1 : line->text;
  word += strspn(word, " ");
  return !strncasecmp(word, "block", strlen("block")) &&
         !word[strlen("block") + strspn(word + strlen("block"), " ")];
}

// On a combined construct, `private` belongs to the innermost part.
static bool privatizes_on_target(Tokens tokens) {
  return has_clause(tokens, "firstprivate defaultmap") ||
         (has_clause(tokens, "private") && !has_clause(tokens, "teams parallel"));
}

bool can_delay_privatization(const SourceDirectives *directives) {
  bool has_block = false;
  VEC_FOR_EACH (line, directives->lines) {
    Tokens tokens = has_sentinel(&line, "omp") ? lex_directive(&line) : (Tokens){0};
    if (tokens.begin && is(tokens.begin + 1, "target") && privatizes_on_target(tokens))
      return true;
    has_block |= begins_block(&line);
  }
  return !has_block;
}
