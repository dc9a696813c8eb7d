// Marks the declarations that directives speak of. Most get an annotation, which clang carries to
// each redeclaration and instantiation. For a name in a directive, clang is asked for its address.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/c/scan/declaration.h"
#include "frontend/directive/omp.h"

static const char *annotation(const char *text) {
  return format("__attribute__((__annotate__(\"%s\")))", text);
}

// ---- Routines

static void annotate_routine(Rewriter *r, const Directive *directive, const Token *place) {
  add_code(&r->insertions, place,
           annotation(format(MARK_ROUTINE "%d", directive_number(r, directive))));
}

static void keep_lambda(Rewriter *r, const Directive *directive, Token *name, Token *place) {
  Token *end = find_outer((Tokens){place, r->unit->source.end}, ";");
  if (!end)
    return;
  add_code(&r->insertions, place,
           format("__attribute__((__annotate__(\"" MARK_LAMBDA "%s\")))", token_text(name)));
  add_code(&r->insertions, end,
           format("; __attribute__((__used__)) static auto %s = +%s",
                  helper_name(r, directive, token_text(name)), token_text(name)));
}

// Only device code will call the function, so clang must be told to keep it.
static void keep_bound_function(Rewriter *r, const Directive *directive, const Clause *bind) {
  const char *name = bind_target(bind);
  Token *at = find_word(r->unit->source, name);
  if (!at && *bind->keyword != '"')
    directive_error(directive, "'bind' names '%s', which is not declared", name);
  for (; at; at = find_word((Tokens){at + 1, r->unit->source.end}, name)) {
    Token *lambda = lambda_attribute_place(at + 1);
    if (lambda)
      keep_lambda(r, directive, at, lambda);
    else if (opens(at + 1, "(") && is(skip(at + 1), "{") && !is_any(at - 1, ":: , :"))
      add_code(&r->insertions, at, "__attribute__((__used__))");
  }
}

static void mark_routine(Rewriter *r, const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == CLAUSE_BIND)
      keep_bound_function(r, directive, clause);
  if (!is_empty(directive->routine_name))
    return;
  Token *place = attribute_place(directive->pragma + 1);
  if (place)
    annotate_routine(r, directive, place);
  else
    directive_error(directive, "expected a function after 'routine'");
}

// ---- Names

// A lambda has no name of its own, so the one that initialises the named variable is annotated.
static void mark_named_lambda(Rewriter *r, Named named) {
  Token *lambda = visible_lambda(named.place, named.name.end - 1);
  if (lambda && named.role == NAMES_ROUTINE)
    annotate_routine(r, named.directive, lambda);
}

static void ask_for_address(Rewriter *r, Named named, int number) {
  const char *last = token_text(named.name.end - 1);
  if (named.role != NAMES_EXTERN && !find_word(r->unit->source, last))
    directive_error(named.directive, "'%s' names '%s', which is not declared",
                    named.directive->info->name, last);
  if (!is_answerable(r->unit, named.place, named.name)) {
    mark_named_lambda(r, named);
    return;
  }
  const char *name = format(MARK_NAMED "%d", number);
  const char *code =
      format("__attribute__((__used__)) %s static %s %s = &%s;", annotation(name),
             r->is_cxx ? "constexpr auto" : "const __auto_type", name, spell(named.name));
  add_code(&r->sequels, named.place, question(r, named.place, named.name, code));
}

// Clang writes annotations last, too late to give a body to an inline function that only they name.
// A template has no address, so this is a question.
static void keep_function(Rewriter *r, Token *place, Tokens function, int number) {
  const char *code =
      format("__attribute__((__used__)) static %s " MARKER_PREFIX "kept_%d_%d = &%s;",
             r->is_cxx ? "constexpr auto" : "const __auto_type", number, r->questions.count,
             spell(function));
  add_code(&r->insertions, place, question(r, place, function, code));
}

static Token *before_pragmas(const Variant *variant) {
  Token *first = variant->pragma;
  while (variant->place && first[-1].kind == TOKEN_PRAGMA && !first[-1].directive)
    first--;
  return first;
}

// A template's condition may depend on its parameters, and must be a constant.
static const char *condition_argument(Rewriter *r, const Variant *variant, int number) {
  const char *condition = condition_of(&variant->selector);
  if (!condition || is(skip_foreign_pragmas(variant->pragma), "template"))
    return format("(int)(%s)", condition ? condition : "1");
  const char *name = format(MARKER_PREFIX "omp_condition_%d", number);
  add_code(&r->insertions, before_pragmas(variant),
           format("\n# %u %s 3\n__attribute__((__used__)) static int %s(void) { return %s; }",
                  variant->pragma->line, variant->pragma->file->spelling, name, condition));
  return format("&%s", name);
}

// Of several functions that have the variant's name, the one with the base's parameters.
static const char *overload_for(const Variant *variant) {
  TokenLists parameters = split_list(inside((Token *)variant->name + 1), ",");
  Text list = {0};
  VEC_FOR_EACH (parameter, parameters) {
    Token *initial = find_outer(parameter, "=");
    text_format(&list, "%s%s", parameter_index ? ", " : "",
                spell((Tokens){parameter.begin, initial ? initial : parameter.end}));
  }
  const char *address =
      format("__gw_overload<void(%s)>::of(&%s)", text_string(&list), spell(variant->function));
  return format("__gw_kept<decltype(%s), %s>::address", address, address);
}

static const char *variant_address(const Rewriter *r, const Variant *variant) {
  bool is_plain = is_answerable(r->unit, before_pragmas(variant), variant->function);
  return is_plain || !r->is_cxx || !variant->place ? format("&%s", spell(variant->function))
                                                   : overload_for(variant);
}

static void mark_variant(Rewriter *r, const Variant *variant, int number) {
  const char *function = spell(variant->function);
  const char *note = format("__attribute__((__annotate__(\"" MARK_VARIANT "%d\", %s, %s)))", number,
                            variant_address(r, variant), condition_argument(r, variant, number));
  keep_function(r, before_pragmas(variant), variant->function, number);
  map_put(&r->replacements, variant->pragma,
          variant->place
              ? " "
              : format("__attribute__((__used__)) %s static __typeof__(%s) *const " MARK_VARIANT
                       "%d = %s;",
                       note, function, number, spell(variant->base)));
  if (variant->place)
    add_code(&r->insertions, variant->place, note);
}

void emit_block_edge(Rewriter *r, const Directive *directive) {
  if (directive->block == BLOCK_BEGINS)
    emit_at(r, directive->pragma,
            "#pragma clang attribute __gw.push(%s, apply_to = any(function, variable(is_global)))",
            annotation(MARK_FOR_DEVICE));
  else if (directive->block == BLOCK_ENDS)
    emit_at(r, directive->pragma, "#pragma clang attribute __gw.pop");
}

// Clang takes no such pragma in a class.
static void mark_members(Rewriter *r, Tokens block) {
  for (Token *at = block.begin; at < block.end; at = skip(at)) {
    bool begins_member = at == block.begin || is_any(at - 1, "; }") ||
                         (is(at - 1, ":") && is_any(at - 2, "public protected private"));
    Token *place =
        is(at, "static") ? at + 1
        : begins_member &&
                !is_any(at, "; , { public protected private using typedef static_assert friend")
            ? attribute_place(at)
            : NULL;
    if (place && place < block.end)
      add_code(&r->insertions, place, annotation(MARK_FOR_DEVICE));
  }
}

// ---- Parameters that are declared as arrays. Their type is a pointer, so the declaration is
// repeated as a typedef.

static bool is_qualifier(const Token *at) {
  return is_any(at, "static const volatile restrict __restrict __restrict__");
}

// Without brackets, only a typedef's name can make it one.
static bool may_be_array(Parameter parameter) {
  Token *next = parameter.name + 1;
  if (opens(next, "[")) {
    for (next++; is_qualifier(next); next++)
      ;
    return !is(next, "]");
  }
  bool has_type_name = false;
  for (Token *at = parameter.declaration.begin; at < parameter.name; at++) {
    if ((at->kind != TOKEN_WORD && !is(at, "::")) || is_any(at, "auto struct union enum class"))
      return false;
    has_type_name |=
        !is_qualifier(at) &&
        !is_any(at, "register signed unsigned char short int long float double bool _Bool");
  }
  return has_type_name;
}

static const char *as_typedef(Parameter parameter, const char *name) {
  Text text = {0};
  bool is_after_bracket = false;
  for (Token *at = parameter.declaration.begin; at < parameter.declaration.end && !is(at, "=");
       at++) {
    is_after_bracket = at == parameter.name + 2 || (is_after_bracket && is_qualifier(at - 1));
    if (!is(at, "register") && !(is_after_bracket && is_qualifier(at)))
      text_format(&text, " %s", at == parameter.name ? name : token_text(at));
  }
  return format("typedef%s;", text_string(&text));
}

static void mark_parameter(Rewriter *r, Parameter parameter) {
  const char *name = token_text(parameter.name);
  const char *is_array =
      r->is_cxx ? "__is_array(__gw_array)"
                : format("!__builtin_types_compatible_p(__gw_array, __typeof__(%s))", name);
  // What is no array has no element to probe.
  const char *element = opens(parameter.name + 1, "[") ? format("%s[0]", name) : "char";
  const char *code = format("{ %s if (%s) " MARK_PARAMETER "(%s, sizeof(__gw_array), %s); }",
                            as_typedef(parameter, "__gw_array"), is_array, address_of(r, name),
                            type_probe(element));
  add_code(&r->sequels, parameter.body, question(r, parameter.name, (Tokens){0}, code));
}

static bool needs_extent(const Clause *clause, const Variable *variable) {
  bool takes_array = clause->kind == CLAUSE_OMP_MAP || clause->kind == CLAUSE_PRIVATE ||
                     clause->kind == CLAUSE_REDUCTION ||
                     (clause_info(clause)->entry != OP_UNKNOWN && clause->kind != CLAUSE_CACHE);
  return takes_array && variable->base.end == variable->base.begin + 1 &&
         (variable->subscripts.count ? is_empty(variable->subscripts.items[0].length)
                                     : !has_trait(clause, MEANS_POINTEE));
}

static void mark_parameters(Rewriter *r, const Directive *directive, Map *marked) {
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (variable, clause->variables) {
      Parameter parameter = needs_extent(clause, variable)
                                ? find_parameter(directive->pragma, variable->base.begin)
                                : (Parameter){0};
      if (parameter.body && may_be_array(parameter) && set_add(marked, parameter.name))
        mark_parameter(r, parameter);
    }
}

// ---- Keywords

// Markers take the addresses of variables, which C forbids for these. One that names its register
// must stay.
static void drop_register_keywords(Rewriter *r) {
  for (Token *at = r->unit->source.begin; at < r->unit->source.end; at++) {
    if (at->kind != TOKEN_WORD || !is(at, "register"))
      continue;
    Token *end = at;
    while (end->kind != TOKEN_END && end->partner >= 0 && !is_any(end, "; asm __asm __asm__"))
      end = skip(end);
    if (end->kind != TOKEN_WORD)
      map_put(&r->replacements, at, "__attribute__(())");
  }
}

// A lambda has a name of its own, so the function's is fetched before the lambda begins.
static void keep_function_name(Rewriter *r, const Directive *directive, Tokens body) {
  Map fetched = {0};
  for (Token *at = body.begin; at < body.end; at++) {
    if (inner_function_scope(at)) {
      at = skip(inner_function_scope(at)) - 1;
    } else if (is(at, "__builtin_FUNCTION") && is(at + 1, "(") && is(at + 2, ")")) {
      const char *name = helper_name(r, directive, token_text(at));
      map_put(&r->replacements, at, name);
      map_put(&r->replacements, at + 1, " ");
      map_put(&r->replacements, at + 2, " ");
      if (set_add(&fetched, token_text(at)))
        emit_at(r, directive->pragma, "static constexpr auto %s = __builtin_FUNCTION();", name);
    } else if (is_any(at, "__func__ __FUNCTION__ __PRETTY_FUNCTION__")) {
      const char *name = helper_name(r, directive, token_text(at));
      map_put(&r->replacements, at, name);
      if (set_add(&fetched, token_text(at)))
        emit_at(r, directive->pragma, "static constexpr auto &%s = %s;", name, token_text(at));
    }
  }
}

void mark_outermost_body(Rewriter *r, const Directive *directive) {
  Tokens body = scan_statement(directive->pragma + 1).tokens;
  if (r->is_cxx)
    keep_function_name(r, directive, body);
  bool is_compute =
      directive->leaves ? directive->leaves & LEAF_TARGET : directive->info->form != FORM_LOOP;
  for (Token *at = body.begin; is_compute && at < body.end; at++)
    if (is(at, "static") && !is(at - 1, "["))
      map_put(&r->replacements, at, format("static %s", annotation(MARK_STATIC)));
}

void mark_declarations(Rewriter *r) {
  const Unit *unit = r->unit;
  Map parameters = {0};
  if (!r->is_cxx)
    drop_register_keywords(r);
  VEC_FOR_EACH (named, unit->names)
    ask_for_address(r, named, named_index);
  VEC_FOR_EACH (block, unit->member_blocks)
    mark_members(r, block);
  VEC_FOR_EACH (variant, unit->variants)
    mark_variant(r, &variant, variant_index);
  mark_reductions(r);
  VEC_FOR_EACH (directive, unit->directives) {
    if (directive->info->form == FORM_ROUTINE)
      mark_routine(r, directive);
    mark_parameters(r, directive, &parameters);
  }
}
