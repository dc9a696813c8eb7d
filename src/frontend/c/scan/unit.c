// Adds OpenACC's directives to a unit.
#include "frontend/c/scan/unit.h"

#include "frontend/c/scan/declaration.h"

const char *question_key(const Token *place, Tokens name) {
  return intern(format("%s:%u:%u %s", place->file->name, place->line, place->column, spell(name)));
}

bool is_visible(Token *pragma, Token *place) {
  Token *brace = enclosing_brace(pragma);
  if (brace && opens_class(brace))
    return brace < place;
  return pragma < place && (!brace || opens_namespace(brace) || place < skip(brace));
}

static void take_as_lengths(const Directive *directive, Variable *variable) {
  directive_warning(directive, "'%s' has no colon, but the code uses it as a section from 0",
                    spell_compact(variable->tokens));
  for (int i = 0; i < variable->subscripts.count; i++)
    variable->subscripts.items[i] = (Subscript){.length = variable->subscripts.items[i].lower};
}

void apply_findings(const Unit *unit, const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (variable, clause->variables)
      if (set_has(&unit->findings->lengths, variable->tokens.begin))
        take_as_lengths(directive, variable);
}

bool scan_openacc(Unit *unit, Token *pragma, Tokens line) {
  Directive *directive = pragma->directive = parse_directive(pragma, line);
  if (!directive)
    return false;
  vec_push(&unit->directives, directive);
  unit->offloads = true;
  if (!is_empty(directive->routine_name))
    vec_push(&unit->names, (Named){directive->routine_name, NAMES_ROUTINE, directive, pragma});
  apply_findings(unit, directive);
  return true;
}
