// Messages to the user. Code that meets an error reports it and returns; whoever runs the next
// stage looks at diag_error_count().
#ifndef GANGWAY_SUPPORT_DIAG_H
#define GANGWAY_SUPPORT_DIAG_H

#include <stdint.h>

typedef struct {
  const char *file; // interned; NULL when unknown
  uint32_t line, column;
  const struct Attr *full; // the IR's own location when it says more, such as a debug scope
} Loc;

#define NO_LOC ((Loc){0})

// DIAG_REMARK is what -Minfo prints.
typedef enum { DIAG_ERROR, DIAG_WARNING, DIAG_NOTE, DIAG_REMARK } Severity;
typedef void DiagHandler(Severity severity, Loc loc, const char *message, void *context);

void diag_error(Loc loc, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void diag_warning(Loc loc, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void diag_note(Loc loc, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void diag_remark(Loc loc, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

// What becomes of warnings from now on. Hidden ones take their notes with them.
typedef enum { WARNINGS_SHOWN, WARNINGS_HIDDEN, WARNINGS_ARE_ERRORS } WarningPolicy;
void diag_set_warning_policy(WarningPolicy policy);

int diag_error_count(void);
void diag_clear_errors(void);

// The default handler: `file:line:column: severity: message` on standard error.
DiagHandler diag_print;
void diag_set_handler(DiagHandler *handler, void *context);

#endif
