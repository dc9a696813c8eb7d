// Mappers and declared reductions. The code of each becomes an outlined body that takes its
// operands from MARK_ARGUMENT, and raising moves that into a declaration of the omp dialect.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/c/scan/declaration.h"
#include "frontend/directive/omp.h"

static const char *argument(const char *type, int number) {
  return format("(*(%s *)" MARK_ARGUMENT "(%d))", type, number);
}

static void replace_name(Rewriter *r, Tokens tokens, const char *name, const char *replacement) {
  for (Token *at = tokens.begin; at < tokens.end; at++)
    if (is(at, name) && !is_any(at - 1, ". -> ::"))
      map_put(&r->replacements, at, replacement);
}

static void begin_definition(Rewriter *r, Directive *definition, const char *type) {
  Marker marker = {.directive = add_directive(r, definition), .part = PART_LOOP};
  marker_add(&marker, "%s", type_probe(format("*(%s *)0", type)));
  emit_marker(r, &marker);
  begin_outlined(r, definition, PART_LOOP);
}

// ---- Mappers

void rewrite_mapper(Rewriter *r, Directive *directive) {
  Token *pragma = directive->pragma, *brace = enclosing_brace(pragma);
  Tokens declaration = directive->declaration;
  const char *type =
      format("__typeof__(%s)", spell((Tokens){declaration.begin, declaration.end - 1}));
  replace_name(r, directive->tokens, token_text(declaration.end - 1), argument(type, 0));
  if (directive->is_global || opens_class(brace))
    emit_at(r, pragma, "__attribute__((__used__)) static void " MARKER_PREFIX "omp_mapper_%d(void)",
            directive_number(r, directive));
  emit_at(r, pragma, "{");
  Directive *definition = openmp_definition(pragma);
  definition->outer = directive;
  begin_definition(r, definition, type);
  emit_marker(r, &(Marker){.directive = directive, .part = PART_LOOP});
  end_outlined(r, pragma);
  emit_at(r, pragma, "}");
}

// ---- Reductions

static bool may_apply(const DeclaredReduction *declared, const Directive *directive,
                      const Clause *clause) {
  if (clause->kind != CLAUSE_REDUCTION || is_empty(clause->declared) ||
      !same_token(declared->name.end - 1, clause->declared.end - 1) ||
      !is_visible(declared->pragma, directive->pragma))
    return false;
  Token *brace = enclosing_brace(declared->pragma);
  return !brace || !opens_class(brace) || directive->pragma < skip(brace) ||
         clause->declared.end > clause->declared.begin + 1;
}

static bool is_used(const Unit *unit, const DeclaredReduction *declared) {
  VEC_FOR_EACH (directive, unit->directives)
    VEC_FOR_EACH (clause, directive->clauses)
      if (may_apply(declared, directive, clause))
        return true;
  return false;
}

// What follows `omp_priv` in an initializer that does not call a function; else they begin at NULL.
static Tokens initial_value(const DeclaredReduction *declared) {
  Tokens all = declared->initializer;
  if (is_empty(all) || !is(all.begin, "omp_priv") || !is_any(all.begin + 1, "= ( {"))
    return (Tokens){0};
  return (Tokens){all.begin + 1 + is(all.begin + 1, "="), all.end};
}

static const char *class_name(int number, int type) {
  return format(MARKER_PREFIX "reduction_%d_%d", number, type);
}

static const char *cxx_initializer(const DeclaredReduction *declared) {
  Tokens value = initial_value(declared);
  if (!value.begin)
    return format("Type &omp_priv = *::new (__gw_place{at}) Type(); %s;",
                  spell(declared->initializer));
  bool needs_parentheses = is(value.begin - 1, "=") && !is(value.begin, "{");
  return format(needs_parentheses ? "::new (__gw_place{at}) Type(%s);"
                                  : "::new (__gw_place{at}) Type %s;",
                spell(value));
}

// In C++ the names must be looked up where the reduction is declared.
void mark_reductions(Rewriter *r) {
  const Unit *unit = r->unit;
  VEC_FOR_EACH (declared, unit->reductions)
    for (int i = 0; r->is_cxx && i < declared.types.count && is_used(unit, &declared); i++)
      add_code(&r->sequels, declared.pragma,
               format("struct %s { typedef __typeof__(%s) Type;"
                      "static void __gw_start(Type *at, Type &omp_orig) { %s }"
                      "static void __gw_combine(Type &omp_out, Type &omp_in) { %s; }"
                      "static void __gw_end(Type &copy) { copy.~Type(); } };",
                      class_name(declared_index, i), spell(declared.types.items[i]),
                      cxx_initializer(&declared), spell(declared.combiner)));
}

static const char *scope_from(const DeclaredReduction *declared, const Token *place) {
  Token *brace = enclosing_brace(declared->pragma);
  Strings scopes = brace && place > skip(brace) ? enclosing_scopes(declared->pragma) : (Strings){0};
  Text text = {0};
  VEC_FOR_EACH (scope, scopes)
    text_add(&text, scope);
  return text_string(&text);
}

static const char *step_of(ReductionStep step, const char *code) {
  return format("if (" MARK_INDEX "(0) == %d) { %s; }", step, code);
}

static const char *cxx_steps(const char *holder, const char *type) {
  const char *copy = argument(type, 0), *other = argument(type, 1);
  return format(
      "%s %s %s",
      step_of(REDUCTION_STARTS,
              format("%s::__gw_start((%s *)" MARK_ARGUMENT "(0), %s)", holder, type, other)),
      step_of(REDUCTION_COMBINES, format("%s::__gw_combine(%s, %s)", holder, copy, other)),
      step_of(REDUCTION_ENDS, format("%s::__gw_end(%s)", holder, copy)));
}

static const char *c_steps(Rewriter *r, const DeclaredReduction *declared, const char *type) {
  const char *copy = argument(type, 0), *other = argument(type, 1);
  replace_name(r, declared->initializer, "omp_priv", copy);
  replace_name(r, declared->initializer, "omp_orig", other);
  replace_name(r, declared->combiner, "omp_out", copy);
  replace_name(r, declared->combiner, "omp_in", other);
  Tokens value = initial_value(declared);
  const char *start =
      value.begin ? format("%s __gw_first = %s; %s = __gw_first", type, respell(r, value), copy)
                  : format("__builtin_memset(&%s, 0, sizeof(%s)); %s", copy, type,
                           respell(r, declared->initializer));
  return format("%s %s", step_of(REDUCTION_STARTS, start),
                step_of(REDUCTION_COMBINES, respell(r, declared->combiner)));
}

static const char *has_elements_of(const Rewriter *r, const Variable *variable, const char *type) {
  const char *element = format("(%s)", spell(variable->base));
  for (int i = 0; i < variable->subscripts.count; i++)
    element = format("%s[0]", element);
  if (r->is_cxx)
    return format("__is_same(__remove_cv(__remove_all_extents(__typeof__(%s))), %s)", element,
                  type);
  return format("__builtin_types_compatible_p(__typeof__(%s), %s) || "
                "__builtin_types_compatible_p(__typeof__(%s), %s[])",
                element, type, element, type);
}

static void define_for_type(Rewriter *r, const Directive *directive, const Variable *variable,
                            int number, int type_number) {
  const DeclaredReduction *declared = &r->unit->reductions.items[number];
  const char *holder =
      format("%s%s", scope_from(declared, directive->pragma), class_name(number, type_number));
  const char *type = r->is_cxx
                         ? format("typename %s::Type", holder)
                         : format("__typeof__(%s)", spell(declared->types.items[type_number]));
  Directive *definition = openmp_definition(directive->pragma);
  definition->subject = variable;
  emit_at(r, directive->pragma, "if (%s) {", has_elements_of(r, variable, type));
  begin_definition(r, definition, type);
  emit_at(r, declared->pragma, "%s",
          r->is_cxx ? cxx_steps(holder, type) : c_steps(r, declared, type));
  end_outlined(r, directive->pragma);
  emit_at(r, directive->pragma, "} else");
}

// Clang keeps only the nearest declaration for the variable's type.
static void define_for(Rewriter *r, const Directive *directive, const Clause *clause,
                       const Variable *variable) {
  bool has_any = false;
  for (int number = r->unit->reductions.count - 1; number >= 0; number--) {
    const DeclaredReduction *declared = &r->unit->reductions.items[number];
    for (int i = 0; i < declared->types.count && may_apply(declared, directive, clause); i++) {
      define_for_type(r, directive, variable, number, i);
      has_any = true;
    }
  }
  if (has_any)
    emit_at(r, directive->pragma, "{}");
}

void define_reductions(Rewriter *r, const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (variable, clause->variables)
      define_for(r, directive, clause, variable);
}
