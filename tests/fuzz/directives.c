// A libFuzzer target for everything that reads C and C++ before clang does: the tokenizer, the
// directive parser, the statement scanner and the rewriter. tests/frontend/fuzz.test builds it.
#include "frontend/c/rewrite/rewrite.h"

#include <stdint.h>

static void ignore(Severity severity, Loc loc, const char *message, void *context) {
  (void)severity, (void)loc, (void)message, (void)context;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  diag_set_handler(ignore, NULL);
  Tokens source = lex_source(arena_string((const char *)bytes, size), "fuzz.c").tokens;
  Unit unit = {.source = source, .is_cxx = size % 2, .findings = &(Findings){0}};
  for (Token *at = source.begin; at < source.end; at++)
    if (at->kind == TOKEN_PRAGMA && is(pragma_tokens(at).begin, "acc"))
      scan_openacc(&unit, at, pragma_tokens(at));
  if (scan_openmp(&unit))
    rewrite_source(&unit);
  diag_clear_errors();
  ir_reset();
  return 0;
}
