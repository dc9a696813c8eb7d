// `tile` and `unroll partial` under a loop construct, which shares out the loops that they make.
// Clang sees to any other.
#include "frontend/c/expand/expand.h"

static bool is_under_loop_construct(const Expansion *e) {
  Token *before = e->pragma - 1;
  while (is(before, "{"))
    before--;
  Expansion outer = expansion_at(e->x, before);
  if (outer.name && is_any(outer.name, "tile unroll"))
    return is_under_loop_construct(&outer);
  return outer.name && *spell_words(&outer, "for distribute loop simd taskloop");
}

static TokenLists tile_sizes(const Expansion *e) {
  const Word *sizes = find_clause_word(e, is(e->name, "tile") ? "sizes" : "partial");
  if (sizes && is_empty(sizes->argument))
    return split_list(lex_line("1", e->pragma), ",");
  return sizes ? split_list(sizes->argument, ",") : (TokenLists){0};
}

static const char *first_of(const ForLoop *loop) {
  return spell(is_empty(loop->declaration) ? loop->first
                                           : (Tokens){loop->index + 2, loop->declaration.end});
}

static const char *step_of(const ForLoop *loop) {
  return format("(%s(long)(%s))", loop->subtracts ? "-" : "",
                is_empty(loop->step) ? "1" : spell(loop->step));
}

static const char *count_of(const ForLoop *loop) {
  const char *step = step_of(loop);
  bool is_inclusive = is_any(loop->test, "<= >=");
  return format("(((long)(%s) - (long)(%s) + %s - %s) / %s)", spell(loop->limit), first_of(loop),
                step, is_inclusive ? "0" : format("(%s > 0 ? 1 : -1)", step), step);
}

static bool can_tile(const ForLoop *loop) {
  return loop->index && is_empty(loop->tested) &&
         (is_empty(loop->declaration) || (is(loop->index + 1, "=") && !is(loop->index - 1, "*") &&
                                          !find_outer(loop->declaration, ",")));
}

static void write_tiles(const Expansion *e, Nest nest, TokenLists sizes) {
  Strings floors = {0}, indices = {0};
  VEC_FOR_EACH (loop, nest.loops) {
    const char *floor = new_name(e, "floor");
    vec_push(&floors, floor);
    write_code(e, "for (long %s = 0; %s < %s; %s += (%s))", floor, floor, count_of(&loop), floor,
               spell(sizes.items[loop_index]));
  }
  VEC_FOR_EACH (loop, nest.loops) {
    const char *index = new_name(e, "tile"), *count = count_of(&loop);
    const char *end = format("%s + (%s)", floors.items[loop_index], spell(sizes.items[loop_index]));
    vec_push(&indices, index);
    write_code(e, "for (long %s = %s; %s < (%s < %s ? %s : %s); %s++)", index,
               floors.items[loop_index], index, end, count, end, count, index);
  }
  write_code(e, "{");
  VEC_FOR_EACH (loop, nest.loops) {
    const char *name = token_text(loop.index);
    const char *type = is_empty(loop.declaration)
                           ? format("__typeof__(%s)", name)
                           : spell((Tokens){loop.declaration.begin, loop.index});
    write_code(e, "%s %s = (%s) + %s * %s;", type, name, first_of(&loop), indices.items[loop_index],
               step_of(&loop));
  }
  write_source(e, vec_last(&nest.loops).body.tokens);
  write_code(e, "}");
}

// An inner transformation comes first.
Token *expand_tiles(Expansion *e) {
  TokenLists sizes = tile_sizes(e);
  if (!sizes.count || !is_under_loop_construct(e) || openmp_line(e->pragma + 1).begin ||
      !context_at(e->x->contexts, e->pragma).is_in_target)
    return NULL;
  Nest nest = nest_after(e, sizes.count);
  if (!check_problem(nest.problem))
    return e->pragma + 1;
  VEC_FOR_EACH (loop, nest.loops)
    if (!can_tile(&loop) || nest.rectangular < sizes.count)
      return refuse(
          e, format("in a target region, '%s' needs a rectangular nest of loops over integers",
                    token_text(e->name)));
  write_tiles(e, nest, sizes);
  return scan_statement(e->pragma + 1).tokens.end;
}
