// An output statement of device code. It gathers its line and prints it with one printf, so that
// threads do not mix their items. Devices have no snprintf, so the reals of a list-directed
// statement wait as numbers between pieces of text.
#ifndef GANGWAY_DEVLIB_FORTRAN_LINE_H
#define GANGWAY_DEVLIB_FORTRAN_LINE_H

#include "fortran_descriptor.h"

enum { MAX_REALS = 4, PIECE_BYTES = 100, STANDARD_ERROR = 0, STANDARD_OUTPUT = 6 };

typedef struct Format Format;

typedef struct {
  char pieces[MAX_REALS + 1][PIECE_BYTES];
  double reals[MAX_REALS];
  int count, length; // of the reals, and of the last piece
  int64_t column;    // characters so far, without those of the waiting reals
  bool is_double, follows_text, stays_on_line;
  const char *file;
  int source_line;
  Format *format; // or NULL
  char *string;   // that is written instead of the terminal, or NULL
  int64_t room;
} Line;

// Only statements with a format or a string set it, so LLVM drops their code from other programs.
extern bool __gw_has_formats;

Line *__gw_begin_line(int unit, const char *file, int source_line);
void __gw_put(Line *line, char c);

// ---- fortran_format.c. Each takes the next edit descriptor.

void __gw_edit_integer(Line *line, int64_t value, int bytes);
void __gw_edit_real(Line *line, double value);
void __gw_edit_logical(Line *line, bool value);
void __gw_edit_text(Line *line, const char *text, int64_t length);
void __gw_end_format(Line *line);

#endif
