// Messages about directives that no front end of ours reads.
#include "driver/driver.h"

#include "frontend/directive/omp_words.h"
#include "support/files.h"

#include <ctype.h>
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

// C and C++ are preprocessed first, so that a directive under `#ifdef _OPENACC` does not count and
// one in a header does.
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

// The start of the first match, or NULL.
static const char *find_line(const char *text, const char *pattern) {
  regex_t regex;
  if (!text || regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
    return NULL;
  regmatch_t found;
  bool is_found = regexec(&regex, text, 1, &found, 0) == 0;
  regfree(&regex);
  return is_found ? text + found.rm_so : NULL;
}

void warn_of_ignored_directives(const Options *options, const Source *source) {
  static bool warned;
  bool is_quiet = warned || options->no_warnings || options->declines_openacc;
  const char *text = is_quiet ? NULL : text_to_search(source);
  const char *pattern =
      source->language == LANGUAGE_FORTRAN ? "^([ \t]*!|[c*])\\$acc[ \t]" : "^ *#pragma acc[ \t]";
  const char *line = find_line(text, pattern);
  warned |= line != NULL;
  if (line)
    diag_warning(place_of(source->path, text, line),
                 "OpenACC directives are ignored without -acc; -noacc says that this is meant");
}

bool is_fixed_form(const Source *source) {
  bool is_fixed = has_word(".f .for .fpp .F .FOR .FPP", path_extension(source->path));
  VEC_FOR_EACH (flag, source->flags)
    is_fixed = equals(flag, "-ffixed-form") || (is_fixed && !equals(flag, "-ffree-form"));
  return is_fixed;
}

void warn_of_indented_sentinels(const Source *source) {
  if ((!source->openacc && !source->openmp) || !is_fixed_form(source))
    return;
  const char *text = file_read(source->path, NULL);
  const char *line =
      find_line(text, format("^[ \t]+!\\$(%s|%s)[ \t]", source->openacc ? "acc" : "omp",
                             source->openmp ? "omp" : "acc"));
  if (line)
    diag_warning(place_of(source->path, text, line),
                 "this line is a comment: in fixed form, a directive must start in column 1");
}

// Flang takes such a line for a statement, and says what that lacks.
void report_misspelt_openmp(const Source *source) {
  const char *text = file_read(source->path, NULL);
  for (const char *at = text; (at = find_line(at, "^([ \t]*!|[c*])\\$omp"));) {
    const char *line = at;
    at = strchr(at, '$') + strlen("$omp");
    for (int depth = 0; !strchr("\n!", *at);) {
      Text word = {0};
      for (; isalnum((unsigned char)*at) || *at == '_'; at++)
        text_add_char(&word, (char)tolower((unsigned char)*at));
      const char *advice = word.length && !depth ? suggest_openmp_word(text_string(&word)) : "";
      if (*advice)
        diag_error(place_of(source->path, text, line), "OpenMP has no '%s'%s", text_string(&word),
                   advice);
      depth += word.length ? 0 : (*at == '(') - (*at == ')');
      at += !word.length;
    }
  }
}
