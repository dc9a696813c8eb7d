// Copies the source, replacing each directive. Line markers keep every token of the user's at its
// own line and column. Clang outlines the bodies: C++ as lambdas, C as captured statements.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

#include <assert.h>

static const char *const marker_declarations =
    "void " MARK_DIRECTIVE "(int, int, ...) __attribute__((__nothrow__));"
    "void " MARK_LEAVE "(void *) __attribute__((__nothrow__));"
    "void " MARK_BODY "(int, int) __attribute__((__nothrow__));"
    "void " MARK_HOST_CONSTRUCT "(int) __attribute__((__nothrow__));"
    "void " MARK_PARAMETER "(const volatile void *, long, ...) __attribute__((__nothrow__));"
    "void " MARK_UPDATED "(void) __attribute__((__nothrow__));"
    "long " MARK_INDEX "(int) __attribute__((__nothrow__));"
    "void " MARK_WATCH "(int, int, long) __attribute__((__nothrow__));"
    "void *" MARK_ANY "(void) __attribute__((__nothrow__));"
    "void *" MARK_ARGUMENT "(int) __attribute__((__nothrow__));"
    "void " MARK_DISPATCH "(int, const char *) __attribute__((__nothrow__));"
    "void " MARK_DISPATCHED "(void) __attribute__((__nothrow__));"
    "int " MARK_ADJUSTS "(int) __attribute__((__nothrow__));";

// What expanded directives call; see gangway/abi.
static const char *const runtime_declarations =
    "__attribute__((__nothrow__)) int __gw_omp_offloads(int), __gw_omp_is_initial_device(void),"
    "  __gw_omp_get_default_device(void);"
    "__attribute__((__nothrow__)) void __gw_omp_set_default_device(int),"
    "  *__gw_omp_device_address(const volatile void *), *__gw_omp_interop_init(int, int, int),"
    "  __gw_omp_interop_use(void *), __gw_omp_interop_destroy(void *),"
    "  __gw_omp_end_allocator(unsigned long), __gw_begin_gathering(void), __gw_end_gathering(void);"
    "__attribute__((__nothrow__)) unsigned long"
    "  __gw_omp_begin_allocator(int, unsigned long, int, const void *);";

void emit_at(Rewriter *r, const Token *place, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  text_format(&r->out, "\n# %u %s 3\n%s", place->line, place->file->spelling,
              vformat(pattern, args));
  va_end(args);
}

void add_code(Map *places, const Token *place, const char *code) {
  const char *earlier = map_get(places, place);
  map_put(places, place, format("%s %s", earlier ? earlier : "", code));
}

const char *question(Rewriter *r, const Token *place, Tokens name, const char *code) {
  if (!is_answerable(r->unit, place, name))
    return "";
  vec_push(&r->questions, question_key(place, name));
  return format("\n# %d \"" QUESTION_FILE "\" 3\n%s", r->questions.count, code);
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

Directive *add_directive(Rewriter *r, Directive *directive) {
  give_number(r, directive, r->unit->directives.count);
  vec_push(&r->unit->directives, directive);
  return directive;
}

Directive *parse_again(Rewriter *r, const Directive *directive) {
  Directive *twin =
      (directive->leaves ? parse_openmp : parse_directive)(directive->pragma, directive->tokens);
  assert(twin);
  apply_findings(r->unit, add_directive(r, twin));
  return twin;
}

const char *helper_name(const Rewriter *r, const Directive *directive, const char *role) {
  return format(MARKER_PREFIX "%s_%d", role, directive_number(r, directive));
}

const char *respell(const Rewriter *r, Tokens tokens) {
  Text text = {0};
  for (const Token *at = tokens.begin; at < tokens.end; at++) {
    const char *replacement = r->bodies ? map_get(&r->replacements, at) : NULL;
    text_format(&text, " %s", replacement ? replacement : token_text(at));
  }
  return text_string(&text);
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

void begin_outlined(Rewriter *r, const Directive *directive, Part part) {
  if (!r->bodies++ && directive->leaves != LEAF_DEFINITION)
    mark_outermost_body(r, directive);
  if (r->is_cxx) {
    emit_at(r, directive->pragma, "[&]() __attribute__((__noinline__)) noexcept");
  } else {
    emit_at(r, directive->pragma, "#pragma clang __debug captured");
  }
  emit_at(r, directive->pragma, "{ " MARK_BODY "(%d, %d);", directive_number(r, directive), part);
  if (r->is_cxx && !directive->leaves)
    construct_privates(r, directive, part);
}

void end_outlined(Rewriter *r, const Token *place) {
  r->bodies--;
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

static void emit_noted(Rewriter *r, const Map *places, const Token *place) {
  if (map_get(places, place))
    emit_at(r, place, "%s", (const char *)map_get(places, place));
}

// A directive that stands alone is in a block already, and `allocate` must stay in that one.
static Token *rewrite_host_construct(Rewriter *r, const Tokens *construct) {
  bool has_statement = construct->end > construct->begin + 1;
  emit_at(r, construct->begin, "%s " MARK_HOST_CONSTRUCT "(%d);", has_statement ? "{" : "",
          (int)(construct - r->unit->host_constructs.items));
  copy(r, *construct);
  emit_at(r, construct->end - 1, "%s", has_statement ? "}" : "");
  return construct->end;
}

static bool is_changed(const Rewriter *r, const Token *token) {
  return token->directive || map_get(&r->insertions, token) || map_get(&r->replacements, token) ||
         map_get(&r->sequels, token) || map_get(&r->host_constructs, token);
}

// Rewriting changes a directive, and code may be written once for each count of a `collapse`.
static Directive *unused_directive(Rewriter *r, Directive *directive) {
  bool has_marker = directive->leaves != LEAF_NOTHING && directive->info->form != FORM_ROUTINE;
  return has_marker && !set_add(&r->rewritten, directive) ? parse_again(r, directive) : directive;
}

// Returns the token after those that it has written.
static Token *rewrite_token(Rewriter *r, Token *at) {
  Token *end = at + 1;
  emit_noted(r, &r->insertions, at);
  if (at->directive)
    end = rewrite_directive(r, unused_directive(r, at->directive));
  else if (map_get(&r->host_constructs, at))
    end = rewrite_host_construct(r, map_get(&r->host_constructs, at));
  else if (map_get(&r->replacements, at))
    emit_noted(r, &r->replacements, at);
  else
    copy(r, (Tokens){at, end});
  emit_noted(r, &r->sequels, at);
  return end;
}

void rewrite_range(Rewriter *r, Tokens tokens) {
  r->depth++;
  Token *copied = tokens.begin;
  for (Token *at = tokens.begin; at < tokens.end;) {
    if (!is_changed(r, at)) {
      at++;
      continue;
    }
    copy(r, (Tokens){copied, at->directive && at > copied && is_loop_hint(at - 1) ? at - 1 : at});
    copied = at = rewrite_token(r, at);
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

Rewritten rewrite_source(Unit *unit) {
  int errors = diag_error_count();
  Tokens source = unit->source;
  Rewriter r = {.unit = unit, .is_cxx = unit->is_cxx};
  find_global_directives(source);
  VEC_FOR_EACH (directive, unit->directives)
    give_number(&r, directive, directive_index);
  VEC_FOR_EACH (construct, unit->host_constructs)
    map_put(&r.host_constructs, construct.begin, &unit->host_constructs.items[construct_index]);
  mark_declarations(&r);
  // The first line marker names the translation unit.
  text_format(&r.out, "# 1 %s", source.end->file->spelling);
  if (r.is_cxx)
    emit_at(&r, source.end, "extern \"C\" { %s %s } %s %s", marker_declarations,
            runtime_declarations, cxx_loop_helpers, cxx_object_helpers);
  else
    emit_at(&r, source.end, "%s %s", marker_declarations, runtime_declarations);
  rewrite_range(&r, source);
  text_add_char(&r.out, '\n');
  return (Rewritten){diag_error_count() == errors ? text_string(&r.out) : NULL, r.questions};
}
