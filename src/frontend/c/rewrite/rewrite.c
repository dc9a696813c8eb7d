// Copies the source, replacing each directive. Line markers keep every token of the user's at its
// own line and column. Clang outlines the bodies: C++ as lambdas, C as captured statements.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

#include <assert.h>

static const char *const marker_declarations =
    "void " MARK_DIRECTIVE "(int, int, ...) __attribute__((__nothrow__));"
    "void " MARK_LEAVE "(void *) __attribute__((__nothrow__));"
    "void " MARK_BODY "(void) __attribute__((__nothrow__));"
    "void " MARK_UPDATED "(void) __attribute__((__nothrow__));"
    "long " MARK_INDEX "(int) __attribute__((__nothrow__));"
    "void " MARK_WATCH "(int, int, long) __attribute__((__nothrow__));"
    "void *" MARK_ANY "(void) __attribute__((__nothrow__));";

// Runs the constructor and destructor of a private object that has any.
static const char *const cxx_private_objects =
    "struct __gw_place { void *at; };" HELPER
    "inline void *operator new(decltype(sizeof 0), __gw_place p) { return p.at; }"
    "template <class T, bool> struct __gw_life {};"
    "template <class T> struct __gw_life<T, true> {"
    "  struct Box { T object; } *box;"
    "  typedef __gw_life Guard;"
    "  " HELPER "__gw_life(void *at) : box(::new (__gw_place{at}) Box) {}"
    "  " HELPER "~__gw_life() { box->~Box(); } };"
    "template <class T> " HELPER
    "typename __gw_life<T, __is_constructible(T) && !__is_trivially_constructible(T)>::Guard"
    " __gw_construct(T *at) { return {(void *)at}; }" HELPER
    "inline int __gw_construct(const volatile void *) { return 0; }";

void emit_at(Rewriter *r, const Token *place, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  text_format(&r->out, "\n# %u %s 3\n%s", place->line, place->file->spelling,
              vformat(pattern, args));
  va_end(args);
}

static void copy(Rewriter *r, Tokens tokens) {
  if (is_empty(tokens))
    return;
  const Token *first = tokens.begin, *last = tokens.end - 1;
  text_format(&r->out, "\n# %u %s%s\n%*s", first->line, first->file->spelling,
              first->file->is_system ? " 3" : "", (int)first->column - 1, "");
  text_append(&r->out, first->text, (size_t)(last->text + last->length - first->text));
}

int directive_number(const Rewriter *r, const Directive *directive) {
  return *(const int *)map_get(&r->numbers, directive);
}

static void give_number(Rewriter *r, const Directive *directive, int number) {
  map_put(&r->numbers, directive, arena_copy(&number, sizeof number));
}

Directive *parse_again(Rewriter *r, const Directive *directive) {
  Directive *twin =
      (directive->leaves ? parse_openmp : parse_directive)(directive->pragma, directive->tokens);
  assert(twin);
  give_number(r, twin, r->directives->count);
  vec_push(r->directives, twin);
  return twin;
}

const char *helper_name(const Rewriter *r, const Directive *directive, const char *role) {
  return format(MARKER_PREFIX "%s_%d", role, directive_number(r, directive));
}

const char *address_of(const Rewriter *r, const char *object) {
  return format(r->is_cxx ? "__builtin_addressof(%s)" : "&(%s)", object);
}

const char *auto_keyword(const Rewriter *r) {
  return r->is_cxx ? "auto" : "__auto_type";
}

const char *type_probe(const char *object) {
  return format("(__typeof__(%s) *)" MARK_ANY "() + 1", object);
}

static void construct_privates(Rewriter *r, const Directive *directive, Part part) {
  int count = 0;
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->kind != CLAUSE_PRIVATE || clause->is_on_loop != (part == PART_LOOP))
      continue;
    VEC_FOR_EACH (variable, clause->variables)
      if (!variable->subscripts.count)
        emit_at(r, directive->pragma, "auto &&%s = __gw_construct(%s);",
                helper_name(r, directive, format("life%d", count++)),
                address_of(r, spell(variable->tokens)));
  }
}

void begin_outlined(Rewriter *r, const Directive *directive, Part part) {
  if (r->is_cxx) {
    emit_at(r, directive->pragma, "[&]() __attribute__((__noinline__)) noexcept");
  } else {
    emit_at(r, directive->pragma, "#pragma clang __debug captured");
  }
  emit_at(r, directive->pragma, "{ " MARK_BODY "();");
  if (r->is_cxx)
    construct_privates(r, directive, part);
}

void end_outlined(Rewriter *r, const Token *place) {
  emit_at(r, place, r->is_cxx ? "}();" : "}");
}

Tokens governed_statement(const Directive *directive) {
  Statement body = scan_statement(directive->pragma + 1);
  if (is_empty(body.tokens))
    directive_error(directive, "expected a statement after '%s'", directive->info->name);
  else
    check_problem(jump_problem(directive, &body, false));
  return body.tokens;
}

static Token *rewrite_compute(Rewriter *r, Directive *directive) {
  Token *end;
  if (directive->info->form == FORM_COMPUTE)
    mend_private_indices(directive);
  emit_at(r, directive->pragma, "{");
  alias_elements(r, directive, PART_CONSTRUCT);
  emit_marker(r, &(Marker){.directive = directive});
  begin_outlined(r, directive, PART_CONSTRUCT);
  r->compute = directive;
  if (directive->info->form == FORM_COMPUTE_LOOP) {
    end = rewrite_loop(r, directive);
  } else {
    Tokens body = governed_statement(directive);
    rewrite_range(r, body);
    end = body.end;
  }
  r->compute = NULL;
  end_outlined(r, end - 1);
  emit_at(r, end - 1, "}");
  return end;
}

// The guard's cleanup marks every way out of the current block, exceptions included.
static void emit_guarded_marker(Rewriter *r, Directive *directive) {
  const char *guard = helper_name(r, directive, "guard");
  emit_at(r, directive->pragma, "char %s __attribute__((__cleanup__(" MARK_LEAVE ")));", guard);
  Marker marker = {.directive = directive};
  marker_add(&marker, "&%s", guard);
  emit_marker(r, &marker);
}

static Token *rewrite_host_region(Rewriter *r, Directive *directive) {
  Tokens body = governed_statement(directive);
  emit_at(r, directive->pragma, "{");
  if (directive->clauses.count)
    emit_guarded_marker(r, directive);
  rewrite_range(r, body);
  emit_at(r, body.end - 1, "}");
  return body.end;
}

// When the condition is false, the other expressions are not evaluated: they may follow a pointer
// that it tests.
static void rewrite_executable(Rewriter *r, Directive *directive) {
  Clause *condition = find_clause(directive, CLAUSE_IF);
  emit_at(r, directive->pragma, "{");
  if (condition) {
    Argument *test = condition->arguments.items[0];
    emit_at(r, directive->pragma, "if (%s)", spell(test->value));
    test->value = lex_line("1", directive->pragma);
  }
  emit_marker(r, &(Marker){.directive = directive});
  emit_at(r, directive->pragma, "}");
}

// `cache` may stand between a loop's header and its single statement.
static Token *rewrite_hint(Rewriter *r, Directive *directive) {
  Token *next = directive->pragma + 1;
  Tokens rest = is_any(next - 2, "{ } ;") ? (Tokens){next, next} : scan_statement(next).tokens;
  emit_at(r, directive->pragma, "{");
  emit_marker(r, &(Marker){.directive = directive});
  rewrite_range(r, rest);
  emit_at(r, rest.end - 1, "}");
  return rest.end;
}

static void rewrite_declare(Rewriter *r, Directive *directive) {
  if (!directive->is_global) {
    emit_guarded_marker(r, directive);
    return;
  }
  emit_at(r, directive->pragma, "%s void %s(void) {", r->is_cxx ? "extern \"C\"" : "",
          helper_name(r, directive, "declare"));
  emit_marker(r, &(Marker){.directive = directive});
  emit_at(r, directive->pragma, "}");
}

static bool check_placement(Rewriter *r, Directive *directive) {
  const DirectiveInfo *info = directive->info;
  if (r->depth > MAX_STATEMENT_DEPTH)
    return directive_error(directive, "constructs may nest at most %d deep", MAX_STATEMENT_DEPTH);
  if (directive->is_global && info->form != FORM_DECLARE && info->form != FORM_ROUTINE)
    return directive_error(directive, "'%s' must be inside a function", info->name);
  bool suits_device = info->form == FORM_LOOP || info->form == FORM_HINT ||
                      info->form == FORM_ATOMIC || info->form == FORM_ROUTINE;
  if (r->compute && !suits_device)
    return directive_error(directive, "'%s' is not allowed inside the '%s' construct of line %u",
                           info->name, r->compute->info->name, r->compute->loc.line);
  VEC_FOR_EACH (clause, directive->clauses)
    if (directive->is_global && suits_only_functions(clause))
      return directive_error(directive, "'declare %s' must be inside a function",
                             token_text(clause->name));
  return true;
}

Token *rewrite_directive(Rewriter *r, Directive *directive) {
  if (!directive->is_global && unknown_collapse(directive))
    return rewrite_each_depth(r, directive);
  if (is_rewritten_as_openmp(directive))
    return rewrite_openmp(r, directive);
  if (!check_placement(r, directive))
    return directive->pragma + 1;
  switch (directive->info->form) {
  case FORM_COMPUTE:
  case FORM_COMPUTE_LOOP:
    return rewrite_compute(r, directive);
  case FORM_LOOP:
    return rewrite_loop(r, directive);
  case FORM_HOST_REGION:
    return rewrite_host_region(r, directive);
  case FORM_ATOMIC:
    return rewrite_atomic(r, directive);
  case FORM_HINT:
    return rewrite_hint(r, directive);
  case FORM_EXECUTABLE:
    rewrite_executable(r, directive);
    break;
  case FORM_DECLARE:
    rewrite_declare(r, directive);
    break;
  case FORM_ROUTINE:
    break;
  }
  return directive->pragma + 1;
}

// Clang would miss the `for` that such a hint applies to.
static bool is_loop_hint(const Token *token) {
  if (token->kind != TOKEN_PRAGMA || token->directive)
    return false;
  const Token *word = pragma_tokens(token).begin;
  word += is_any(word, "GCC clang");
  return is_any(word, "unroll nounroll loop");
}

void rewrite_range(Rewriter *r, Tokens tokens) {
  r->depth++;
  Token *copied = tokens.begin;
  for (Token *at = tokens.begin; at < tokens.end;) {
    const char *insertion = map_get(&r->insertions, at);
    if (insertion) {
      copy(r, (Tokens){copied, at});
      emit_at(r, at, "%s", insertion);
      copied = at;
    }
    const ElementAlias *alias = element_alias_at(r, at, tokens.end);
    if (alias) {
      copy(r, (Tokens){copied, at});
      emit_at(r, at, "(*%s)", alias->pointer);
      copied = at += alias->element.end - alias->element.begin;
    } else if (map_get(&r->replacements, at)) {
      copy(r, (Tokens){copied, at});
      emit_at(r, at, "%s", (const char *)map_get(&r->replacements, at));
      copied = ++at;
    } else if (at->directive) {
      int aliases = r->aliases.count;
      copy(r, (Tokens){copied, at > copied && is_loop_hint(at - 1) ? at - 1 : at});
      copied = at = rewrite_directive(r, at->directive);
      r->aliases.count = aliases;
    } else {
      at++;
    }
  }
  copy(r, (Tokens){copied, tokens.end});
  r->depth--;
}

static void find_global_directives(Tokens source) {
  for (Token *at = source.begin; at < source.end;) {
    if (at->directive)
      at->directive->is_global = true;
    at = is(at, "{") && opens_namespace(at) ? at + 1 : skip(at);
  }
}

// Markers take the addresses of variables, which C forbids for these. One that names its register
// must stay.
static void drop_register_keywords(Rewriter *r) {
  for (Token *at = r->source.begin; at < r->source.end; at++) {
    if (at->kind != TOKEN_WORD || !is(at, "register"))
      continue;
    Token *end = at;
    while (end->kind != TOKEN_END && end->partner >= 0 && !is_any(end, "; asm __asm __asm__"))
      end = skip(end);
    if (end->kind != TOKEN_WORD)
      map_put(&r->replacements, at, "__attribute__(())");
  }
}

// The names that some clause puts on the device whole, with no section.
static Map names_mapped_whole(Directives directives, bool only_by_enter_data) {
  Map names = {0};
  VEC_FOR_EACH (directive, directives) {
    if (only_by_enter_data && directive->info->kind != DIRECTIVE_ENTER_DATA)
      continue;
    VEC_FOR_EACH (clause, directive->clauses)
      VEC_FOR_EACH (variable, clause->variables)
        if (clause_info(clause)->entry == OP_ACC_COPYIN ||
            clause_info(clause)->entry == OP_ACC_CREATE)
          set_add(&names, intern(spell(variable->tokens)));
  }
  return names;
}

// A pointer itself is seldom on the device. Unless the file puts it there, `delete(p)` undoes
// `create(p[0:n])`, as real code expects, and a local pointer needs no attaching.
static void resolve_bare_pointers(Directives directives) {
  Map entered = names_mapped_whole(directives, true),
      mapped = names_mapped_whole(directives, false);
  VEC_FOR_EACH (directive, directives) {
    VEC_FOR_EACH (clause, directive->clauses) {
      VEC_FOR_EACH (variable, clause->variables) {
        const char *base = intern(spell(variable->base));
        variable->is_mapped_whole = set_has(&mapped, base);
        variable->means_pointee |= clause->kind == CLAUSE_DELETE && !set_has(&entered, base);
      }
    }
  }
}

const char *rewrite_source(Tokens source, Directives *directives, const Findings *findings,
                           bool is_cxx) {
  int errors = diag_error_count();
  Rewriter r = {.is_cxx = is_cxx, .source = source, .directives = directives, .findings = findings};
  find_global_directives(source);
  if (!is_cxx)
    drop_register_keywords(&r);
  resolve_bare_pointers(*directives);
  VEC_FOR_EACH (directive, *directives) {
    give_number(&r, directive, directive_index);
    if (directive->info->form == FORM_ROUTINE)
      place_routine(&r, directive);
  }
  // The first line marker names the translation unit.
  text_format(&r.out, "# 1 %s", source.end->file->spelling);
  if (is_cxx)
    emit_at(&r, source.end, "extern \"C\" { %s } %s %s", marker_declarations, cxx_loop_helpers,
            cxx_private_objects);
  else
    emit_at(&r, source.end, "%s", marker_declarations);
  rewrite_range(&r, source);
  text_add_char(&r.out, '\n');
  return diag_error_count() == errors ? text_string(&r.out) : NULL;
}
