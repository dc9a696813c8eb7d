// The one warning for OpenACC directives in a build without -acc. C and C++ are preprocessed first,
// so that a directive under `#ifdef _OPENACC` does not count and one in a header does.
#include "driver/driver.h"

#include "support/files.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

// Follows the line markers in text, up to `end`.
static Loc place_of(const char *path, const char *text, const char *end) {
  Loc loc = {.file = intern(path), .line = 1};
  for (const char *line = text; line < end; line = strchr(line, '\n') + 1) {
    char *rest = NULL;
    unsigned long number = starts_with(line, "# ") ? strtoul(line + 2, &rest, 10) : 0;
    if (rest && starts_with(rest, " \""))
      loc = (Loc){intern_bytes(rest + 2, strcspn(rest + 2, "\"\n")), (uint32_t)number, 0, NULL};
    else
      loc.line++;
  }
  return loc;
}

static const char *text_to_search(const Source *source) {
  if (source->language == LANGUAGE_FORTRAN)
    return file_read(source->path, NULL);
  // The compilation that follows reports whatever goes wrong here.
  Command command = {.output = temp_path("plain.i"), .errors = "/dev/null"};
  command_add(&command, llvm_tool("clang"), "-E", "-w");
  command_add_all(&command, source->flags);
  command_add(&command, source->path);
  return command_run(&command) == 0 ? file_read(command.output, NULL) : NULL;
}

void warn_of_ignored_directives(const Options *options, const Source *source) {
  static bool warned;
  bool is_quiet = warned || options->no_warnings || options->declines_openacc;
  const char *text = is_quiet ? NULL : text_to_search(source);
  const char *pattern =
      source->language == LANGUAGE_FORTRAN ? "^([ \t]*!|[c*])\\$acc[ \t]" : "^ *#pragma acc[ \t]";
  regex_t directive;
  if (!text || regcomp(&directive, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
    return;
  regmatch_t found;
  warned = regexec(&directive, text, 1, &found, 0) == 0;
  regfree(&directive);
  if (warned)
    diag_warning(place_of(source->path, text, text + found.rm_so),
                 "OpenACC directives are ignored without -acc; -noacc says that this is meant");
}
