// Gives Flang the respelt source; see cuda.h.
#include "frontend/fortran/cuda/cuda.h"

#include "frontend/fortran/directives/statements.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <string.h>

static bool has_notes(const char *module, Strings folders, Map *seen) {
  const char *text = set_add(seen, intern(module)) ? read_module_file(module, folders) : NULL;
  Strings needs = needed_modules(text);
  VEC_FOR_EACH (need, needs)
    if (has_notes(need, folders, seen))
      return true;
  return text && (strstr(text, "::" MEMORY_NOTE) || strstr(text, "::" TWIN_NOTE));
}

bool may_reach_notes(Lines lines, Strings folders) {
  Statements statements = split_statements(lines);
  Map seen = {0};
  VEC_FOR_EACH (statement, statements)
    if (has_words_at(&statement, 0, "submodule") ||
        (used_module(&statement) && has_notes(used_module(&statement), folders, &seen)))
      return true;
  return false;
}

// Only in its CUDA mode does Flang keep the lines that begin with `!$cuf` and `!@cuf`.
static char *preprocess(const Flang *flang) {
  Flang cuda = *flang;
  cuda.input = (Strings){0};
  if (ends_with(flang->input.items[1], "-cpp-input") && !flang_last_flag(flang, "-nocpp"))
    vec_push(&cuda.input, "-cpp");
  vec_push(&cuda.input, "-x");
  vec_push(&cuda.input, "cuda");
  vec_push(&cuda.input, vec_last(&flang->input));
  return flang_preprocess(&cuda);
}

bool adapt_cuda_source(Flang *flang) {
  const char *path = flang->source->path;
  char *text = preprocess(flang);
  if (!text)
    return false;
  Lines lines = split_lines(text, path);
  Strings folders = flang_module_folders(flang);
  int errors = diag_error_count();
  if (!respell_cuda(&lines, folders) && !is_cuda_file(path) && !may_reach_notes(lines, folders))
    return true;
  flang_show_messages(flang);
  // The user's own directives are gone by now, unless they are wanted.
  Source *source = arena_copy(flang->source, sizeof *source);
  source->openacc = source->needs_module = true;
  source->plain_command = (Strings){0};
  flang->source = source;
  flang_add_flag(flang, "-fopenacc");
  // Only Flang's library asks a descriptor for its allocator.
  flang_add_flag(flang, "-use-alloc-runtime");
  flang_add_flag(flang, "-mllvm");
  bool is_written =
      diag_error_count() == errors && flang_replace_source(flang, text_of_lines(lines));
  flang->original = NULL;
  return is_written;
}
