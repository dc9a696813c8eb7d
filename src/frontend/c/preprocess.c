// Clang leaves the macros in a pragma that it does not know. Its output would then not compile, and
// a compiler cache that goes by it would miss a change to one of them.
#include "frontend/c/preprocess.h"

#include "frontend/c/clang.h"
#include "support/files.h"

#include <string.h>

static bool expand_pragmas(Source source, Pragmas *found) {
  source.dependency_flags = (Strings){0};
  Clang clang = {.source = &source};
  char *text = clang_preprocess(&clang);
  if (!text)
    return false;
  Lexed lexed = lex_source(text, source.path);
  *found = find_acc_pragmas(lexed.tokens);
  return clang_expand_macros(&clang, &lexed, *found);
}

static bool is_line_of(const char *line, size_t length, const Token *pragma) {
  return (size_t)pragma->length == length && !memcmp(line, pragma->text, length);
}

// Flags change much of the text, but not the directives or their order.
static Text with_expanded_pragmas(const char *text, Pragmas found) {
  Text result = {0};
  for (int next = 0; *text;) {
    size_t length = strcspn(text, "\n"), indent = strspn(text, " ");
    const Token *pragma = next < found.pragmas.count ? found.pragmas.items[next] : NULL;
    bool is_pragma = pragma && is_line_of(text + indent, length - indent, pragma);
    if (is_pragma && !same_tokens(found.lines.items[next], pragma_tokens(pragma)))
      text_format(&result, "#pragma %s", spell(found.lines.items[next]));
    else
      text_append(&result, text, length);
    next += is_pragma;
    text += length;
    if (*text)
      text_add_char(&result, *text++);
  }
  return result;
}

static bool has_acc_pragmas(const char *text, const char *path) {
  return find_acc_pragmas(lex_source(arena_string(text, strlen(text)), path).tokens).pragmas.count;
}

bool preprocess_c(const Source *source, const char *output) {
  const char *path = clang_preprocess_for_user(&(Clang){.source = source});
  const char *text = path ? file_read(path, NULL) : NULL;
  Pragmas found = {0};
  if (!text ||
      (source->openacc && has_acc_pragmas(text, source->path) && !expand_pragmas(*source, &found)))
    return false;
  Text result = with_expanded_pragmas(text, found);
  return file_write(output ? output : "-", text_string(&result), result.length);
}
