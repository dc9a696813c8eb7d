// Reads Flang's messages; see repair.h. Repairs change characters in place, so every position stays
// right.
#include "frontend/fortran/repair.h"

#include "support/arena.h"
#include "support/diag.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *file, *text;
  uint32_t line, column;
} Message;

// The pattern's four groups are the file, the line, the column and the text.
static bool match_message(const char *line, const char *pattern, Message *message) {
  regex_t regex;
  regmatch_t groups[5];
  if (regcomp(&regex, pattern, REG_EXTENDED))
    return false;
  bool matches = regexec(&regex, line, COUNT_OF(groups), groups, 0) == 0;
  regfree(&regex);
  if (matches)
    *message = (Message){
        .file = intern_bytes(line + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so)),
        .line = (uint32_t)strtoul(line + groups[2].rm_so, NULL, 10),
        .column = (uint32_t)strtoul(line + groups[3].rm_so, NULL, 10),
        .text = line + groups[4].rm_so};
  return matches;
}

static const char *next_line(const char **text) {
  size_t length = strcspn(*text, "\n");
  const char *line = **text ? arena_string(*text, length) : NULL;
  *text += length + ((*text)[length] == '\n');
  return line;
}

void print_flang_messages(const char *messages) {
  for (const char *line; (line = next_line(&messages));) {
    Message message;
    if (starts_with(line, "PLEASE submit") || starts_with(line, "LLVM ERROR: aborting"))
      break;
    if (starts_with(line, "warning: OpenMP support for version"))
      continue;
    if (!match_message(line, "^error: loc\\(\"(.*)\":([0-9]+):([0-9]+)\\): (.*)", &message)) {
      fprintf(stderr, "%s\n", line);
      continue;
    }
    const char *cause = strstr(message.text, "not yet implemented: ");
    diag_error((Loc){message.file, message.line, message.column, NULL},
               "Flang cannot lower this: %s", cause ? strchr(cause, ':') + 2 : message.text);
  }
}

// ---- Repairs. `line` is where the line starts, and `at` what the message points to.

static void blank(char *from, const char *to) {
  for (; from < to; from++)
    *from = *from == '\n' || *from == '\r' ? *from : ' ';
}

// The parenthesis that closes the first one from `at` on, if that is on the same line.
static char *closing_parenthesis(char *at) {
  for (int depth = 0; *at && *at != '\n'; at++) {
    depth += (*at == '(') - (*at == ')');
    if (*at == ')' && depth == 0)
      return at;
  }
  return NULL;
}

static bool drop_clause(char *line, char *at) {
  (void)line;
  char *end = closing_parenthesis(at);
  if (!end)
    return false;
  end += 1 + strspn(end + 1, " \t");
  blank(at, end + (*end == ','));
  return true;
}

static bool drop_name(char *line, char *at) {
  char *end = at + strcspn(at, ",)\n"), *start = at;
  while (start > line && isblank((unsigned char)start[-1]))
    start--;
  if (*end == ',' || start[-1] == ',') {
    blank(start - (*end != ','), end + (*end == ','));
    return true;
  }
  if (*end != ')' || start[-1] != '(')
    return false;
  for (start--; isblank((unsigned char)start[-1]);)
    start--;
  while (isalpha((unsigned char)start[-1]))
    start--;
  return drop_clause(line, start);
}

// Only for a directive on one line.
static bool drop_directive(char *line, char *at) {
  char *end = at + strcspn(at, "\n");
  if (memchr(at, '&', (size_t)(end - at)))
    return false;
  blank(line, end);
  return true;
}

static bool drop_loop_directive(char *line, char *at) {
  const char *text = arena_string(at, strcspn(at, "\n"));
  return !strcasestr(text, "reduction") && !strcasestr(text, "private") && drop_directive(line, at);
}

// Flang says the same of a variable in two kinds of clause, which has no clear meaning.
static bool drop_repeated_private(char *line, char *at) {
  const char *text = arena_string(line, strcspn(line, "\n"));
  return !strcasestr(text, "firstprivate") && !strcasestr(text, "reduction") &&
         !strchr(text, '&') && drop_name(line, at);
}

static bool add_for_minus(char *line, char *at) {
  (void)line;
  char *minus = at + strcspn(at, "-\n");
  if (*minus == '-')
    *minus = '+';
  return *minus == '+';
}

static const struct {
  const char *message;
  bool (*apply)(char *line, char *at);
  const char *warning;
} repairs[] = {
    {"appears in more than one data-sharing clause", drop_repeated_private,
     "the variable is already private"},
    {"The minus reduction operator is deprecated", add_for_minus,
     "a reduction with - is one with +"},
    {"The CACHE directive must be inside a loop", drop_directive,
     "a cache directive outside a loop has no effect"},
    {"A DO loop must follow the LOOP directive", drop_loop_directive,
     "no DO loop follows this loop directive, so it has no effect"},
    {"REDUCTION clause is not allowed on the KERNELS directive", drop_clause,
     "'kernels' takes no reduction clause: the compiler finds its reductions itself"},
};

static bool repair(char *text, Message message) {
  char *line = text;
  for (uint32_t i = 1; line && i < message.line; i++)
    line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
  if (!line || message.column < 2 || message.column > strcspn(line, "\n") ||
      !memchr(line, '$', message.column))
    return false;
  for (int i = 0; i < COUNT_OF(repairs); i++)
    if (strstr(message.text, repairs[i].message) &&
        repairs[i].apply(line, line + message.column - 1)) {
      diag_warning((Loc){message.file, message.line, message.column, NULL}, "%s",
                   repairs[i].warning);
      return true;
    }
  return false;
}

int repair_directives(char *text, const char *path, const char *messages) {
  int count = 0;
  for (const char *line; (line = next_line(&messages));) {
    Message message;
    if (match_message(line, "^(.*):([0-9]+):([0-9]+): error: (.*)", &message) &&
        equals(path_base(message.file), path_base(path)))
      count += repair(text, message);
  }
  return count;
}
