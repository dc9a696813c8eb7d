// Flang's module files do not say which variables are `declare target`, so other files take such a
// scalar for firstprivate. The module gets a private named constant for each, which they do list.
#include "dialect/omp/omp.h"
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <string.h>

static Ops find_target_variables(const Op *module) {
  Ops globals = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (is_op(op, "fir.global") && op_body(op, 0) && op_attr(op, OMP_DECLARE_TARGET) &&
        owning_module(op_text_attr(op, FIELD_sym_name), 'E'))
      vec_push(&globals, op);
  return globals;
}

static bool is_at(const Line *line, Loc loc) {
  return loc.file && line->loc.line == loc.line &&
         equals(path_base(line->loc.file), path_base(loc.file));
}

// A declaration may follow the variable's own, or else the directive after that.
const char *note_target_variables(const Op *module, const SourceDirectives *directives) {
  Ops globals = find_target_variables(module), due = {0};
  LineWriter writer = {0};
  Map noted = {0};
  if (!globals.count)
    return NULL;
  VEC_FOR_EACH (line, directives->lines) {
    write_line(&writer, line.loc, line.text);
    VEC_FOR_EACH (global, globals)
      if (is_at(&line, global->loc) && set_add(&noted, global))
        vec_push(&due, global);
    while (due.count && !strchr(line.text, ';'))
      write_line(&writer, line.loc,
                 format("      integer, parameter, private :: " TARGET_NOTE "%s = 0",
                        source_name(op_text_attr(vec_pop(&due), FIELD_sym_name))));
  }
  return text_string(&writer.text);
}

static bool names_as_firstprivate(const Line *line, const char *name) {
  Tokens tokens = lex_directive(line);
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at))
    if (is(at, "firstprivate") && opens(at + 1, "("))
      for (const Token *item = at + 2; item < skip(at + 1); item++)
        if (is(item, name))
          return true;
  return false;
}

static bool is_explicit(const SourceDirectives *directives, const Op *target, const Op *global) {
  VEC_FOR_EACH (line, directives->lines)
    if (has_sentinel(&line, "omp") && is_at(&line, target->loc))
      return names_as_firstprivate(&line, source_name(op_text_attr(global, FIELD_sym_name)));
  return false;
}

// Flang has mapped a copy of the variable for the private one to start from. That becomes the
// variable itself.
static void share(Op *target, int index) {
  const Attr *indices = op_attr(target, FIELD_private_maps);
  int64_t map_index = indices ? indices->elements.items[index]->integer : -1;
  if (map_index < 0)
    return;
  Op *map = op_group(target, FIELD_map_vars).items[map_index]->op;
  op_set_attr(map, FIELD_map_type, enum_attr(&omp_map_flags, OMP_MAP_IMPLICIT));
  op_set_attr(map, FIELD_map_capture_type, enum_attr(&omp_captures, OMP_BY_REF));
  value_replace(omp_clause_args(target, "private_vars").items[index],
                omp_clause_args(target, "map_vars").items[map_index]);
}

void share_target_variables(Op *module, const SourceDirectives *directives) {
  Ops targets = ops_with_code(module, OP_OMP_TARGET);
  VEC_FOR_EACH (target, targets) {
    Values variables = op_group(target, FIELD_private_vars);
    VEC_FOR_EACH (variable, variables) {
      const Op *global = global_of(variable->op);
      if (global && !op_body(global, 0) && op_attr(global, OMP_DECLARE_TARGET) &&
          !is_explicit(directives, target, global))
        share(target, variable_index);
    }
  }
}
