// Flang's module files do not say which variables are `declare target`, so other files would take
// such a scalar for firstprivate. The module gets a private named constant for each, which they do
// list.
#include "dialect/omp/omp.h"
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/openmp/steps.h"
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
