// Makes standard Fortran of what only nvfortran accepts, and CUDA Fortran programs have come to
// use.
#include "frontend/fortran/cuda/respell.h"

#include "frontend/fortran/passes/passes.h"

#include <string.h>

// ---- An integer argument may be an array's bound before it has a type

static bool mentions(const Statement *statement, Pieces names) {
  Map words = {0};
  for (const char *at = statement->bare; (at = strpbrk(at, "(,:+-*/")); at++)
    set_add(&words, bare_text(leading_name(at + 1)));
  VEC_FOR_EACH (name, names)
    if (set_has(&words, bare_text(name)))
      return true;
  return false;
}

static bool are_scalar_dummies(const Scope *scope, Pieces entities) {
  VEC_FOR_EACH (entity, entities)
    if (!has_dummy(scope, bare_text(entity)))
      return false;
  return true;
}

static void declare_before_use(const Scope *scope, Statement *statement) {
  Declaration declaration = read_declaration(statement);
  if (!starts_with(statement->bare, "integer") || strstr(statement->bare, ",dimension(") ||
      !are_scalar_dummies(scope, declaration.entities))
    return;
  VEC_FOR_EACH (earlier, scope->statements) {
    if (earlier == statement)
      return;
    if (read_declaration(earlier).entities.count && mentions(earlier, declaration.entities)) {
      vec_push(&earlier->before, statement->line.text);
      statement->line.text = "!";
      return;
    }
  }
}

// ---- A name that a USE statement gives hides the module's own

static bool exports(const char *module, const char *name) {
  if (strstr(module, format("private::%s\n", name)))
    return false;
  for (const char *at = module; (at = strstr(at, format(":%s", name))); at++)
    if (strchr("\n(=", at[1 + strlen(name)]))
      return true;
  return false;
}

static void hide_renamed(Statement *statement, Strings module_folders) {
  Pieces items = items_of(whole_of(statement));
  if (!starts_with(statement->bare, "use") || is_assignment(statement) || items.count < 2 ||
      starts_with(items.items[1].start, "only:"))
    return;
  const char *used = bare_text(leading_name(statement->bare + strlen("use")));
  const char *module = read_module_file(used, module_folders);
  for (int i = 1; module && i < items.count; i++) {
    Piece local = leading_name(items.items[i].start);
    const char *name = bare_text(local);
    if (starts_with(local.end, "=>") && exports(module, name))
      vec_push(&statement->before, format("use %s, only: gw__hidden_%s => %s", used, name, name));
  }
}

// ---- MODULE PROCEDURE may name a routine of a library's module

static void widen_specifics(Statement *statement) {
  if (statement->scope->kind == IN_INTERFACE && starts_with(statement->bare, "moduleprocedure") &&
      !statement->is_changed)
    statement->line.text =
        format("      %s", source_text(statement, (Piece){statement->bare + strlen("module"),
                                                          whole_of(statement).end}));
}

void make_standard(const Scope *scope, Strings module_folders) {
  VEC_FOR_EACH (statement, scope->statements) {
    declare_before_use(scope, statement);
    hide_renamed(statement, module_folders);
    widen_specifics(statement);
  }
}
