// Fortran source to the entry form. Flang lowers the language in three stages, and between them the
// steps of passes/passes.h lower what concerns the directives. docs/fortran.md has the outline.
#include "frontend/fortran/cuda/cuda.h"
#include "frontend/fortran/dialect/dialect.h"
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/flang/flang.h"
#include "frontend/fortran/modules/modules.h"
#include "frontend/fortran/openmp/steps.h"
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
          (strstr(hlfir, "omp.declare_target") || strstr(hlfir, "@omp_")));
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
  add_pending_recipes(module);
  add_external_routines(module, directives);
  raise_markers(module, directives);
  if (flang->source->openmp_offload && diag_error_count() == errors)
    raise_carriers(module, directives->openmp);
  return diag_error_count() == errors;
}

// The IR is in none of our forms yet, so there is none to verify.
static void run(const Flang *flang, Op *module, const char *pass) {
  PipelineOptions options = *flang->source->pipeline;
  options.verify_each = false;
  options.kept_form = ANY_FORM;
  run_pipeline(module, pass, &options);
}

static void change_hlfir(const Flang *flang, Op *module, const SourceDirectives *directives) {
  if (flang->source->stdpar)
    run(flang, module, "fortran-offload-concurrent-loops");
  if (flang->source->cuda) {
    read_cuda_notes(module, flang_module_folders(flang));
    run(flang, module, "cuda-prepare-device-code,cuda-place-variables,cuda-transfer-data");
  }
  import_intents(module, flang_module_folders(flang));
  run(flang, module, "fortran-associate-cray-pointees");
  run(flang, module, "fortran-inline-spreads");
  run(flang, module, "fortran-raise-unstructured-loops");
  if (flang->source->openmp_offload)
    settle_openmp_loops(module, directives->openmp);
  run(flang, module, "fortran-reallocate-on-host");
  run(flang, module, "fortran-inline-extremes");
  run(flang, module, "fortran-fuse-where-constructs");
  if (flang->source->checks_bounds)
    run(flang, module, "fortran-note-subscripts");
}

static void change_fir(const Flang *flang, Op *module) {
  const Source *source = flang->source;
  bool saves_locals = has_flag(source, "-fno-automatic") && device_scopes(module).count;
  const Op *unsaved = saves_locals ? flang_hlfir_without(flang, "-fno-automatic") : NULL;
  if (unsaved)
    unsave_device_locals(module, unsaved);
  if (source->checks_bounds)
    run(flang, module, "fortran-check-subscripts");
  run(flang, module, "fortran-erase-stray-clauses");
  run(flang, module, "fortran-zero-unset-scalars");
  run(flang, module, "fortran-follow-allocations");
  run(flang, module, "fortran-lower-attach-calls");
  run(flang, module, "fortran-inline-runtime-assignments");
  run(flang, module, "fortran-pass-host-variables");
  run(flang, module, "fortran-index-saved-values");
  run(flang, module, "fortran-convert-atomic-reads");
  run(flang, module, "fortran-raise-loops");
  run(flang, module, "fortran-choose-parallelism");
  run(flang, module, "fortran-settle-final-indices");
  run(flang, module, "fortran-own-do-variables");
  run(flang, module, "fortran-separate-concurrent-scratch");
  run(flang, module, "fortran-privatize-scratch-scalars");
  run(flang, module, "fortran-copy-private-types");
  run(flang, module, "fortran-place-temporaries");
  if (!has_flag(source, "-fwrapv"))
    run(flang, module, "fortran-promise-no-overflow");
  run(flang, module, "fortran-flush-before-device-output");
  run(flang, module, "fortran-lower-directives");
  run(flang, module, "fortran-select-devices");
  if (!has_flag(source, "-fstack-arrays"))
    run(flang, module, "fortran-place-automatic-arrays");
}

static Op *lower(Flang *flang, Op *module, const SourceDirectives *directives) {
  int errors = diag_error_count();
  Ops tables = set_type_tables_aside(module);
  if (!raise_directives(flang, module, directives))
    return NULL;
  change_hlfir(flang, module, directives);
  if (diag_error_count() != errors || !(module = flang_to_fir(flang, module)))
    return NULL;
  change_fir(flang, module);
  restore_type_tables(module, tables);
  if (diag_error_count() != errors || !(module = flang_to_llvm(flang, module)))
    return NULL;
  run(flang, module, "fortran-finish-entry-form");
  if (flang->source->cuda)
    run(flang, module, "cuda-build-kernels");
  declare_subscript_check(module);
  if (flang->source->openmp_offload) {
    replace_carriers(module, directives->openmp, flang->source);
    redirect_device_routines(module);
  }
  return diag_error_count() == errors ? module : NULL;
}

static bool take_directives(Flang *flang, const SourceDirectives **directives) {
  bool saves_locals = has_flag(flang->source, "-fno-automatic");
  char *text = flang_preprocess(flang);
  Rewritten rewritten =
      text ? rewrite_directives(flang->source, flang_module_folders(flang), text, saves_locals)
           : (Rewritten){0};
  *directives = rewritten.directives;
  if (rewritten.text)
    flang_show_messages(flang);
  return rewritten.directives && (!rewritten.text || flang_replace_source(flang, rewritten.text));
}

// From here on, the changed text counts as the user's own.
static bool adapt_source(Flang *flang, Modules *modules) {
  char *text = flang_preprocess(flang);
  Lines lines = text ? split_lines(text, flang->source->path) : (Lines){0};
  modules->folders = flang_module_folders(flang);
  if (!text || !find_modules(modules, lines))
    return false;
  if (modules->has_twins)
    flang_add_flag(flang, format("-I%s", temp_directory()));
  bool has_buffers = accept_buffers(&lines);
  bool has_changed = separate_edit_descriptors(lines) || has_buffers;
  if (flang->source->openacc) {
    has_changed |= regroup_atomic_updates(lines);
    has_changed |= place_declaratives(&lines);
  }
  if (!has_changed)
    return true;
  if (has_buffers) // the file may also define the procedure, with its array
    flang_add_flag(flang, "-Wno-external-interface-mismatch");
  flang_show_messages(flang);
  bool is_written = flang_replace_source(flang, text_of_lines(lines));
  flang->original = NULL;
  return is_written;
}

static size_t length_of_messages(const Flang *flang) {
  size_t length = 0;
  file_read(flang->messages, &length);
  return length;
}

// For a source that Flang has refused. Of two refusals, the shorter is nearer to the cause.
static const char *lower_with_extensions(Flang *flang, Lines lines) {
  Flang lenient = *flang;
  lenient.messages = temp_path("lenient.txt");
  flang_add_flag(&lenient, format("-I%s", temp_directory()));
  flang_add_flag(&lenient, "-flogical-abbreviations");
  flang_add_flag(&lenient, "-fxor-operator");
  if (!extend_intrinsics(lines) || !flang_replace_source(&lenient, text_of_lines(lines)))
    return NULL;
  lenient.original = flang->original;
  const char *path = flang_to_hlfir(&lenient);
  if (path)
    *flang = lenient;
  else
    flang_show_faults(2 * length_of_messages(&lenient) < length_of_messages(flang) ? &lenient
                                                                                   : flang);
  return path;
}

static bool compile_plainly(const Flang *flang, const Op *hlfir, Translation *result) {
  if (!flang->source->plain_command.count)
    return true;
  result->is_compiled = flang_compile(flang, hlfir);
  flang_show_messages(flang);
  return result->is_compiled;
}

static bool offloads(const Source *source) {
  return source->openacc || source->openmp_offload || source->stdpar;
}

static bool is_for_passes(const Flang *flang, const char *hlfir) {
  const Source *source = flang->source;
  if (source->needs_module)
    return true;
  return offloads(source) &&
         (flang->original || needs_passes(source, hlfir) ||
          (source->openacc && uses_declared_variable(hlfir, flang_module_folders(flang))));
}

static bool may_need_cuda(const Flang *flang, const SourceDirectives *directives) {
  return !flang->source->cuda && may_reach_notes(directives->lines, flang_module_folders(flang));
}

// The check marks the module, so it gets one of its own.
static bool does_without_cuda(const Flang *flang, const char *text, size_t length,
                              const char *path) {
  Op *module = parse_module(text, length, path, (ParseOptions){0});
  return module && check_without_cuda(module, flang_module_folders(flang));
}

static bool translate_by_hlfir(Flang *flang, const Modules *modules,
                               const SourceDirectives *directives, Translation *result) {
  const char *path = flang_to_hlfir(flang);
  bool is_extended = !path;
  path = path ? path : lower_with_extensions(flang, directives->lines);
  size_t length;
  const char *text = path ? file_read(path, &length) : NULL;
  if (!text || (may_need_cuda(flang, directives) && !does_without_cuda(flang, text, length, path)))
    return false;
  bool has_passes = is_for_passes(flang, text);
  if (!has_passes && !is_extended && !calls_gfortran(text, modules))
    return compile_plainly(flang, NULL, result);
  flang_show_messages(flang);
  Op *module = parse_module(text, length, path, (ParseOptions){0});
  if (!module)
    return false;
  inline_extensions(module);
  bridge_calls(module, modules, flang->source->path);
  if (!has_passes)
    return compile_plainly(flang, module, result);
  result->module = lower(flang, module, directives);
  return result->module != NULL;
}

bool translate_fortran(const Source *source, Translation *result) {
  Flang flang;
  Modules modules = {0};
  const SourceDirectives *directives = NULL;
  fir_types_reset();
  if (!flang_prepare(&flang, source) || (source->cuda && !adapt_cuda_source(&flang)) ||
      !adapt_source(&flang, &modules) || !take_directives(&flang, &directives))
    return false;
  source = flang.source;
  // Most files need nothing of us. If Flang refuses one, the longer way finds out why.
  bool is_plain = source->plain_command.count && !modules.link_names.count && !flang.original &&
                  !may_need_cuda(&flang, directives) &&
                  (!offloads(source) || is_plain_fortran(directives, flang_module_folders(&flang)));
  result->is_compiled = is_plain && flang_compile(&flang, NULL);
  if (result->is_compiled)
    flang_show_messages(&flang);
  return result->is_compiled || translate_by_hlfir(&flang, &modules, directives, result);
}
