// `declare variant`, `declare reduction` and `requires`, which Flang 22 refuses wholly or in part.
// A module passes its own on to other files as named constants, which hold their text.
#include "frontend/fortran/openmp/text.h"

#include "frontend/fortran/directives/statements.h"
#include "frontend/fortran/passes/passes.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>

#define NOTE "gw__openmp_"

// ---- Other files' modules

typedef struct {
  Declarations *found;
  Strings folders;
  Map seen;
} Import;

// A note is `procedure|directive`.
static void import_module(Import *import, const char *name, Loc use) {
  const char *text =
      set_add(&import->seen, intern(name)) ? read_module_file(name, import->folders) : NULL;
  Strings needs = needed_modules(text);
  VEC_FOR_EACH (need, needs)
    import_module(import, need, use);
  for (const char *at = text; at && (at = strstr(at, "::" NOTE)); at++) {
    const char *open = strchr(at, '"'), *bar = open ? strchr(open, '|') : NULL;
    if (bar)
      vec_push(
          import->found,
          (Declaration){{arena_string(bar + 1, strcspn(bar + 1, "\"")), use},
                        intern(name),
                        bar > open + 1 ? arena_string(open + 1, (size_t)(bar - open - 1)) : NULL,
                        .is_imported = true});
  }
}

static const char *note_of(Declaration declaration, int number) {
  char *text =
      format("%s|%s", declaration.procedure ? declaration.procedure : "", declaration.line.text);
  for (char *at = text; (at = strchr(at, '"'));)
    *at = '\'';
  return format("      character(*), parameter, private :: " NOTE "%d = \"%s\"", number, text);
}

// ---- This file

static const char *heading_of(const Statement *heading) {
  int first = 0;
  while (first < heading->words.count &&
         (heading->words.items[first].depth ||
          !has_word("subroutine function procedure", statement_word(heading, first))))
    first++;
  Text text = {0};
  for (int i = first + 1; i < heading->words.count && !has_words_at(heading, i - 1, ")"); i++)
    text_add(&text, statement_word(heading, i));
  return text_string(&text);
}

static const Scope *outermost(const Scope *scope) {
  while (scope && scope->outer)
    scope = scope->outer;
  return scope;
}

static int end_of_scope(Statements statements, const Scope *scope) {
  int last = statements.count - 1;
  while (statements.items[last].scope != scope)
    last--;
  return last;
}

// Its own CONTAINS, rather than a type's, if it has one; else its END.
static const Line *end_of_specifications(Statements statements, const Scope *scope) {
  int end = end_of_scope(statements, scope), first = end;
  for (int i = end - 1; i > scope->opener; i--) {
    const Statement *statement = &statements.items[i];
    if (statement->scope != scope || has_words_at(statement, 0, "!"))
      continue;
    first = has_words_at(statement, 0, "contains") && statement->words.count == 1 ? i : end;
    break;
  }
  return statements.items[first].line;
}

static Declaration describe(Statements statements, const Statement *statement) {
  const Scope *scope = statement->scope, *unit = outermost(scope);
  Declaration declaration = {.line = *statement->line};
  if (unit && unit->kind == IN_MODULE)
    declaration.module = defined_module(&statements.items[unit->opener]);
  if (scope && scope->kind == IN_PROCEDURE)
    declaration.procedure = heading_of(&statements.items[scope->opener]);
  if (scope)
    declaration.end = statements.items[end_of_scope(statements, scope)].line->loc;
  return declaration;
}

// Empty if Flang needs none of it.
static const char *text_for_flang(const Line *line, Token *name) {
  const char *order = clause_text(name, "atomic_default_mem_order", NULL);
  if (is(name, "requires"))
    return order ? format("!$omp requires atomic_default_mem_order(%s)", order) : "";
  return is(name + 1, "reduction") ? line->text : "";
}

Declarations take_declarations(Lines *lines, Strings module_folders) {
  Statements statements = split_statements(*lines);
  Declarations found = {0};
  Import import = {.found = &found, .folders = module_folders};
  Map notes = {0}, kept_texts = {0};
  VEC_FOR_EACH (statement, statements) {
    Token *name = name_of_directive(statement.line);
    if (defined_module(&statement))
      set_add(&import.seen, defined_module(&statement));
    if (used_module(&statement))
      import_module(&import, used_module(&statement), statement.line->loc);
    if (!name ||
        !(is(name, "requires") || (is(name, "declare") && is_any(name + 1, "variant reduction"))))
      continue;
    Declaration declaration = describe(statements, &statement);
    vec_push(&found, declaration);
    map_put(&kept_texts, statement.line, (void *)text_for_flang(statement.line, name));
    if (!declaration.module || (declaration.procedure && is(name + 1, "reduction")))
      continue;
    const Line *place = end_of_specifications(statements, outermost(statement.scope));
    if (!map_get(&notes, place))
      map_put(&notes, place, NEW(Strings));
    vec_push((Strings *)map_get(&notes, place), note_of(declaration, found.count));
  }
  Lines kept = {0};
  for (const Line *line = lines->items; line < lines->items + lines->count; line++) {
    const Strings *texts = map_get(&notes, line);
    for (int i = 0; texts && i < texts->count; i++)
      vec_push(&kept, (Line){texts->items[i], line->loc});
    const char *text = map_get(&kept_texts, line);
    if (!text || *text)
      vec_push(&kept, (Line){text ? text : line->text, line->loc});
  }
  *lines = kept;
  return found;
}

// ---- Selectors

Compilation compilation_of(Declarations declarations) {
  Map *macros = NEW(Map);
  struct utsname host;
  if (uname(&host) == 0)
    set_add(macros, intern(format("__%s__", host.machine)));
  Compilation compilation = {.macros = macros};
  VEC_FOR_EACH (declaration, declarations) {
    Token *first = name_of_directive(&declaration.line);
    for (Token *at = first; is(first, "requires") && at->kind != TOKEN_END; at = skip(at))
      vec_push(&compilation.requirements,
               spell_compact((Tokens){at, opens(at + 1, "(") ? skip(at + 1) : at + 1}));
  }
  return compilation;
}

bool read_selector(const Compilation *compilation, const Line *line, Tokens tokens, Selector *out) {
  const char *start = line->text + tokens.begin[-1].column;
  char *text = arena_string(start, tokens.end->column - tokens.begin[-1].column - 1);
  char quote = 0;
  for (char *at = text; *at; at++) {
    quote = !quote && strchr("'\"", *at) ? *at : *at == quote ? 0 : quote;
    *at = quote ? *at : (char)tolower((unsigned char)*at);
  }
  if (!parse_selector(compilation, tokens.begin, lex_line(text, tokens.begin), out))
    return false;
  TokenLists open = {0};
  VEC_FOR_EACH (condition, out->conditions)
    if (equals(spell_compact(condition), ".false."))
      out->processors = 0;
    else if (!equals(spell_compact(condition), ".true."))
      vec_push(&open, condition);
  out->conditions = open;
  return true;
}
