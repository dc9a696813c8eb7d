// `[[omp::directive(...)]]` and `[[omp::sequence(...)]]` become pragmas.
#include "frontend/c/expand/expand.h"

#include "frontend/directive/omp.h"

// Adds the directives of a list of attributes. Returns false if it holds anything else.
static bool add_directives(TokenLists *directives, Tokens list, bool is_in_namespace) {
  if (match_name(list.begin, "using omp :")) {
    list.begin += 3;
    is_in_namespace = true;
  }
  TokenLists items = split_list(list, ",");
  VEC_FOR_EACH (item, items) {
    Token *name = match_name(item.begin, "omp ::");
    name = name ? name : is_in_namespace ? item.begin : NULL;
    if (!name || !is_any(name, "directive sequence") || !opens(name + 1, "("))
      return false;
    if (is(name, "directive"))
      vec_push(directives, inside(name + 1));
    else if (!add_directives(directives, inside(name + 1), true))
      return false;
  }
  return true;
}

bool is_openmp_attribute(Token *open) {
  return opens(open, "[") && opens(open + 1, "[") &&
         (match_name(open + 2, "omp ::") || match_name(open + 2, "using omp :"));
}

Token *expand_attribute(Expansion *e) {
  TokenLists directives = {0};
  if (!add_directives(&directives, inside(e->pragma + 1), false))
    return refuse(e, "expected only 'directive' and 'sequence' in this list of attributes");
  VEC_FOR_EACH (directive, directives) {
    // A comma may follow the directive's name.
    TokenLists parts = split_list(directive, ",");
    Text line = {0};
    VEC_FOR_EACH (part, parts)
      text_format(&line, " %s", spell(part));
    write_directive(e, "%s", text_string(&line));
  }
  Token *end = skip(e->pragma), *name = vec_last(&directives).begin;
  return end + (is(end, ";") && (openmp_stands_alone(name) || is_any(name, "begin end requires")));
}
