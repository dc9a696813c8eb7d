// C and C++ to the entry form. Clang cannot compile the directives, so they pass through it in
// disguise:
//
//   preprocess -> expand OpenMP's shorthands -> parse the directives
//     -> rewrite them as marker calls and outlined bodies
//     -> clang -> inline and simplify device code -> import -> raise the markers to ops
//
// findings.h says when these steps are taken more than once.
#include "frontend/c/clang.h"
#include "frontend/c/expand/expand.h"
#include "frontend/c/nvc.h"
#include "frontend/c/raise/raise.h"
#include "frontend/c/rewrite/rewrite.h"
#include "frontend/c/slips.h"
#include "frontend/directive/omp.h"
#include "llvm/bridge.h"

// Bodies become lambdas.
static bool has_lambdas(const Lexed *lexed) {
  VEC_FOR_EACH (macro, lexed->macros)
    if (equals(macro.name, "__cpp_lambdas"))
      return true;
  return false;
}

typedef struct {
  Clang clang;
  Lexed lexed;
  bool is_expanded;
  Pragmas acc;
  Findings findings;
  bool has_if_target;
} File;

static bool scan(const File *file, Unit *unit) {
  for (Token *at = unit->source.begin; at < unit->source.end; at++)
    at->directive = NULL;
  bool is_parsed = true;
  VEC_FOR_EACH (pragma, file->acc.pragmas)
    is_parsed &= scan_openacc(unit, pragma, file->acc.lines.items[pragma_index]);
  return is_parsed && (!file->clang.source->openmp_offload || scan_openmp(unit));
}

static bool has_usable_language(const File *file) {
  const Source *source = file->clang.source;
  if (source->language != LANGUAGE_CXX || has_lambdas(&file->lexed))
    return true;
  diag_error((Loc){.file = intern(source->path)}, "directives in C++ need -std=c++11 or later");
  return false;
}

// Its result counts only if it finds nothing new.
static bool attempt(File *file, Translation *result) {
  const Source *source = file->clang.source;
  Unit unit = {.source = file->lexed.tokens,
               .is_cxx = source->language == LANGUAGE_CXX,
               .compilation = describe_compilation(&file->lexed),
               .offloads = file->is_expanded,
               .findings = &file->findings};
  if (!scan(file, &unit))
    return false;
  if (!unit.offloads && !file->has_if_target)
    return true;
  if (!has_usable_language(file))
    return false;
  expect_import();
  expect_export();
  Rewritten rewritten = rewrite_source(&unit);
  LLVMModuleRef module = rewritten.text ? clang_compile(&file->clang, rewritten.text,
                                                        rewritten.questions, unit.findings)
                                        : NULL;
  Import import = {.source = source, .unit = &unit};
  if (!module || !import_module(&import, module, result))
    return false;
  if (unit.requirements)
    op_set_attr(result->module, OMP_REQUIRES, enum_attr(&omp_requirements, unit.requirements));
  return raise_module(&import, result->module);
}

// The parallel algorithms are written with directives, which count even if the user's do not.
static Pragmas wanted_pragmas(const Source *source, Tokens tokens) {
  Pragmas all = source->openacc || source->stdpar ? find_acc_pragmas(tokens) : (Pragmas){0};
  Pragmas wanted = {0};
  VEC_FOR_EACH (pragma, all.pragmas)
    if (source->openacc || is_stdpar_file(pragma->file->name)) {
      vec_push(&wanted.pragmas, pragma);
      vec_push(&wanted.lines, all.lines.items[pragma_index]);
    }
  return wanted;
}

bool translate_c(const Source *source, Translation *result) {
  File file = {.clang.source = source};
  char *text = clang_preprocess(&file.clang);
  if (!text)
    return false;
  char *plain = source->language == LANGUAGE_CXX ? rewrite_if_target(text, source->path) : NULL;
  // Clang cannot check such a file as it is written.
  file.has_if_target = file.clang.is_checked = plain;
  text = plain ? plain : text;
  if (!source->openmp_offload)
    file.lexed = lex_source(text, source->path);
  else if (!lex_expanded(text, source->path, &file.lexed, &file.is_expanded))
    return false;
  file.clang.may_be_refused =
      source->openmp_offload && (file.is_expanded || has_newer_openmp(file.lexed.tokens));
  file.clang.silencing_flags = silencing_flags(file.lexed.tokens);
  if (!check_for_slips(&file.clang, file.lexed.tokens))
    return false;
  file.acc = wanted_pragmas(source, file.lexed.tokens);
  if (!clang_expand_macros(&file.clang, &file.lexed, file.acc))
    return false;
  for (int errors = diag_error_count();;) {
    file.findings.has_news = false;
    bool is_done = attempt(&file, result);
    if (!file.findings.has_news || diag_error_count() > errors)
      return is_done;
    if (result->rest)
      LLVMDisposeModule(result->rest);
    *result = (Translation){0};
  }
}
