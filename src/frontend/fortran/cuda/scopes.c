// Finds which scope each statement belongs to. The program is taken to be right: Flang reports
// what is not.
#include "frontend/fortran/cuda/statements.h"

#include "support/arena.h"

#include <string.h>

typedef struct {
  Program program;
  Scope *open;
} Reader;

static Scope *open_scope(Reader *reader, ScopeKind kind, Statement *head, const char *name) {
  Scope *scope = NEW(Scope), *parent = reader->open;
  *scope = (Scope){.kind = kind, .parent = parent, .head = head};
  scope->name = bare_text(leading_name(name));
  if (parent)
    vec_push(&parent->children, scope);
  if (parent && parent->kind == IN_INTERFACE && parent->parent)
    parent = parent->parent;
  if (parent)
    set_add(&parent->declared, scope->name);
  vec_push(&reader->program.scopes, scope);
  return reader->open = scope;
}

// What follows the keyword that the text begins with, or NULL.
static const char *after(const char *text, const char *keyword) {
  return starts_with(text, keyword) ? text + strlen(keyword) : NULL;
}

static bool open_procedure(Reader *reader, Statement *statement) {
  Piece whole = whole_of(statement);
  const char *subroutine = find_outside(whole, "subroutine"),
             *keyword = find_outside(whole, "function");
  if (subroutine && (!keyword || subroutine < keyword))
    keyword = subroutine;
  if (!keyword || find_outside(whole, "::"))
    return false;
  const char *name = keyword + strlen(keyword == subroutine ? "subroutine" : "function");
  const char *list = leading_name(name).end;
  if (list == name || (keyword != subroutine && *list != '('))
    return false;
  Scope *scope = open_scope(reader, IN_PROCEDURE, statement, name);
  scope->prefix = (Piece){whole.start, keyword};
  set_add(&scope->declared, scope->name);
  Pieces dummies = *list == '(' ? items_of(within(list)) : (Pieces){0};
  VEC_FOR_EACH (dummy, dummies) {
    vec_push(&scope->dummies, bare_text(dummy));
    set_add(&scope->declared, bare_text(dummy));
  }
  return true;
}

static void open_program_unit(Reader *reader, Statement *statement) {
  const char *bare = is_assignment(statement) ? "" : statement->bare, *rest;
  if ((rest = after(bare, "module")))
    open_scope(reader, IN_MODULE, statement, rest);
  else if ((rest = after(bare, "submodule")))
    open_scope(reader, IN_SUBMODULE, statement, after_parentheses(rest));
  else if ((rest = after(bare, "program")) || (rest = after(bare, "blockdata")))
    open_scope(reader, IN_PROGRAM, statement, rest);
  else if (!*bare || !open_procedure(reader, statement))
    open_scope(reader, IN_PROGRAM, NULL, "");
}

static bool ends(const Scope *scope, const char *bare) {
  static const char *const keywords[] = {"subroutine", "function",  "module",    "submodule",
                                         "program",    "procedure", "interface", "type"};
  const char *rest = after(bare, "end");
  for (int i = 0; rest && i < COUNT_OF(keywords); i++)
    if (after(rest, keywords[i]))
      return true;
  return rest && (!*rest ||
                  (after(rest, "block") && (scope->kind == IN_BLOCK || after(rest, "blockdata"))));
}

static void open_inner_scope(Reader *reader, Statement *statement) {
  Scope *scope = reader->open;
  Piece whole = whole_of(statement);
  const char *bare = statement->bare, *colons = find_outside(whole, "::"), *rest;
  if (equals(bare, "block") || (!colons && ends_with(bare, ":block")))
    open_scope(reader, IN_BLOCK, statement, "");
  if (scope != reader->open || scope->kind == IN_TYPE || (!colons && find_outside(whole, ":")))
    return;
  if (scope->kind == IN_INTERFACE) {
    if (!after(bare, "moduleprocedure") && !after(bare, "procedure"))
      open_procedure(reader, statement);
  } else if (scope->has_contains) {
    if ((rest = after(bare, "moduleprocedure")))
      open_scope(reader, IN_PROCEDURE, statement, rest);
    else
      open_procedure(reader, statement);
  } else if (equals(bare, "contains")) {
    scope->has_contains = true;
  } else if ((rest = after(bare, "interface")) || (rest = after(bare, "abstractinterface"))) {
    open_scope(reader, IN_INTERFACE, statement, rest);
  } else if ((rest = after(bare, "type")) && *rest != '(' && !after(rest, "is(")) {
    open_scope(reader, IN_TYPE, statement, colons ? colons + 2 : rest);
  }
}

static void note_names(Scope *scope, const Statement *statement) {
  Pieces names = read_declaration(statement).entities;
  const char *comma = find_outside(whole_of(statement), ",");
  if (after(statement->bare, "use") && comma && !is_assignment(statement))
    names = items_of((Piece){after(comma, ",only:") ? after(comma, ",only:") : comma + 1,
                             whole_of(statement).end});
  VEC_FOR_EACH (name, names)
    set_add(&scope->declared, bare_text(leading_name(name.start)));
}

static void place(Reader *reader, Statement *statement) {
  bool has_keyword = *statement->bare && !is_assignment(statement);
  if (!reader->open && *statement->bare)
    open_program_unit(reader, statement);
  Scope *scope = reader->open;
  if (!scope)
    return;
  bool is_end = has_keyword && ends(scope, statement->bare);
  if (has_keyword && !is_end && statement != scope->head)
    open_inner_scope(reader, statement);
  statement->scope = reader->open;
  vec_push(&reader->open->statements, statement);
  note_names(reader->open, statement);
  if (is_end)
    reader->open = scope->parent;
}

Program read_program(Lines lines) {
  Reader reader = {.program.statements = squeeze_statements(lines)};
  VEC_FOR_EACH (statement, reader.program.statements)
    place(&reader, statement);
  return reader.program;
}

// ---- Additions

void add_use(Scope *scope, const char *what) {
  if (!set_add(&scope->declared, intern(format("use %s", what))))
    return;
  vec_push(scope->head ? &scope->head->after : &scope->statements.items[0]->before,
           format("use %s", what));
}

static bool may_precede_declarations(const Statement *statement) {
  static const char *const keywords[] = {"use", "import", "implicit", "parameter("};
  for (int i = 0; i < COUNT_OF(keywords); i++)
    if (after(statement->bare, keywords[i]) && !is_assignment(statement))
      return true;
  return false;
}

void add_constant(Scope *scope, const char *name, const char *value) {
  Statement *last = scope->head;
  VEC_FOR_EACH (statement, scope->statements) {
    bool is_conditional =
        starts_with(statement->line.text, "!$ ") || starts_with(statement->line.text, "!@");
    Line code = {statement->line.text + (is_conditional ? strcspn(statement->line.text, " ") : 0),
                 NO_LOC};
    if (may_precede_declarations(is_conditional ? squeeze_statement(code) : statement))
      last = statement;
    else if (*statement->bare && statement != scope->head)
      break;
  }
  vec_push(last ? &last->notes : &scope->statements.items[0]->before,
           format("integer, parameter%s :: %s = %s", scope->kind == IN_MODULE ? ", private" : "",
                  name, value));
}
