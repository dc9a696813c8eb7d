// The files that a source includes, for build tools. Flang's -E names only those that hold code,
// and it writes no dependency files. Its table of source positions has them all.
#include "frontend/fortran/includes.h"

#include "frontend/fortran/directives/lines.h"
#include "frontend/fortran/flang/flang.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

// An entry is `[FROM..TO] (N bytes) -> file PATH replaces [FROM..TO] (N bytes)`.
static const char *included_in_entry(char *entry) {
  static const char file[] = " bytes) -> file ", replaces[] = " replaces [";
  char *path = strstr(entry, file), *end = NULL;
  if (!path)
    return NULL;
  path += strlen(file);
  for (char *at = path; (at = strstr(at, replaces)); at++)
    end = at;
  return end ? intern_bytes(path, (size_t)(end - path)) : NULL;
}

static bool find_includes(Flang *flang, const Source *source, Strings *paths) {
  char *text = flang_prepare(flang, source) ? flang_provenance(flang) : NULL;
  Map seen = {0};
  for (char *rest = text; rest;) {
    const char *path = included_in_entry(strsep(&rest, "\n"));
    if (path && set_add(&seen, path))
      vec_push(paths, path);
  }
  return text != NULL;
}

static bool has_flag(const Source *source, const char *names) {
  VEC_FOR_EACH (flag, source->dependency_flags)
    if (has_word(names, flag))
      return true;
  return false;
}

bool only_lists_includes(const Source *source) {
  return has_flag(source, "-M -MM");
}

// ---- Preprocessed text. Build tools compile it with the same flags, and so must find in it what
// the source said. Flang doubles backslashes, and breaks lines as if all were 72 columns wide.

static const char *with_single_backslashes(const char *line) {
  Text text = {0};
  for (; *line; line += starts_with(line, "\\\\") ? 2 : 1)
    text_add_char(&text, *line);
  return text_string(&text);
}

// 0 if there is no limit.
static size_t line_width(const Flang *flang) {
  enum { USUAL_WIDTH = 72 };
  const char *flag = flang_last_flag(flang, "-ffixed-line-length=");
  return flag ? strtoul(strchr(flag, '=') + 1, NULL, 10) : USUAL_WIDTH;
}

bool name_includes(const Source *source, const char *preprocessed, const char *output) {
  Flang flang;
  Strings paths = {0};
  char *code = find_includes(&flang, source, &paths) ? file_read(preprocessed, NULL) : NULL;
  if (!code)
    return false;
  LineWriter writer = {.width = line_width(&flang)};
  VEC_FOR_EACH (path, paths)
    text_format(&writer.text, "# 1 \"%s\"\n", path);
  bool has_escapes = flang_last_flag(&flang, "-fbackslash");
  Lines lines = split_lines(code, source->path);
  VEC_FOR_EACH (line, lines)
    write_line(&writer, line.loc, has_escapes ? line.text : with_single_backslashes(line.text));
  return file_write(output ? output : "-", text_string(&writer.text), writer.text.length);
}

// ---- Rules for make

static const char *quoted_for_make(const char *path) {
  Text text = {0};
  for (; *path; path++) {
    if (strchr(" \t#$", *path))
      text_add_char(&text, *path == '$' ? '$' : '\\');
    text_add_char(&text, *path);
  }
  return text_string(&text);
}

// The arguments of each use of the flag, joined to it or not.
static Strings arguments_of(const Source *source, const char *name) {
  Strings flags = source->dependency_flags, arguments = {0};
  for (int i = 0; i < flags.count; i++) {
    const char *joined = starts_with(flags.items[i], name) ? flags.items[i] + strlen(name) : NULL;
    if (joined && (*joined || i + 1 < flags.count))
      vec_push(&arguments, *joined ? joined : flags.items[++i]);
  }
  return arguments;
}

static void add_targets(Text *rule, const Source *source) {
  Strings targets = arguments_of(source, "-MT"), unquoted = arguments_of(source, "-MQ");
  if (!targets.count && !unquoted.count)
    vec_push(&unquoted, format("%s.o", path_stem(source->path)));
  VEC_FOR_EACH (target, unquoted)
    vec_push(&targets, quoted_for_make(target));
  VEC_FOR_EACH (target, targets)
    text_format(rule, "%s%s", target_index ? " " : "", target);
}

bool write_dependencies(const Source *source, const char *output) {
  Strings paths = {0}, files = arguments_of(source, "-MF");
  if (!has_flag(source, "-M -MM -MD -MMD"))
    return true;
  Flang flang;
  if (!find_includes(&flang, source, &paths))
    return false;
  Text rule = {0};
  add_targets(&rule, source);
  text_format(&rule, ": %s", quoted_for_make(source->path));
  VEC_FOR_EACH (path, paths)
    text_format(&rule, " \\\n  %s", quoted_for_make(path));
  text_add_char(&rule, '\n');
  for (int i = 0; i < paths.count && has_flag(source, "-MP"); i++)
    text_format(&rule, "%s:\n", quoted_for_make(paths.items[i]));
  if (files.count)
    output = vec_last(&files);
  else if (!only_lists_includes(source))
    output = format("%s.d", path_stem(source->path));
  return file_write(output ? output : "-", text_string(&rule), rule.length);
}
