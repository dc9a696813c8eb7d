// See context.h.
#include "frontend/c/scan/context.h"

#include "frontend/c/scan/declaration.h"
#include "frontend/c/scan/statement.h"
#include "frontend/directive/omp.h"
#include "gangway/abi/openmp.h"
#include "support/files.h"

Tokens openmp_line(const Token *token) {
  Tokens line = token->kind == TOKEN_PRAGMA ? pragma_tokens(token) : (Tokens){0};
  return line.begin && is(line.begin, "omp") ? line : (Tokens){0};
}

bool has_newer_openmp(Tokens source) {
  for (const Token *at = source.begin; at < source.end; at++) {
    Tokens line = at->file->is_system ? (Tokens){0} : openmp_line(at);
    for (const Token *word = line.begin; word < line.end; word++)
      if (is_any(word, "doacross step align scope scan variant mapper uses_allocators") ||
          (is(word, "enter") && is(word + 1, "(")))
        return true;
  }
  return false;
}

static void add_requirements(Strings *requirements, Token *at) {
  for (Token *end; at->kind != TOKEN_END; at = end) {
    end = opens(at + 1, "(") ? skip(at + 1) : at + 1;
    vec_push(requirements, spell_compact((Tokens){at, end}));
  }
}

Compilation describe_compilation(const Lexed *lexed) {
  Map *macros = NEW(Map);
  Compilation compilation = {.macros = macros};
  VEC_FOR_EACH (macro, lexed->macros)
    if (!macro.position)
      set_add(macros, macro.name);
  for (const Token *at = lexed->tokens.begin; at < lexed->tokens.end; at++) {
    Tokens line = openmp_line(at);
    if (line.begin && is(line.begin + 1, "requires"))
      add_requirements(&compilation.requirements, line.begin + 2);
  }
  return compilation;
}

// ---- Constructs

Context context_at(Contexts contexts, const Token *token) {
  for (int i = contexts.count - 1; i >= 0; i--)
    if (contexts.items[i].statement.begin <= token && token < contexts.items[i].statement.end)
      return contexts.items[i];
  return (Context){.processors = RUNS_ANYWHERE};
}

static bool comes_before(uint32_t line, uint32_t column, uint32_t other_line,
                         uint32_t other_column) {
  return line != other_line ? line < other_line : column < other_column;
}

// Flags can change the folders of a file's name.
Context context_at_location(Contexts contexts, Loc loc) {
  for (int i = contexts.count - 1; loc.file && i >= 0; i--) {
    const Token *first = contexts.items[i].statement.begin,
                *last = contexts.items[i].statement.end - 1;
    if (!comes_before(loc.line, loc.column, first->line, first->column) &&
        !comes_before(last->line, last->column, loc.line, loc.column) &&
        equals(path_base(loc.file), path_base(first->file->name)))
      return contexts.items[i];
  }
  return (Context){.processors = RUNS_ANYWHERE};
}

Contexts find_contexts(Tokens source) {
  Contexts contexts = {0}, open = {0};
  for (Token *at = source.begin; at < source.end; at++) {
    Tokens line = openmp_line(at);
    if (!line.begin)
      continue;
    while (open.count && vec_last(&open).statement.end <= at)
      open.count--;
    Context context = context_at(open, at);
    const char *const *around = context.constructs.items;
    add_constructs(&context.constructs, line.begin + 1);
    if (context.constructs.items == around)
      continue;
    context.statement = scan_statement(at + 1).tokens;
    context.is_in_target |= is(line.begin + 1, "target");
    if (find_outer(line, ON_HOST_CLAUSE " " ON_GPU_CLAUSE))
      context.processors = find_outer(line, ON_HOST_CLAUSE) ? RUNS_ON_HOST : RUNS_ON_GPU;
    vec_push(&open, context);
    vec_push(&contexts, context);
  }
  return contexts;
}

// ---- Variants

static bool malformed(const Token *pragma, const char *problem) {
  diag_error(token_loc(pragma), "%s in 'declare variant'", problem);
  return false;
}

static bool adjust_arguments(Variant *variant, Tokens argument) {
  if (!is_any(argument.begin, "nothing need_device_ptr") || !is(argument.begin + 1, ":") ||
      !variant->place)
    return malformed(variant->pragma, "expected 'need_device_ptr:' or 'nothing:'");
  TokenLists names = split_list((Tokens){argument.begin + 2, argument.end}, ",");
  VEC_FOR_EACH (name, names) {
    int position = parameter_position(variant->name, name.begin);
    if (position < 0)
      return malformed(variant->pragma, format("'%s' is no parameter", spell(name)));
    if (!is(argument.begin, "nothing"))
      vec_push(&variant->adjusted, position);
  }
  return true;
}

static bool append_arguments(Variant *variant, Tokens argument) {
  TokenLists operations = split_list(argument, ",");
  VEC_FOR_EACH (operation, operations) {
    if (!is(operation.begin, "interop") || !opens(operation.begin + 1, "("))
      return malformed(variant->pragma, "expected 'interop'");
    vec_push(&variant->interops, inside(operation.begin + 1));
  }
  return true;
}

static bool variant_clause(const Compilation *compilation, Variant *variant, Token *name) {
  if (!is_any(name, "match adjust_args append_args") || !opens(name + 1, "("))
    return malformed(variant->pragma, format("'%s' is not supported", token_text(name)));
  Tokens argument = inside(name + 1);
  if (is(name, "match"))
    return parse_selector(compilation, variant->pragma, argument, &variant->selector);
  return (is(name, "adjust_args") ? adjust_arguments : append_arguments)(variant, argument);
}

static bool name_functions(Variant *variant, Tokens names) {
  Token *colon = find_outer(names, ":");
  variant->function = (Tokens){colon ? colon + 1 : names.begin, names.end};
  variant->base = (Tokens){names.begin, colon ? colon : names.begin};
  variant->place = colon ? NULL : attribute_place(variant->pragma + 1);
  variant->name = colon ? colon - 1 : variant->place ? function_name(variant->place) : NULL;
  return (variant->name && !is_empty(variant->function)) ||
         malformed(variant->pragma, "expected a function's name, and a declaration after it,");
}

Variants find_variants(const Compilation *compilation, Tokens source) {
  Variants variants = {0};
  for (Token *pragma = source.begin; pragma < source.end; pragma++) {
    Tokens line = pragma->file->is_system ? (Tokens){0} : openmp_line(pragma);
    Token *at = line.begin ? match_name(line.begin + 1, "declare variant") : NULL;
    Variant variant = {.pragma = pragma};
    bool is_good = at && name_functions(&variant, opens(at, "(") ? inside(at) : (Tokens){at, at});
    for (at = is_good ? skip(at) : NULL; is_good && at->kind != TOKEN_END; at = skip(at + 1)) {
      at += is(at, ",");
      is_good = variant_clause(compilation, &variant, at);
      if (!is_good)
        break;
    }
    if (is_good)
      vec_push(&variants, variant);
  }
  return variants;
}

bool adjusts(const Variant *variant, int position) {
  VEC_FOR_EACH (adjusted, variant->adjusted)
    if (adjusted == position)
      return true;
  return false;
}

const char *condition_of(const Selector *selector) {
  Text text = {0};
  VEC_FOR_EACH (condition, selector->conditions)
    text_format(&text, " && (%s)", spell(condition));
  if (selector->target_devices != RUNS_ANYWHERE)
    text_format(&text, " && %s__gw_omp_offloads(%s)",
                selector->target_devices == RUNS_ON_HOST ? "!" : "",
                is_empty(selector->device_number) ? format("%d", GW_OMP_DEFAULT_DEVICE)
                                                  : spell(selector->device_number));
  return text.length ? format("1%s", text_string(&text)) : NULL;
}
