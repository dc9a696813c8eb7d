// The allocators that `uses_allocators` makes, and the `allocate` directive.
#include "frontend/fortran/openmp/text.h"

#include "frontend/directive/omp.h"

// `allocator(traits)`, or `memspace(space), traits(traits) : allocator`.
static void make_allocator(Replacement *out, Token *first, Tokens modifiers, Tokens allocator) {
  Token *space = find_outer(modifiers, "memspace"), *traits = find_outer(modifiers, "traits");
  traits = traits ? traits : opens(allocator.begin + 1, "(") ? allocator.begin : NULL;
  const char *name = token_text(allocator.begin);
  const char *list = traits ? spell_compact(inside(traits + 1)) : NULL;
  vec_push(&out->before, "      block; integer(4) :: gw__offloads; integer(8) :: gw__space");
  vec_push(&out->before,
           format("      gw__space = %s", space ? spell_compact(inside(space + 1)) : "0"));
  vec_push(&out->before, ASSIGN("__gw_omp_offloads,gw__offloads,(%s)",
                                clause_text(first, "device", DEFAULT_DEVICE)));
  vec_push(&out->before,
           format("      if (.not. (%s)) gw__offloads = 0", condition_of_target(first)));
  // The traits may be a named constant, which has no address.
  if (list)
    vec_push(&out->before, format("      block; use omp_lib, only: gw__trait => omp_alloctrait; "
                                  "type(gw__trait) :: gw__traits(size(%s)); gw__traits = %s",
                                  list, list));
  vec_push(&out->before,
           ASSIGN("__gw_omp_begin_allocator,%s,(gw__offloads),[gw__space],(%s),%s", name,
                  list ? "size(gw__traits)" : "0", list ? "gw__traits" : "gw__space"));
  vec_push(&out->before, list ? "      end block; end block" : "      end block");
  vec_push(&out->after, CALL("__gw_omp_end_allocator,[%s]", name));
}

// The construct is not deferred, so that its allocators can end after it.
bool replace_allocators(const Line *line, Replacement *out) {
  Token *first = name_of_directive(line);
  Text copies = {0};
  *out = (Replacement){0};
  for (Token *at = first; (at = find_named_clause(at, "uses_allocators"));) {
    Tokens all = inside(at + 1);
    Token *colon = find_outer(all, ":");
    TokenLists allocators = split_list((Tokens){colon ? colon + 1 : all.begin, all.end}, ",");
    VEC_FOR_EACH (allocator, allocators) {
      if (is_predefined_allocator(allocator))
        continue;
      make_allocator(out, first, (Tokens){all.begin, colon ? colon : all.begin}, allocator);
      text_format(&copies, " firstprivate(%s)", token_text(allocator.begin));
    }
  }
  out->rest = format("%s%s", without_clauses(line, "uses_allocators nowait"), text_string(&copies));
  return out->before.count;
}

// A predefined allocator changes nothing.
void check_allocate_directive(const Line *line) {
  Token *first = name_of_directive(line), *allocator = find_named_clause(first, "allocator");
  if (find_named_clause(first, "align") ||
      (allocator && !is_predefined_allocator(inside(allocator + 1))))
    diag_error(line->loc, "'allocate' can have only a predefined allocator, and no 'align'");
}
