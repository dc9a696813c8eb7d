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

typedef struct {
  VEC(Token *) pragmas;
  VEC(Tokens) lines;
} Pragmas;

static Pragmas find_pragmas(Tokens source) {
  Pragmas found = {0};
  for (Token *at = source.begin; at < source.end; at++) {
    Tokens line = at->kind == TOKEN_PRAGMA ? pragma_tokens(at) : (Tokens){0};
    if (line.begin && is(line.begin, "acc")) {
      vec_push(&found.pragmas, at);
      vec_push(&found.lines, line);
    }
  }
  return found;
}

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

bool translate_c(const Source *source, Translation *result) {
  Clang clang = {.source = source};
  char *text = clang_preprocess(&clang);
  if (!text)
    return false;
  Lexed lexed = lex_source(text, source->path);
  Pragmas found = source->openacc ? find_pragmas(lexed.tokens) : (Pragmas){0};
  Import import = {.source = source};
  OpenMPFile openmp = {0};
  if (source->openmp_offload && !find_openmp(lexed.tokens, &import.directives, &openmp))
    return false;
  if (!found.pragmas.count && !openmp.offloads)
    return true;

  if (source->language == LANGUAGE_CXX && !has_lambdas(&lexed)) {
    diag_error((Loc){.file = intern(source->path)}, "directives in C++ need -std=c++11 or later");
    return false;
  }

  expect_import();
  expect_export();
  if (!clang_expand_macros(&clang, &lexed, found.pragmas.items, found.lines.items,
                           found.lines.count) ||
      !parse_directives(found, &import.directives))
    return false;
  const char *rewritten =
      rewrite_source(lexed.tokens, import.directives, source->language == LANGUAGE_CXX);
  LLVMModuleRef module = rewritten ? clang_compile(&clang, rewritten) : NULL;
  if (!module || !import_module(&import, module, result))
    return false;
  if (openmp.requirements)
    op_set_attr(result->module, OMP_REQUIRES, enum_attr(&omp_requirements, openmp.requirements));
  return raise_module(&import, result->module);
}
