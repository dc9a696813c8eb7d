// A map or motion clause with an iterator becomes DO loops around a data directive of its own.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/directive/expression.h"

#include <string.h>

typedef struct {
  Token *name;
  Tokens iterators, modifiers, list;
} IteratedClause;

static bool match_iterated(Token *name, IteratedClause *clause) {
  if (!is_any(name, "map to from") || !opens(name + 1, "("))
    return false;
  Tokens all = inside(name + 1);
  Token *colon = find_outer(all, ":");
  Token *word = colon ? find_outer((Tokens){all.begin, colon}, "iterator") : NULL;
  if (!word || !opens(word + 1, "("))
    return false;
  *clause = (IteratedClause){name, inside(word + 1), {all.begin, colon}, {colon + 1, all.end}};
  return true;
}

// `[type ::] name = first : last [: step]`, of which `name = first` is one token.
static const char *loop_header(Tokens iterator, const char **name) {
  Token *at = is(iterator.begin + 1, ":") && is(iterator.begin + 2, ":") ? iterator.begin + 3
                                                                         : iterator.begin;
  *name = arena_string(token_text(at), strcspn(token_text(at), "="));
  Text header = {0};
  for (; at < iterator.end; at++)
    text_add(&header, is(at, ":") ? "," : token_text(at));
  return text_string(&header);
}

static void add_loops(Strings *lines, IteratedClause clause, const char *directive) {
  TokenLists iterators = split_list(clause.iterators, ",");
  vec_push(lines, BEGIN_GATHERING);
  VEC_FOR_EACH (iterator, iterators) {
    const char *name, *header = loop_header(iterator, &name);
    const char *type = is(iterator.begin + 2, ":") ? token_text(iterator.begin) : "integer";
    vec_push(lines, format("      block; %s :: %s; do %s", type, name, header));
  }
  vec_push(lines, directive);
  for (int i = 0; i < iterators.count; i++)
    vec_push(lines, "      end do; end block");
  vec_push(lines, END_GATHERING);
}

// The clause with its other modifiers, and with `type` for its map type unless that is NULL.
static const char *respelt(IteratedClause clause, const char *type) {
  Text prefix = {0};
  for (Token *at = clause.modifiers.begin; at < clause.modifiers.end; at = skip(at)) {
    if (is_any(at, "iterator , (") || (type && is_any(at, "to from tofrom alloc")))
      continue;
    Tokens modifier = {at, opens(at + 1, "(") ? skip(at + 1) : at + 1};
    text_format(&prefix, "%s%s", prefix.length ? "," : "", spell_compact(modifier));
  }
  if (type)
    text_format(&prefix, "%s%s", prefix.length ? "," : "", type);
  return format("%s(%s%s%s)", token_text(clause.name), text_string(&prefix),
                prefix.length ? ":" : "", spell_compact(clause.list));
}

static void add_region_clause(Iterated *out, IteratedClause clause, const char *common) {
  const char *in = find_outer(clause.modifiers, "from alloc") ? "alloc" : "to";
  const char *back = find_outer(clause.modifiers, "to alloc") ? "release" : "from";
  add_loops(&out->before, clause,
            format("!$omp target enter data %s%s", respelt(clause, in), common));
  add_loops(&out->after, clause,
            format("!$omp target exit data %s%s", respelt(clause, back), common));
}

// The clauses that the added directives need too. They do not defer their work.
static const char *common_clauses(Tokens tokens) {
  Text text = {0};
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at))
    if (is_any(at, "device depend if") && opens(at + 1, "(") &&
        !(is(at, "if") && is(at + 3, ":") && !is(at + 2, "target")))
      text_format(&text, " %s", spell_compact((Tokens){at, skip(at + 1)}));
  return text_string(&text);
}

bool expand_iterators(const Line *line, Iterated *out) {
  Tokens tokens = lex_openmp(line);
  Token *verb = tokens.begin + 2;
  const char *name = is(verb, "update")           ? "update"
                     : is_any(verb, "enter exit") ? format("%s data", token_text(verb))
                                                  : NULL;
  Text rest = {0};
  bool names_data = !name && !is(verb, "data");
  *out = (Iterated){0};
  for (Token *at = tokens.begin + 1, *next; at < tokens.end; at = next) {
    IteratedClause clause;
    next = opens(at + 1, "(") ? skip(at + 1) : at + 1;
    if (!match_iterated(at, &clause)) {
      names_data |= is_any(at, "map to from use_device_ptr use_device_addr");
      if (!is_any(at, "nowait ,"))
        text_format(&rest, " %s", text_between(line, at, next));
    } else if (name) {
      add_loops(
          is(verb, "exit") ? &out->before : &out->after, clause,
          format("!$omp target %s %s%s", name, respelt(clause, NULL), common_clauses(tokens)));
    } else {
      add_region_clause(out, clause, common_clauses(tokens));
    }
  }
  out->rest = names_data ? format("!$omp%s", text_string(&rest)) : NULL;
  return out->before.count || out->after.count;
}
