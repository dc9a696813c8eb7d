// Fortran source to the entry form. Flang lowers the language in three stages, and between them the
// steps of passes/passes.h lower what concerns the directives. docs/fortran.md has the outline.
#include "frontend/fortran/directives/source.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/flang/flang.h"
#include "frontend/fortran/passes/passes.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/manager.h"
#include "support/files.h"

#include <string.h>

static bool needs_passes(const Source *source, const char *hlfir) {
  const char *text = file_read(source->path, NULL);
  // A directive in an interface leaves no op, but must reach the module file.
  return strstr(hlfir, "\"acc.") || strstr(hlfir, "#acc.") || strstr(hlfir, "@acc_on_device") ||
         strstr(hlfir, "@__gw_fortran_") || (source->openacc && text && strcasestr(text, "$acc")) ||
         (source->stdpar &&
          (strstr(hlfir, "\"fir.do_concurrent\"") || strstr(hlfir, "\"cf.cond_br\""))) ||
         (source->openmp_offload &&
          (strstr(hlfir, "\"omp.target") || strstr(hlfir, "omp.declare_target") ||
           strstr(hlfir, "@omp_")));
}

static bool has_flag(const Source *source, const char *wanted) {
  VEC_FOR_EACH (flag, source->flags)
    if (equals(flag, wanted))
      return true;
  return false;
}

// The tables that describe derived types are most of the text of a file that uses any, and only
// Flang's last stage needs them. Until then, declarations take their place.
static Ops set_type_tables_aside(Op *module) {
  Ops tables = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (!is_op(op, "fir.global") || !op_body(op, 0) ||
        !strstr(type_to_text(op_type_attr(op, FIELD_type)), "_QM__fortran_type_infoT"))
      continue;
    Op *declaration = op_create(op->name, op->loc), *next = op->next;
    VEC_FOR_EACH (attr, op->attrs)
      if (!equals(attr.name, "linkName"))
        vec_push(&declaration->attrs, attr);
    op_add_region(declaration);
    op_detach(op);
    op_insert(declaration, op_body(module, 0), next);
    vec_push(&tables, op);
  }
  return tables;
}

static void restore_type_tables(Op *module, Ops tables) {
  VEC_FOR_EACH (table, tables) {
    op_erase(symbol_lookup(module, op_text_attr(table, FIELD_sym_name)));
    op_insert(table, op_body(module, 0), NULL);
  }
}

static bool raise_directives(const Flang *flang, Op *module, const SourceDirectives *directives) {
  int errors = diag_error_count();
  const char *noted = note_target_variables(module, directives);
  if (noted && !flang_write_modules(flang, noted))
    return false;
  import_declares(module, flang_module_folders(flang));
  share_target_variables(module, directives);
  add_pending_recipes(module);
  add_external_routines(module, directives);
  raise_markers(module, directives);
  return diag_error_count() == errors;
}

// The IR is in none of our forms yet, so there is none to verify.
static void run(const Flang *flang, Op *module, const char *pass) {
  PipelineOptions options = *flang->source->pipeline;
  options.verify_each = false;
  options.kept_form = ANY_FORM;
  run_pipeline(module, pass, &options);
}

static void change_hlfir(const Flang *flang, Op *module) {
  if (flang->source->stdpar)
    run(flang, module, "fortran-offload-concurrent-loops");
  import_intents(module, flang_module_folders(flang));
  run(flang, module, "fortran-inline-spreads");
  run(flang, module, "fortran-raise-unstructured-loops");
  run(flang, module, "fortran-reallocate-on-host");
  run(flang, module, "fortran-inline-extremes");
  run(flang, module, "fortran-fuse-where-constructs");
}

static void change_fir(const Flang *flang, Op *module) {
  const Source *source = flang->source;
  bool saves_locals = has_flag(source, "-fno-automatic") && device_scopes(module).count;
  const Op *unsaved = saves_locals ? flang_hlfir_without(flang, "-fno-automatic") : NULL;
  if (unsaved)
    unsave_device_locals(module, unsaved);
  run(flang, module, "fortran-erase-stray-clauses");
  run(flang, module, "fortran-zero-unset-scalars");
  if (source->openmp_offload)
    mend_openmp_maps(module);
  run(flang, module, "fortran-follow-allocations");
  run(flang, module, "fortran-lower-attach-calls");
  run(flang, module, "fortran-inline-runtime-assignments");
  run(flang, module, "fortran-pass-host-variables");
  run(flang, module, "fortran-index-saved-values");
  run(flang, module, "fortran-convert-atomic-reads");
  run(flang, module, "fortran-raise-loops");
  run(flang, module, "fortran-choose-parallelism");
  run(flang, module, "fortran-settle-final-indices");
  run(flang, module, "fortran-separate-concurrent-scratch");
  run(flang, module, "fortran-privatize-scratch-scalars");
  run(flang, module, "fortran-place-temporaries");
  if (!has_flag(source, "-fwrapv"))
    run(flang, module, "fortran-promise-no-overflow");
  run(flang, module, "fortran-flush-before-device-output");
  run(flang, module, "fortran-lower-directives");
  if (!has_flag(source, "-fstack-arrays"))
    run(flang, module, "fortran-place-automatic-arrays");
}

static Op *lower(Flang *flang, Op *module, const SourceDirectives *directives) {
  int errors = diag_error_count();
  Ops tables = set_type_tables_aside(module);
  if (!raise_directives(flang, module, directives))
    return NULL;
  change_hlfir(flang, module);
  if (!(module = flang_to_fir(flang, module)))
    return NULL;
  change_fir(flang, module);
  restore_type_tables(module, tables);
  if (diag_error_count() != errors || !(module = flang_to_llvm(flang, module)))
    return NULL;
  run(flang, module, "fortran-finish-entry-form");
  if (flang->source->openmp_offload)
    finish_openmp(module);
  return module;
}

static bool take_directives(Flang *flang, const SourceDirectives **directives) {
  bool saves_locals = has_flag(flang->source, "-fno-automatic");
  char *text = flang_preprocess(flang);
  Rewritten rewritten =
      text ? rewrite_directives(flang->source, text, saves_locals) : (Rewritten){0};
  *directives = rewritten.directives;
  flang->delays_privatization = rewritten.directives && flang->source->openmp_offload &&
                                can_delay_privatization(rewritten.directives);
  if (rewritten.text)
    flang_show_messages(flang);
  return rewritten.directives && (!rewritten.text || flang_replace_source(flang, rewritten.text));
}

bool translate_fortran(const Source *source, Translation *result) {
  Flang flang;
  const SourceDirectives *directives = NULL;
  fir_types_reset();
  bool is_ready = flang_prepare(&flang, source) && take_directives(&flang, &directives);
  if (is_ready && !flang.original && is_plain_fortran(directives, flang_module_folders(&flang)))
    return true;
  const char *path = is_ready ? flang_to_hlfir(&flang) : NULL;
  size_t length;
  const char *text = path ? file_read(path, &length) : NULL;
  if (!text)
    return false;
  if (!flang.original && !needs_passes(source, text) &&
      !(source->openacc && uses_declared_variable(text, flang_module_folders(&flang))))
    return true;
  flang_show_messages(&flang);

  Op *module = parse_module(text, length, path, (ParseOptions){0});
  result->module = module ? lower(&flang, module, directives) : NULL;
  return result->module != NULL;
}
