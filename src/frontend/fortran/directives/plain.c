// Tells from the preprocessed text that a file is plain Fortran, which saves lowering it twice. Any
// doubt leaves that to its IR.
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/directives/words.h"
#include "frontend/fortran/passes/passes.h"

#include <ctype.h>
#include <string.h>

static bool mentions_any(const char *text, const char *const *words, int count) {
  for (int i = 0; i < count; i++)
    if (strcasestr(text, words[i]))
      return true;
  return false;
}

static bool is_plain_module(const char *name, Strings folders, Map *seen) {
  static const char *const signs[] = {"!$acc declare", "acc_", "omp_"};
  const char *text = set_add(seen, intern(name)) ? read_module_file(name, folders) : NULL;
  if (text && mentions_any(text, signs, COUNT_OF(signs)))
    return false;
  Strings needs = needed_modules(text);
  VEC_FOR_EACH (need, needs)
    if (!is_plain_module(need, folders, seen))
      return false;
  return true;
}

// Any word may be a module's name, which in fixed form may follow USE without a blank.
static bool uses_plain_modules(const char *line, Strings folders, Map *seen) {
  for (const char *at = strcasestr(line, "use"); at && *at;) {
    Text word = {0};
    for (; is_name_character(*at); at++)
      text_add_char(&word, (char)tolower((unsigned char)*at));
    const char *name = text_string(&word);
    if (*name &&
        !(is_plain_module(name, folders, seen) &&
          (!starts_with(name, "use") || is_plain_module(name + strlen("use"), folders, seen))))
      return false;
    at += *at != 0;
  }
  return true;
}

bool is_plain_fortran(const SourceDirectives *directives, Strings module_folders) {
  static const char *const signs[] = {"!$acc", "!$omp", "acc_", "omp_", "concurrent", "submodule"};
  Map seen = {0};
  VEC_FOR_EACH (line, directives->lines)
    if (mentions_any(line.text, signs, COUNT_OF(signs)) ||
        !uses_plain_modules(line.text, module_folders, &seen))
      return false;
  return true;
}
