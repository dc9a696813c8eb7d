// A map or motion clause with an iterator becomes DO loops around a data directive of its own. A
// `depend` clause with one fills a depend object.
#include "frontend/fortran/openmp/text.h"

#include "gangway/abi/openmp.h"

#include <string.h>

#define OBJECT "gw__dependences"

typedef struct {
  Token *name;
  Tokens iterators, modifiers, list;
} IteratedClause;

static IteratedClause split_clause(Token *name) {
  Tokens all = inside(name + 1);
  Token *colon = find_outer(all, ":");
  IteratedClause clause = {.name = name,
                           .modifiers = {all.begin, colon ? colon : all.begin},
                           .list = {colon ? colon + 1 : all.begin, all.end}};
  Token *word = find_outer(clause.modifiers, "iterator");
  clause.iterators = word && opens(word + 1, "(") ? inside(word + 1) : (Tokens){0};
  return clause;
}

static bool is_iterated(Token *name, const char *names) {
  return is_any(name, names) && opens(name + 1, "(") && !is_empty(split_clause(name).iterators);
}

// `[type ::] name = first : last [: step]`, of which `name = first` is one token.
static const char *open_loop(Tokens iterator) {
  bool has_type = is(iterator.begin + 1, ":") && is(iterator.begin + 2, ":");
  Token *first = has_type ? iterator.begin + 3 : iterator.begin;
  Text header = {0};
  for (const Token *at = first; at < iterator.end; at++)
    text_add(&header, is(at, ":") ? "," : token_text(at));
  return format("      block; %s :: %.*s; do %s", has_type ? token_text(iterator.begin) : "integer",
                (int)strcspn(token_text(first), "="), token_text(first), text_string(&header));
}

static void add_loops(Strings *lines, IteratedClause clause, Strings body) {
  TokenLists iterators = split_list(clause.iterators, ",");
  VEC_FOR_EACH (iterator, iterators)
    vec_push(lines, open_loop(iterator));
  strings_append(lines, body);
  for (int i = 0; i < iterators.count; i++)
    vec_push(lines, "      end do; end block");
}

// ---- depend

int dependence_kind(const Token *name) {
  return is(name, "in")              ? GW_OMP_DEPEND_IN
         : is(name, "mutexinoutset") ? GW_OMP_DEPEND_MUTEXINOUTSET
         : is(name, "inoutset")      ? GW_OMP_DEPEND_INOUTSET
         : is(name, "depobj")        ? GW_OMP_DEPEND_OBJECT
         : is_any(name, "out inout") ? GW_OMP_DEPEND_INOUT
                                     : 0;
}

void add_dependences(Strings *lines, Token *name) {
  IteratedClause clause = split_clause(name);
  int kind = is_empty(clause.modifiers) ? 0 : dependence_kind(clause.modifiers.end - 1);
  TokenLists items = split_list(clause.list, ",");
  Strings calls = {0};
  if (!kind)
    diag_error(token_loc(name), "expected the type of the dependence in 'depend'");
  VEC_FOR_EACH (item, items)
    vec_push(&calls, CALL("__gw_omp_depend,%s,(%d)", spell_compact(item), kind));
  add_loops(lines, clause, calls);
}

static bool fill_depend_object(Replacement *out, Token *first) {
  Strings calls = {0};
  for (Token *at = first; at->kind != TOKEN_END; at = skip(at))
    if (is_iterated(at, "depend"))
      add_dependences(&calls, at);
  if (!calls.count)
    return false;
  vec_push(&out->before, "      block; integer(8) :: " OBJECT);
  strings_append(&out->before, calls);
  vec_push(&out->before, CALL("__gw_omp_make_depend_object," OBJECT));
  vec_push(&out->after, CALL("__gw_omp_free_depend_object," OBJECT));
  vec_push(&out->after, "      end block");
  return true;
}

// ---- Maps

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

// The clauses that the added directives need too.
static const char *common_clauses(Token *first) {
  Text text = {0};
  for (Token *at = first; at->kind != TOKEN_END; at = skip(at))
    if (is_any(at, "device depend if") && opens(at + 1, "(") &&
        !(is(at, "if") && is(at + 3, ":") && !is(at + 2, "target")))
      text_format(&text, " %s", spell_compact((Tokens){at, skip(at + 1)}));
  return text_string(&text);
}

static void add_motion(Strings *lines, Token *first, IteratedClause clause, const char *verb,
                       const char *type) {
  const char *directive = format("!$omp target %s%s %s%s", verb, *verb == 'u' ? "" : " data",
                                 respelt(clause, type), common_clauses(first));
  vec_push(lines, CALL("__gw_begin_gathering"));
  add_loops(lines, clause, (Strings){.items = &directive, .count = 1});
  vec_push(lines, CALL("__gw_end_gathering"));
}

// What holds the items enters before them, and leaves after them.
static void replace_map(Replacement *out, Token *first, IteratedClause clause) {
  if (is_standalone(first)) {
    add_motion(is(first + 1, "exit") ? &out->before : &out->after, first, clause,
               token_text(first + 1), NULL);
    return;
  }
  out->attaches = true;
  add_motion(&out->before, first, clause, "enter",
             find_outer(clause.modifiers, "from alloc") ? "alloc" : "to");
  add_motion(&out->after, first, clause, "exit",
             find_outer(clause.modifiers, "to alloc") ? "release" : "from");
}

// A construct that has items by an iterator is not deferred.
bool replace_iterators(const Line *line, Replacement *out) {
  Token *first = name_of_directive(line);
  *out = (Replacement){0};
  bool has_object = is(first, "target") && fill_depend_object(out, first);
  bool is_needed = has_object || is_target_construct(first);
  Text rest = {0};
  for (Token *at = first, *next; at->kind != TOKEN_END; at = next) {
    next = opens(at + 1, "(") ? skip(at + 1) : at + 1;
    if (!has_object && is_iterated(at, "map to from")) {
      replace_map(out, first, split_clause(at));
    } else if (!is_iterated(at, "depend") && !is(at, ",") && (has_object || !is(at, "nowait"))) {
      is_needed |= is_any(at, "map to from use_device_ptr use_device_addr");
      text_format(&rest, " %s", text_between(line, at, next));
    }
  }
  if (is_needed)
    out->rest =
        format("!$omp%s%s", text_string(&rest), has_object ? " depend(depobj:" OBJECT ")" : "");
  return out->before.count || out->after.count;
}
