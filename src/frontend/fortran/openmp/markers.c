// Parses a directive, and lists what Flang is to lower for each of its parts.
#include "frontend/fortran/openmp/openmp.h"

#include <string.h>

static bool is_use_device(const Clause *clause) {
  return clause->kind == CLAUSE_OMP_USE_DEVICE_PTR || clause->kind == CLAUSE_OMP_USE_DEVICE_ADDR;
}

bool is_carried(const Clause *clause) {
  return has_trait(clause, REBINDS) || clause->kind == CLAUSE_OMP_MAP ||
         clause->kind == CLAUSE_OMP_IS_DEVICE_PTR || clause->kind == CLAUSE_OMP_HAS_DEVICE_ADDR;
}

bool is_in_part(const Clause *clause, Part part) {
  if (clause->kind == CLAUSE_IF)
    return false;
  if (part == PART_DATA || part == PART_USE_DEVICE)
    return !clause->variables.count || is_use_device(clause) == (part == PART_USE_DEVICE);
  return part == PART_STANDALONE || clause->is_on_loop == (part == PART_LEAVES);
}

static void list_variable(Marker *marker, const Clause *clause, Variable *variable) {
  if (has_trait(clause, ONLY_NAMES) || clause->kind == CLAUSE_OMP_ALLOCATE)
    return;
  if (is_carried(clause)) {
    add_object(marker, clause, variable);
    return;
  }
  const char *text = spell_compact(variable->tokens);
  vec_push(&marker->objects, (Object){.clause = clause, .text = text, .slot = marker->items.count});
  vec_push(&marker->items, text);
}

// The values come first, so that those of `target data` have the same slots in both its parts.
static void add_part(Constructs *parts, Construct model, Part part) {
  Construct *construct = arena_copy(&model, sizeof model);
  Marker *marker = construct->marker = NEW(Marker);
  construct->part = part;
  *marker = (Marker){.directive = model.directive, .loc = model.directive->loc};
  VEC_FOR_EACH (clause, model.directive->clauses)
    for (int i = 0; is_in_part(clause, part) && i < clause->arguments.count; i++)
      clause->arguments.items[i]->slot =
          add_value(marker, expression_text(clause->arguments.items[i]));
  VEC_FOR_EACH (clause, model.directive->clauses)
    for (int i = 0; is_in_part(clause, part) && i < clause->variables.count; i++)
      list_variable(marker, clause, clause->variables.items[i]);
  vec_push(parts, construct);
}

static bool uses_device_addresses(const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (is_use_device(clause))
      return true;
  return false;
}

static void name_as_fortran(Directive *directive) {
  const char *name = directive->info->name, *word = strstr(name, "for");
  if (!word)
    return;
  DirectiveInfo *info = arena_copy(directive->info, sizeof *info);
  info->name = format("%.*sdo%s", (int)(word - name), name, word + strlen("for"));
  directive->info = info;
}

Constructs parse_construct(const Line *line) {
  Tokens tokens = lex_openmp(line);
  Construct model = {0};
  Constructs parts = {0};
  if (!(model.directive = parse_openmp(tokens.begin, tokens)))
    return parts;
  unsigned leaves = model.directive->leaves;
  name_as_fortran(model.directive);
  VEC_FOR_EACH (clause, model.directive->clauses)
    VEC_FOR_EACH (variable, clause->variables)
      vec_push(&model.listed, variable->tokens.begin);
  if (leaves == LEAF_DATA) {
    add_part(&parts, model, PART_DATA);
    if (uses_device_addresses(model.directive))
      add_part(&parts, model, PART_USE_DEVICE);
  } else if (model.directive->info->form == FORM_EXECUTABLE) {
    add_part(&parts, model, PART_STANDALONE);
  } else {
    if (leaves & LEAF_TARGET)
      add_part(&parts, model, PART_TARGET);
    if (leaves != LEAF_TARGET)
      add_part(&parts, model, PART_LEAVES);
    parts.items[0]->leaves = parts.count > 1 ? parts.items[1] : NULL;
  }
  return parts;
}

Construct *parse_own_directive(Token *name) {
  TokenLists words = split_list(inside(name + 1), ",");
  Construct *construct = NEW(Construct);
  construct->part = is(name, DEFINITION)  ? PART_DEFINITION
                    : is(name, "gw_call") ? PART_CALL
                                          : PART_ASSIGNMENT;
  construct->function = spell_compact(words.items[0]);
  construct->marker = NEW(Marker);
  construct->marker->loc = token_loc(name);
  for (int i = 1; i < words.count; i++) {
    const char *text = spell_compact(words.items[i]);
    vec_push(&construct->arguments, text);
    vec_push(&construct->marker->items,
             *text == '[' ? arena_string(text + 1, strlen(text) - 2) : text);
  }
  return construct;
}
