// Directives of the host that Flang 22 refuses. Some become calls of the runtime, and others have
// an equal that Flang takes.
#include "frontend/fortran/openmp/text.h"

#include "frontend/directive/omp.h"
#include "gangway/abi/openmp.h"

#include <string.h>

// ---- Clauses

static bool has_word_in_name(Token *first, const char *words) {
  return find_outer((Tokens){first, after_name(first)}, words);
}

// `affinity` is a hint that libomp does not follow. `order` and `simd` only allow what is not done
// without them. A predefined allocator changes nothing, and any procedure may be called through a
// pointer.
static bool is_dropped(Token *first, Token *word) {
  if (is(word, "allocate") && word->column != first->column && opens(word + 1, "("))
    return !is(word + 3, ":") ? !find_outer(inside(word + 1), ":")
                              : is_predefined_allocator((Tokens){word + 2, word + 3});
  return is_any(word, "affinity order indirect") ||
         (has_word_in_name(first, "taskloop") &&
          is_any(word, "simd safelen simdlen aligned nontemporal"));
}

// The word and its argument as Flang is to read them, or NULL to leave them.
static const char *respell_word(Token *first, Token *word, const char *text) {
  if (is_dropped(first, word))
    return "";
  // The threads of a `do` may run the iterations in any order too.
  if (is(first, "loop") && find_named_clause(first, "lastprivate") &&
      equals(clause_text(first, "bind", "parallel"), "parallel") && is_any(word, "loop bind"))
    return is(word, "loop") ? "do" : "";
  if (match_name(first, "declare target") && starts_with(text, "enter("))
    return format("to%s", strchr(text, '('));
  // A subtracting loop adds up its negative parts.
  if (starts_with(text, "reduction(-:"))
    return format("reduction(+%s", strchr(text, ':'));
  return equals(text, "bind(teams,parallel)") ? "bind(teams)" : NULL;
}

static const char *with_words_respelt(const Line *line) {
  Tokens tokens = lex_directive(line);
  Token *first = name_of_directive(line);
  if (match_name(first, "end loop"))
    return "";
  Text text = {0};
  const char *copied = line->text;
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at)) {
    Token *next = opens(at + 1, "(") ? skip(at + 1) : at + 1;
    const char *word =
        respell_word(first + is(first, "end"), at, spell_compact((Tokens){at, next}));
    if (!word)
      continue;
    const char *start = line->text + at->column - 1;
    text_format(&text, "%.*s%s ", (int)(start - copied), copied, word);
    copied = next == at + 1 ? start + at->length : line->text + next[-1].column;
    copied += strspn(copied, " ,");
  }
  return copied == line->text ? line->text : format("%s%s", text_string(&text), copied);
}

// Flang lets the teams share the variables of the DO loops in them, which the standard makes
// private.
static const char *private_do_variables(const Line *line, LineRange rest) {
  Token *first = name_of_directive(line);
  Text clauses = {0};
  Map seen = {0};
  if (!is(first, "teams") || has_word_in_name(first, "parallel simd loop"))
    return "";
  // A BLOCK may declare variables that the directive cannot name.
  for (const Line *end = after_construct(first, rest);
       rest.begin < end && !begins_block(rest.begin); rest.begin++) {
    const char *name = do_variable_in(rest.begin);
    if (name && !find_word(lex_openmp(line), name) && set_add(&seen, intern(name)))
      text_format(&clauses, " private(%s)", name);
  }
  return text_string(&clauses);
}

const char *respell_for_flang(const Line *line, LineRange rest) {
  const char *text = with_words_respelt(line), *more = private_do_variables(line, rest);
  return *more ? format("%s%s", without_clauses(&(Line){text, line->loc}, ""), more) : text;
}

static void check_clauses(Token *first, const char *allowed) {
  for (Token *at = first + 1; at->kind != TOKEN_END; at = skip(at))
    if (!is_any(at, allowed) && !is_any(at, "( ,"))
      diag_error(token_loc(at), "clause '%s' is not supported on '%s'", token_text(at),
                 token_text(first));
}

// ---- Dependences

static bool list_dependences(Strings *lines, Token *first) {
  for (Token *at = first; (at = find_named_clause(at, "depend"));)
    add_dependences(lines, at);
  return find_named_clause(first, "depend");
}

static void await_dependences(Strings *lines, Token *first) {
  if (list_dependences(lines, first))
    vec_push(lines, CALL("__gw_omp_await_dependences"));
}

static void replace_depobj(Strings *lines, Token *first) {
  const char *object = opens(first + 1, "(") ? spell_compact(inside(first + 1)) : "";
  const Token *update = find_named_clause(first, "update");
  check_clauses(first, "depend update destroy");
  if (list_dependences(lines, first))
    vec_push(lines, CALL("__gw_omp_make_depend_object,%s", object));
  else if (update && dependence_kind(update + 2))
    vec_push(lines,
             CALL("__gw_omp_update_depend_object,%s,(%d)", object, dependence_kind(update + 2)));
  else if (*object && is(skip(first + 1), "destroy"))
    vec_push(lines, CALL("__gw_omp_free_depend_object,%s", object));
  else
    diag_error(token_loc(first), "'depobj' needs an object, and 'depend', 'update' or 'destroy'");
}

static bool has_unusual_dependence(Token *first) {
  for (Token *at = first; (at = find_named_clause(at, "depend"));)
    if (is_any(at + 2, "depobj iterator"))
      return true;
  return false;
}

// ---- Task reductions

// The variables of those clauses, each after a comma.
static const char *reduced_variables(Token *first, const char *names) {
  Text list = {0};
  for (Token *at = first; (at = find_named_clause(at, names));) {
    Token *colon = find_outer(inside(at + 1), ":");
    for (const Token *item = colon; item && item < inside(at + 1).end; item += 2)
      text_format(&list, ",%.*s", (int)strcspn(token_text(item + 1), "("), token_text(item + 1));
  }
  return text_string(&list);
}

static const char *without_task_modifier(const Line *line, Token *first) {
  for (Token *at = first; (at = find_named_clause(at, "reduction"));)
    if (is(at + 2, "task") && is(at + 3, ","))
      return format("%.*s%s", (int)at[1].column, line->text, line->text + at[3].column);
  return NULL;
}

// A task that is not deferred can work on the variable of the thread that meets it.
static const char *without_task_reductions(const Line *line, Token *first) {
  const char *names =
      has_word_in_name(first, "taskloop") ? "in_reduction reduction" : "in_reduction";
  const char *variables = reduced_variables(first, names);
  if (!*variables)
    return find_named_clause(first, "task_reduction") ? without_clauses(line, "task_reduction")
                                                      : without_task_modifier(line, first);
  if (is(first, "target"))
    return format("%s map(always,tofrom:%s)", without_clauses(line, "in_reduction nowait"),
                  variables + 1);
  diag_warning(line->loc, "the tasks of a reduction run one after another");
  return format("%s shared(%s) if(%s:.false.)", without_clauses(line, format("%s if", names)),
                variables + 1, is(first, "task") ? "task" : "taskloop");
}

// ---- interop

static void initialize_interop(Strings *lines, Token *first, Token *clause) {
  Tokens all = inside(clause + 1);
  Token *preference = find_outer(all, "prefer_type");
  const char *runtime = preference && opens(preference + 1, "(") ? token_text(preference + 2) : "0";
  if (*runtime == '"')
    runtime = format("%d", equals(runtime, "\"cuda_driver\"") ? GW_OMP_CUDA_DRIVER : GW_OMP_CUDA);
  vec_push(lines, ASSIGN("__gw_omp_interop_init,%s,(%s),(%d),(%s)", token_text(all.end - 1),
                         clause_text(first, "device", DEFAULT_DEVICE),
                         find_outer(all, "targetsync") != NULL, runtime));
}

static void replace_interop(Strings *lines, Token *first) {
  check_clauses(first, "init use destroy device depend nowait");
  await_dependences(lines, first);
  for (Token *at = first; (at = find_named_clause(at, "init use destroy"));) {
    const char *object = token_text(at + 2);
    if (is(at, "init"))
      initialize_interop(lines, first, at);
    else
      vec_push(lines, CALL("__gw_omp_interop_%s,[%s]", token_text(at), object));
    if (is(at, "destroy"))
      vec_push(lines, format("      %s = 0", object));
  }
}

// ---- dispatch

static void replace_dispatch(Replacement *out, Token *first) {
  const char *device = clause_text(first, "device", NULL);
  check_clauses(first, "device depend nowait nocontext novariants is_device_ptr");
  await_dependences(&out->before, first);
  if (device) {
    vec_push(&out->before, "      block; use omp_lib, only: gw__get => omp_get_default_device, "
                           "gw__set => omp_set_default_device");
    vec_push(&out->before, format("      integer(4) :: gw__device; gw__device = gw__get(); "
                                  "call gw__set(int(%s, 4))",
                                  device));
    vec_push(&out->after, "      call gw__set(gw__device); end block");
  }
  vec_push(&out->before, CALL(DISPATCH ",(%s),(%s)", clause_text(first, "nocontext", ".false."),
                              clause_text(first, "novariants", ".false.")));
  out->covers_statement = true;
}

bool replace_host_directive(const Line *line, Replacement *out) {
  Token *first = name_of_directive(line);
  *out = (Replacement){0};
  if (is(first, "depobj")) {
    replace_depobj(&out->before, first);
  } else if (is(first, "interop")) {
    replace_interop(&out->before, first);
  } else if (is(first, "dispatch")) {
    replace_dispatch(out, first);
  } else if (is(first, "taskwait")) {
    await_dependences(&out->before, first);
  } else if (is(first, "task") && has_unusual_dependence(first)) {
    // A task that is not deferred is over before any that depends on it is made.
    await_dependences(&out->before, first);
    out->rest = format("%s if(.false.)", without_clauses(line, "depend if"));
  } else if (!is_standalone(first)) {
    out->rest = without_task_reductions(line, first);
  }
  return out->before.count || out->rest;
}
