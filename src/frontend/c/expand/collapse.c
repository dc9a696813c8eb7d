// A collapsed nest that is not rectangular. Its inner loops run inside each outer iteration, as a
// `loop` construct that says that they are independent too.
#include "frontend/c/expand/expand.h"

#include "frontend/directive/omp.h"

// Only then are all of a thread's own variables named by the directive, or declared in its body.
static bool starts_its_threads(const Expansion *e) {
  return *spell_words(e, "parallel") ? *spell_words(e, "for loop")
                                     : *spell_words(e, "teams") && *spell_words(e, "loop");
}

static bool needs_one_thread_a_row(const Expansion *e) {
  VEC_FOR_EACH (word, e->words)
    if (is_any(word.name, "firstprivate lastprivate linear ordered allocate safelen") ||
        (is(word.name, "default") && !is_any(word.argument.begin, "shared none")) ||
        (is(word.name, "reduction") && is(word.argument.begin + 1, ",")))
      return true;
  return false;
}

static bool is_tight(Nest nest) {
  for (int depth = 1; depth < nest.loops.count; depth++) {
    Tokens body = nest.loops.items[depth - 1].body.tokens;
    while (opens(body.begin, "{") && skip(body.begin) == body.end)
      body = inside(body.begin);
    if (body.begin != nest.loops.items[depth].keyword ||
        body.end != nest.loops.items[depth].body.tokens.end)
      return false;
  }
  return true;
}

// The outer loops' indices must keep their values, and the inner ones' are private there too.
static void choose_privates(const Expansion *e, Nest nest, Text *outer, Text *inner) {
  Map indices = {0}, named = {0};
  VEC_FOR_EACH (loop, nest.loops)
    set_add(&indices, token_text(loop.index));
  VEC_FOR_EACH (word, e->words) {
    TokenLists items = is(word.name, "private") ? split_list(word.argument, ",") : (TokenLists){0};
    VEC_FOR_EACH (item, items)
      if (set_add(&named, intern(spell(item))) && !set_has(&indices, intern(spell(item))))
        text_format(inner, " private(%s)", spell(item));
  }
  for (int depth = nest.rectangular; depth < nest.loops.count; depth++) {
    const ForLoop *loop = &nest.loops.items[depth];
    if (is_empty(loop->declaration) && !set_has(&named, token_text(loop->index)))
      text_format(outer, " private(%s)", token_text(loop->index));
  }
}

static bool has_indices(Nest nest) {
  VEC_FOR_EACH (loop, nest.loops)
    if (!loop.index)
      return false;
  return true;
}

Token *expand_collapse(Expansion *e) {
  Word *collapse = find_clause_word(e, "collapse");
  int64_t depth = 0;
  if (!collapse || !evaluate_constant(collapse->argument, &depth) || depth < 2 ||
      depth > MAX_LOOP_NEST || !context_at(e->x->contexts, e->pragma + 1).is_in_target ||
      !(starts_its_threads(e) || find_clause_word(e, COLLAPSED_CLAUSE)) ||
      needs_one_thread_a_row(e))
    return NULL;
  Nest nest = nest_after(e, (int)depth);
  if (nest.problem.message || nest.rectangular == depth || !is_tight(nest) || !has_indices(nest))
    return NULL;
  Text outer = {0}, inner = {0};
  choose_privates(e, nest, &outer, &inner);
  Tokens statement = statement_after(e);
  Expansion rest = {.x = e->x, .pragma = nest.loops.items[nest.rectangular].keyword};
  collapse->text = format("collapse(%d)", nest.rectangular);
  write_directive(e, "%s %s", spell_words(e, NULL), text_string(&outer));
  write_source(e, (Tokens){statement.begin, rest.pragma});
  write_directive(&rest, "loop bind(thread) " COLLAPSED_CLAUSE " collapse(%d) %s %s",
                  (int)depth - nest.rectangular, spell_words(e, "reduction"), text_string(&inner));
  write_source(e, (Tokens){rest.pragma, statement.end});
  return statement.end;
}
