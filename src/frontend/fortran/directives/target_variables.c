// Flang's module files do not say which variables are `declare target`, so other files take such a
// scalar for firstprivate. The module gets a private named constant for each, which they do list.
// Flang takes strings for firstprivate too, although OpenMP does not count them among scalars.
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

static bool asks_for_copy(const Line *line, const char *name) {
  Tokens tokens = lex_directive(line);
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at)) {
    if (!opens(at + 1, "("))
      continue;
    if (is(at, "defaultmap") && is(at + 2, "firstprivate") && !is(at + 4, "scalar"))
      return true;
    for (const Token *item = at + 2; item < skip(at + 1); item++)
      if (is_any(at, "private firstprivate") && is(item, name))
        return true;
  }
  return false;
}

static bool is_explicit(const SourceDirectives *directives, const Op *target, const char *symbol) {
  VEC_FOR_EACH (line, directives->lines)
    if (has_sentinel(&line, "omp") && is_at(&line, target->loc))
      return asks_for_copy(&line, source_name(symbol));
  return false;
}

static void map_by_reference(Op *map, int64_t flags) {
  op_set_attr(map, FIELD_map_type, enum_attr(&omp_map_flags, OMP_MAP_IMPLICIT | flags));
  op_set_attr(map, FIELD_map_capture_type, enum_attr(&omp_captures, OMP_BY_REF));
}

// Flang has mapped a copy of the variable for the private one to start from. That becomes the
// variable itself.
static void share(Op *target, int index, int64_t flags) {
  const Attr *indices = op_attr(target, FIELD_private_maps);
  int64_t map_index = indices ? indices->elements.items[index]->integer : -1;
  if (map_index < 0)
    return;
  Value *copy = omp_clause_args(target, FIELD_private_vars).items[index];
  Value *mapped = omp_clause_args(target, FIELD_map_vars).items[map_index];
  Builder b = builder_at_start(op_body(target, 0), target->loc);
  // A string of run-time length is mapped rightly already, through a record of where it lies.
  if (mapped->type != copy->type)
    mapped = fir_load(&b, mapped);
  else
    map_by_reference(op_group(target, FIELD_map_vars).items[map_index]->op, flags);
  value_replace(copy, mapped);
}

static bool is_string(const Value *variable) {
  const FirType *type = fir_type_of(variable);
  return type->kind == FIR_REFERENCE && type->target->kind == FIR_CHARACTER;
}

static void share_private(const SourceDirectives *directives, Op *target, int index) {
  const Value *variable = op_group(target, FIELD_private_vars).items[index];
  const Op *global = global_of(variable->op), *declare = made_by(variable, "hlfir.declare");
  if (global && !op_body(global, 0) && op_attr(global, OMP_DECLARE_TARGET)) {
    if (!is_explicit(directives, target, op_text_attr(global, FIELD_sym_name)))
      share(target, index, 0);
  } else if (declare && is_string(op_result(declare, 1)) &&
             !is_explicit(directives, target, op_text_attr(declare, FIELD_uniq_name))) {
    share(target, index, OMP_MAP_TO | OMP_MAP_FROM);
  }
}

// Where Flang does not delay privatization, it only marks the map.
static bool is_implicit_string_copy(const Op *map) {
  return omp_map_flags_of(map) == OMP_MAP_IMPLICIT && is_string(op_value(map, FIELD_var_ptr)) &&
         enum_value(&omp_captures, op_attr(map, FIELD_map_capture_type), OMP_BY_REF) == OMP_BY_COPY;
}

void share_target_variables(Op *module, const SourceDirectives *directives) {
  Ops targets = ops_with_code(module, OP_OMP_TARGET);
  VEC_FOR_EACH (target, targets) {
    Values maps = op_group(target, FIELD_map_vars);
    for (int i = 0; i < op_group(target, FIELD_private_vars).count; i++)
      share_private(directives, target, i);
    VEC_FOR_EACH (map, maps)
      if (is_implicit_string_copy(map->op))
        map_by_reference(map->op, OMP_MAP_TO | OMP_MAP_FROM);
  }
}
