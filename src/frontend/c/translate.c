// C and C++ to the entry form. Clang cannot compile the directives, so they pass through it in
// disguise:
//
//   preprocess -> parse the directives -> rewrite them as marker calls and outlined bodies
//     -> clang -> inline and simplify device code -> import -> raise the markers to ops
#include "frontend/c/clang.h"
#include "frontend/c/raise/raise.h"
#include "frontend/c/rewrite/rewrite.h"
#include "frontend/c/scan/omp_find.h"
#include "llvm/bridge.h"

static bool parse_directives(Pragmas found, Directives *directives) {
  int expected = directives->count + found.pragmas.count;
  VEC_FOR_EACH (pragma, found.pragmas) {
    pragma->directive = parse_directive(pragma, found.lines.items[pragma_index]);
    if (pragma->directive)
      vec_push(directives, pragma->directive);
  }
  return directives->count == expected;
}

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
  Pragmas acc;
  Findings findings;
} File;

static bool find_directives(File *file, Import *import, OpenMPFile *openmp) {
  Tokens source = file->lexed.tokens;
  for (Token *at = source.begin; at < source.end; at++)
    at->directive = NULL;
  return (!import->source->openmp_offload || find_openmp(source, &import->directives, openmp)) &&
         parse_directives(file->acc, &import->directives);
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
  Import import = {.source = source, .findings = &file->findings};
  OpenMPFile openmp = {0};
  if (!find_directives(file, &import, &openmp))
    return false;
  if (!file->acc.pragmas.count && !openmp.offloads)
    return true;
  if (!has_usable_language(file))
    return false;
  expect_import();
  expect_export();
  const char *rewritten = rewrite_source(file->lexed.tokens, &import.directives, &file->findings,
                                         source->language == LANGUAGE_CXX);
  LLVMModuleRef module = rewritten ? clang_compile(&file->clang, rewritten) : NULL;
  if (!module || !import_module(&import, module, result))
    return false;
  if (openmp.requirements)
    op_set_attr(result->module, OMP_REQUIRES, enum_attr(&omp_requirements, openmp.requirements));
  return raise_module(&import, result->module);
}

bool translate_c(const Source *source, Translation *result) {
  File file = {.clang.source = source};
  char *text = clang_preprocess(&file.clang);
  if (!text)
    return false;
  file.lexed = lex_source(text, source->path);
  file.acc = source->openacc ? find_acc_pragmas(file.lexed.tokens) : (Pragmas){0};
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
