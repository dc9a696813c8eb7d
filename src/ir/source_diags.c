// An expectation reads `expected-KIND[-re] [@+N|@-N|@above|@below|@unknown] {{text}}`. With `-re`,
// each `{{...}}` inside the text is a regular expression.
#include "ir/source_diags.h"

#include "support/arena.h"
#include "support/text.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN_LINE = 1000 };
static const char *const severities[] = {"error", "warning", "note", "remark"};

static Strings lines_of(Source *source) {
  for (const char *at = source->lines.count ? NULL : source->text; at;) {
    vec_push(&source->lines, at);
    at = strchr(at, '\n');
    at = at ? at + 1 : NULL;
  }
  return source->lines;
}

// -1 for a place outside the text.
static int line_index(Source *source, Loc loc) {
  int64_t index = (int64_t)loc.line - 1 - source->lines_before;
  return loc.file == source->file && index >= 0 && index < lines_of(source).count ? (int)index : -1;
}

void diag_print_with_caret(Severity severity, Loc loc, const char *message, void *context) {
  diag_print(severity, loc, message, NULL);
  int index = line_index(context, loc);
  const char *line = index < 0 ? "" : lines_of(context).items[index];
  size_t length = strcspn(line, "\r\n");
  if (!length || length > LONGEST_SHOWN_LINE || !loc.column || loc.column > length + 1)
    return;
  char *margin = arena_alloc(loc.column);
  for (size_t i = 0, width = 0; i + 1 < loc.column; i++)
    if ((line[i] & 0xC0) != 0x80) // not the rest of a UTF-8 character
      margin[width++] = line[i] == '\t' ? '\t' : ' ';
  (void)fprintf(stderr, "%.*s\n%s^\n", (int)length, line, margin);
}

typedef struct {
  Severity severity;
  Loc written_at;
  int target; // a line's index, or -1 for no line
  const char *text;
  bool is_regex, is_met;
} Expectation;

struct Expectations {
  Source *source;
  VEC(Expectation) list;
  bool failed;
};

static const char *regex_for(const char *text) {
  Text regex = {0};
  while (*text) {
    const char *close = starts_with(text, "{{") ? strstr(text, "}}") : NULL;
    if (close)
      text_format(&regex, "(%.*s)", (int)(close - text - 2), text + 2);
    else
      text_format(&regex, strchr("\\^$.|?*+()[{", *text) ? "\\%c" : "%c", *text);
    text = close ? close + 2 : text + 1;
  }
  return text_string(&regex);
}

static bool matches(const Expectation *expectation, const char *message) {
  if (!expectation->is_regex)
    return strstr(message, expectation->text) != NULL;
  regex_t regex;
  if (regcomp(&regex, regex_for(expectation->text), REG_EXTENDED | REG_NOSUB))
    return false;
  bool found = regexec(&regex, message, 0, NULL, 0) == 0;
  regfree(&regex);
  return found;
}

static void check_diagnostic(Severity severity, Loc loc, const char *message, void *context) {
  Expectations *all = context;
  int index = line_index(all->source, loc);
  Expectation *repeated = NULL;
  for (Expectation *e = all->list.items; e && e < all->list.items + all->list.count; e++)
    if (e->severity == severity && e->target == index && matches(e, message)) {
      repeated = e;
      if (!e->is_met)
        break;
    }
  if (repeated)
    repeated->is_met = true;
  // A note only adds to another diagnostic, so it need not be expected.
  if (repeated || severity == DIAG_NOTE)
    return;
  all->failed = true;
  diag_print_with_caret(DIAG_ERROR, loc, format("unexpected %s: %s", severities[severity], message),
                        all->source);
}

static const char *find_marker(const char *line, Severity *severity) {
  const char *marker = memmem(line, strcspn(line, "\n"), "expected-", strlen("expected-"));
  for (int i = 0; marker && i < COUNT_OF(severities); i++)
    if (starts_with(marker + strlen("expected-"), severities[i])) {
      *severity = (Severity)i;
      return marker;
    }
  return NULL;
}

static int nearest_plain_line(Strings lines, int index, int step) {
  Severity unused = DIAG_ERROR;
  while (index >= 0 && index < lines.count && find_marker(lines.items[index], &unused))
    index += step;
  return index;
}

static void read_expectation(Expectations *all, int index) {
  Strings lines = all->source->lines;
  const char *line = lines.items[index];
  Expectation e = {.target = index};
  const char *marker = find_marker(line, &e.severity);
  const char *rest = marker ? arena_string(marker, strcspn(marker, "\n")) : "";
  const char *open = strstr(rest, "{{");
  const char *close = strrchr(rest, '}');
  if (!open || !close || close < open + 3 || close[-1] != '}')
    return;
  const char *head = arena_string(rest, (size_t)(open - rest));
  const char *place = strchr(head, '@');
  if (place && starts_with(place, "@unknown"))
    e.target = -1;
  else if (place && (place[1] == 'a' || place[1] == 'b'))
    e.target = nearest_plain_line(lines, index, place[1] == 'a' ? -1 : 1);
  else if (place)
    e.target += (int)(strtol(place + 1, NULL, 10) % lines.count);
  e.is_regex = strstr(head, "-re ") || strstr(head, "-re@") || ends_with(head, "-re");
  e.text = arena_string(open + 2, (size_t)(close - open - 3));
  e.written_at = (Loc){.file = all->source->file,
                       .line = (uint32_t)(all->source->lines_before + index + 1),
                       .column = (uint32_t)(marker - line + 1)};
  vec_push(&all->list, e);
}

Expectations *expect_diagnostics(Source *source) {
  Expectations *all = NEW(Expectations);
  all->source = source;
  for (int i = 0; i < lines_of(source).count; i++)
    read_expectation(all, i);
  diag_set_handler(check_diagnostic, all);
  return all;
}

bool expectations_met(Expectations *expectations) {
  VEC_FOR_EACH (e, expectations->list)
    if (!e.is_met) {
      expectations->failed = true;
      diag_print_with_caret(
          DIAG_ERROR, e.written_at,
          format("expected %s \"%s\" was not produced", severities[e.severity], e.text),
          expectations->source);
    }
  return !expectations->failed;
}
