#include "support/diag.h"

#include "support/arena.h"

#include <stdbool.h>
#include <stdio.h>

static DiagHandler *current_handler = diag_print;
static void *handler_context;
static int error_count;
static WarningPolicy warning_policy;

void diag_print(Severity severity, Loc loc, const char *message, void *context) {
  static const char *const words[] = {"error", "warning", "note", "remark"};
  (void)context;
  if (loc.file && loc.column)
    fprintf(stderr, "%s:%u:%u: ", loc.file, loc.line, loc.column);
  else if (loc.file && loc.line)
    fprintf(stderr, "%s:%u: ", loc.file, loc.line);
  else if (loc.file)
    fprintf(stderr, "%s: ", loc.file);
  fprintf(stderr, "%s: %s\n", words[severity], message);
}

void diag_set_handler(DiagHandler *handler, void *context) {
  current_handler = handler;
  handler_context = context;
}

void diag_set_warning_policy(WarningPolicy policy) {
  warning_policy = policy;
}

static void report(Severity severity, Loc loc, const char *message) {
  static bool is_hidden;
  if (severity != DIAG_NOTE)
    is_hidden = severity == DIAG_WARNING && warning_policy == WARNINGS_HIDDEN;
  if (is_hidden)
    return;
  if (severity == DIAG_WARNING && warning_policy == WARNINGS_ARE_ERRORS) {
    severity = DIAG_ERROR;
    message = format("%s [-Werror=gangway]", message);
  }
  error_count += severity == DIAG_ERROR;
  current_handler(severity, loc, message, handler_context);
}

#define DEFINE_REPORTER(function, severity)                                                        \
  void function(Loc loc, const char *pattern, ...) {                                               \
    va_list args;                                                                                  \
    va_start(args, pattern);                                                                       \
    const char *message = vformat(pattern, args);                                                  \
    va_end(args);                                                                                  \
    report(severity, loc, message);                                                                \
  }

DEFINE_REPORTER(diag_error, DIAG_ERROR)
DEFINE_REPORTER(diag_warning, DIAG_WARNING)
DEFINE_REPORTER(diag_note, DIAG_NOTE)
DEFINE_REPORTER(diag_remark, DIAG_REMARK)

int diag_error_count(void) {
  return error_count;
}

void diag_clear_errors(void) {
  error_count = 0;
}
