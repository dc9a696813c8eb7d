// `!$acc routine(name)` for an external procedure with no interface, which Flang reads and forgets.
#include "frontend/directive/build.h"
#include "frontend/fortran/directives/markers.h"

// A procedure that `bind` names has no interface either, so its symbol is a string.
static void bind_to_external(Clause *clause) {
  if (clause->kind == CLAUSE_BIND && *clause->keyword != '"')
    clause->keyword = format("\"%s_\"", clause->keyword);
}

static void add_routine(Op *module, const Line *line) {
  enum { NAME = 3 }; // acc routine ( name
  Tokens tokens = lex_directive(line);
  Op *function = symbol_lookup(module, format("_QP%s", token_text(tokens.begin + NAME)));
  if (!function || op_attr(function, ACC_ROUTINE_INFO_ATTR))
    return;
  Directive *directive = parse_directive(tokens.begin, tokens);
  if (!directive)
    return;
  VEC_FOR_EACH (clause, directive->clauses)
    bind_to_external(clause);
  build_acc_routine(function, directive, &(Map){0});
}

void add_external_routines(Op *module, const SourceDirectives *directives) {
  VEC_FOR_EACH (line, directives->routines)
    add_routine(module, &line);
}
