// Picks our directives among a file's OpenMP pragmas: the target constructs, all that they hold,
// and those in functions for the device. `declare target` becomes OpenACC's `declare` and
// `routine`.
#include "frontend/c/scan/omp_find.h"

#include "frontend/directive/expression.h"

typedef struct {
  Tokens source;
  Directives *directives;
  OpenMPFile *file;
  VEC(Token *) blocks; // the `declare target` pragmas that are still open
  Declarations device; // the functions that may run on a device
  Map called;          // the names that target regions call
  Map exported;        // the names of functions that `declare target` covers
  Token *target_end;   // of the last target region
} Finder;

static Tokens openmp_words(const Token *token) {
  Tokens line =
      token->kind == TOKEN_PRAGMA && !token->directive ? pragma_tokens(token) : (Tokens){0};
  return line.begin && is(line.begin, "omp") ? line : (Tokens){0};
}

static void adopt(Finder *f, Token *pragma, Directive *directive) {
  pragma->directive = directive;
  if (!directive)
    return;
  vec_push(f->directives, directive);
  f->file->offloads |= directive->leaves != LEAF_NOTHING;
}

// ---- declare target

static const char *acc_clause(const char *name, Strings variables) {
  Text text = {0};
  VEC_FOR_EACH (variable, variables)
    text_format(&text, "%s%s", variable_index ? ", " : "", variable);
  return variables.count ? format(" %s(%s)", name, text_string(&text)) : "";
}

// Other files may call it in their target regions.
static void export_function(Finder *f, Token *name) {
  if (name->kind != TOKEN_WORD || name->file->is_system || !set_add(&f->exported, token_text(name)))
    return;
  Directive *routine =
      parse_directive(name, lex_line(format("acc routine(%s) seq", token_text(name)), name));
  if (routine)
    vec_push(f->directives, routine);
  f->file->offloads = true;
}

static void declare(Finder *f, Token *pragma, Declarations *named, Strings links) {
  VEC_FOR_EACH (body, named->bodies)
    vec_push(&f->device.bodies, body);
  VEC_FOR_EACH (name, named->functions)
    export_function(f, name);
  if (!named->variables.count && !links.count) {
    adopt(f, pragma, empty_openmp(pragma));
    return;
  }
  const char *line =
      format("acc declare%s%s", acc_clause("copyin", named->variables), acc_clause("link", links));
  adopt(f, pragma, parse_directive(pragma, lex_line(line, pragma)));
}

static void add_list(Finder *f, Tokens list, Declarations *named, Strings *variables) {
  TokenLists items = split_list(list, ",");
  VEC_FOR_EACH (item, items)
    if (is_empty(item) || !find_definitions(f->source, item.end - 1, named))
      vec_push(variables, spell(item));
}

// `at` follows `declare target`.
static void begin_or_list(Finder *f, Token *pragma, Token *at) {
  Declarations named = {0};
  Strings links = {0};
  bool has_list = false;
  for (; at->kind != TOKEN_END; at = skip(at)) {
    if (!opens(at, "(") || is_any(at - 1, "device_type indirect"))
      continue;
    if (!is_any(at - 1, "target to enter link"))
      diag_error(token_loc(pragma), "clause '%s' is not supported on 'declare target'",
                 token_text(at - 1));
    add_list(f, inside(at), &named, is(at - 1, "link") ? &links : &named.variables);
    has_list = true;
  }
  if (!has_list)
    vec_push(&f->blocks, pragma);
  declare(f, pragma, &named, links);
}

static void end_block(Finder *f, Token *pragma) {
  Declarations named = {0};
  if (!f->blocks.count) {
    diag_error(token_loc(pragma), "'end declare target' has no 'declare target' before it");
    return;
  }
  Token *begin = vec_pop(&f->blocks);
  if (!f->blocks.count)
    scan_declarations(f->source, (Tokens){begin + 1, pragma}, &named);
  declare(f, pragma, &named, (Strings){0});
}

// ---- The rest

static void note_requirements(Finder *f, Token *at) {
  for (; at->kind != TOKEN_END; at = skip(at))
    if (enum_named(&omp_requirements, token_text(at)) != ENUM_INVALID)
      f->file->requirements |= (int)enum_named(&omp_requirements, token_text(at));
}

// Clang makes plain instructions of the atomics that we do not know.
static bool is_left_to_clang(Tokens line) {
  return is(line.begin + 1, "atomic") && find_outer(line, "compare");
}

// Clang would take these to speak of the host, and the device's code would silently lack them.
static bool is_beyond_us(const Token *pragma, Tokens line) {
  bool names_device = false;
  for (const Token *at = line.begin; at < line.end; at++)
    names_device |= is_any(at, "target target_device host nohost cpu gpu arch isa teams");
  Token *name = line.begin + 1 + is(line.begin + 1, "begin");
  return !pragma->file->is_system &&
         (match_name(name, "declare mapper") ||
          (names_device && (match_name(name, "declare variant") || is(name, "metadirective"))));
}

static void visit(Finder *f, Token *pragma, Tokens line) {
  Token *name = line.begin + 1 + is(line.begin + 1, "begin"),
        *rest = match_name(name, "declare target");
  if (rest) {
    begin_or_list(f, pragma, rest);
  } else if (match_name(name, "end declare target")) {
    end_block(f, pragma);
  } else if (is_beyond_us(pragma, line)) {
    diag_error(token_loc(pragma), "'#pragma omp %s' is not supported with offloading",
               spell((Tokens){name, name + 1 + is(name, "declare")}));
  } else if (is(name, "requires")) {
    note_requirements(f, name + 1);
  } else if (is(name, "target") || (pragma < f->target_end && !is_left_to_clang(line))) {
    adopt(f, pragma, parse_openmp(pragma, line));
    if (pragma->directive && pragma->directive->leaves & LEAF_TARGET && pragma >= f->target_end)
      f->target_end = scan_statement(pragma + 1).tokens.end;
  }
}

// The `{` of the outermost block around the token that is a function's body, or NULL.
static Token *function_around(Token *token, Token **name) {
  Token *body = NULL;
  for (Token *brace = enclosing_brace(token); brace; brace = enclosing_brace(brace)) {
    Token *close = brace - 1;
    while (is_any(close, "const noexcept override final"))
      close--;
    if (is(close, ")") && close->partner) {
      body = brace;
      *name = close + close->partner - 1;
    }
  }
  return body;
}

// A function that a target region calls by name is for the device too.
static bool is_for_device(const Finder *f, Token *pragma, Tokens *function) {
  Token *name = NULL, *brace = function_around(pragma, &name);
  *function = brace ? inside(brace) : (Tokens){pragma, pragma + 1};
  VEC_FOR_EACH (body, f->device.bodies)
    if (brace && pragma >= body.begin && pragma < body.end)
      return true;
  return brace && set_has(&f->called, token_text(name));
}

static bool has_host_constructs(Tokens function) {
  for (Token *at = function.begin; at < function.end; at++) {
    Tokens line = openmp_words(at);
    if ((at->directive && at->directive->leaves & HOST_LEAVES) ||
        (line.begin &&
         !is_any(line.begin + 1, "parallel for distribute loop simd sections section single master "
                                 "masked critical barrier flush atomic")))
      return true;
  }
  return false;
}

// Clang's atomics and simd loops are plain code, which a device can run as it is.
static void adopt_orphans(Finder *f) {
  for (Token *at = f->source.begin; at < f->source.end; at++) {
    Tokens function;
    if (!openmp_words(at).begin)
      continue;
    bool is_ours = is_for_device(f, at, &function) && !has_host_constructs(function);
    for (Token *next = at; is_ours && next < function.end; next++)
      if (openmp_words(next).begin && !is_any(openmp_words(next).begin + 1, "atomic simd"))
        adopt(f, next, parse_openmp(next, openmp_words(next)));
    // A brace that is never closed gives the function no extent.
    if (function.end > at)
      at = function.end - 1;
  }
}

bool find_openmp(Tokens source, Directives *directives, OpenMPFile *file) {
  int errors = diag_error_count();
  Finder f = {.source = source, .directives = directives, .file = file, .target_end = source.begin};
  for (Token *at = source.begin; at < source.end; at++) {
    Tokens line = openmp_words(at);
    if (line.begin)
      visit(&f, at, line);
    else if ((at < f.target_end || f.blocks.count) && at->kind == TOKEN_WORD && is(at + 1, "("))
      set_add(&f.called, token_text(at));
  }
  VEC_FOR_EACH (pragma, f.blocks)
    diag_error(token_loc(pragma), "'declare target' has no 'end declare target' after it");
  if (file->offloads && diag_error_count() == errors)
    adopt_orphans(&f);
  return diag_error_count() == errors;
}
