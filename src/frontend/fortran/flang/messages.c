// Passes Flang's messages on, in our form where they have another.
#include "frontend/fortran/flang/messages.h"

#include "support/arena.h"
#include "support/diag.h"
#include "support/text.h"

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
