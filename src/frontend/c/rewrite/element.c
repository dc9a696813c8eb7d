// An array element in `private` or `reduction` is a section of length one, and stands in for the
// whole array within the construct. That would lose the array's other elements, so where the
// construct uses those too, the element gets a name of its own:
//
//   reduction(+: a[i])  a[i] += a[j];   ->   p = &a[i];  reduction(+: p[0])  p[0] += a[j];
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"

static bool stands_at(Token *at, const Token *end, Tokens wanted) {
  ptrdiff_t length = wanted.end - wanted.begin;
  return end - at >= length && !is_any(at - 1, ". -> ::") &&
         same_tokens((Tokens){at, at + length}, wanted);
}

const ElementAlias *element_alias_at(const Rewriter *r, Token *at, const Token *end) {
  for (int i = r->aliases.count - 1; i >= 0; i--)
    if (stands_at(at, end, r->aliases.items[i].element))
      return &r->aliases.items[i];
  return NULL;
}

static bool is_element(const Variable *variable) {
  VEC_FOR_EACH (subscript, variable->subscripts)
    if (!subscript.is_element)
      return false;
  return variable->subscripts.count;
}

static bool is_used_beside_others(const Variable *variable, Tokens body) {
  bool is_used = false, has_others = false;
  for (Token *at = body.begin; at < body.end; at++) {
    bool is_same = stands_at(at, body.end, variable->tokens);
    is_used |= is_same;
    has_others |= !is_same && stands_at(at, body.end, variable->base);
  }
  return is_used && has_others;
}

static void alias_element(Rewriter *r, Directive *directive, Variable *variable, Tokens body) {
  const ElementAlias *outer = element_alias_at(r, variable->tokens.begin, variable->tokens.end);
  if (!outer && !is_used_beside_others(variable, body))
    return;
  const char *name = helper_name(r, directive, format("alias%d", r->aliases.count));
  emit_at(r, directive->pragma, "%s %s = %s;", auto_keyword(r), name,
          outer ? outer->pointer : address_of(r, spell(variable->tokens)));
  vec_push(&r->aliases, (ElementAlias){variable->tokens, name});
  variable->base = lex_line(name, directive->pragma);
  variable->subscripts.count = 1;
  variable->subscripts.items[0].lower = lex_line("0", directive->pragma);
}

void alias_elements(Rewriter *r, Directive *directive, Part part) {
  VEC_FOR_EACH (clause, directive->clauses) {
    if (!has_trait(clause, PRIVATIZES) || clause->is_on_loop != (part == PART_LOOP))
      continue;
    VEC_FOR_EACH (variable, clause->variables)
      if (is_element(variable))
        alias_element(r, directive, variable, scan_statement(directive->pragma + 1).tokens);
  }
}
