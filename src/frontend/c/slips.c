// Slips that would otherwise show as a misplaced directive, or not at all.
#include "frontend/c/slips.h"

#include <strings.h>

static void warn_of_capitals(const Token *pragma, const char *family) {
  const char *word = token_text(pragma_tokens(pragma).begin);
  if (!pragma->file->is_system && strcasecmp(word, family) == 0 && !equals(word, family))
    diag_warning(token_loc(pragma), "'#pragma %s' is ignored; did you mean '#pragma %s'?", word,
                 family);
}

bool check_for_slips(const Clang *clang, Tokens source) {
  bool has_lone_bracket = false;
  for (const Token *at = source.begin; at < source.end; at++) {
    has_lone_bracket |= at->kind == TOKEN_PUNCTUATOR && !at->partner && is_any(at, "( ) [ ] { }");
    if (at->kind == TOKEN_PRAGMA && clang->source->openacc)
      warn_of_capitals(at, "acc");
    if (at->kind == TOKEN_PRAGMA && clang->source->openmp)
      warn_of_capitals(at, "omp");
  }
  return !has_lone_bracket || clang_check_original(clang);
}
