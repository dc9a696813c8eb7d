// List-directed PRINT and STOP, for device code. A statement gathers its line and
// prints it with one printf, so that threads do not mix their items. Devices have no snprintf, so
// reals wait as numbers between pieces of text.
#include "fortran_descriptor.h"

enum { MAX_REALS = 4, PIECE_BYTES = 100, STANDARD_ERROR = 0, STANDARD_OUTPUT = 6 };

typedef struct {
  char pieces[MAX_REALS + 1][PIECE_BYTES];
  double reals[MAX_REALS];
  int count, length; // of the reals, and of the last piece
  bool is_double, follows_text;
  const char *file;
  int source_line;
} Line;

#define PRINT_PIECES(real)                                                                         \
  switch (line->count) {                                                                           \
  case 0:                                                                                          \
    printf("%s", text[0]);                                                                         \
    break;                                                                                         \
  case 1:                                                                                          \
    printf("%s" real "%s", text[0], x[0], text[1]);                                                \
    break;                                                                                         \
  case 2:                                                                                          \
    printf("%s" real "%s" real "%s", text[0], x[0], text[1], x[1], text[2]);                       \
    break;                                                                                         \
  case 3:                                                                                          \
    printf("%s" real "%s" real "%s" real "%s", text[0], x[0], text[1], x[1], text[2], x[2],        \
           text[3]);                                                                               \
    break;                                                                                         \
  default:                                                                                         \
    printf("%s" real "%s" real "%s" real "%s" real "%s", text[0], x[0], text[1], x[1], text[2],    \
           x[2], text[3], x[3], text[4]);                                                          \
  }

static __attribute__((noinline)) void flush(Line *line) {
  char (*text)[PIECE_BYTES] = line->pieces;
  const double *x = line->reals;
  text[line->count][line->length] = 0;
  if (line->is_double)
    PRINT_PIECES("%.16G")
  else
    PRINT_PIECES("%.8G")
  line->count = line->length = 0;
  line->is_double = false;
}

static __attribute__((noinline)) void put(Line *line, char c) {
  if (line->length == PIECE_BYTES - 1)
    flush(line);
  line->pieces[line->count][line->length++] = c;
}

static void begin_item(Line *line, bool is_text) {
  if (!is_text || !line->follows_text)
    put(line, ' ');
  line->follows_text = is_text;
}

static __attribute__((noinline)) void put_real(Line *line, double x, bool is_double) {
  if (line->count == MAX_REALS)
    flush(line);
  line->pieces[line->count][line->length] = 0;
  line->reals[line->count++] = x;
  line->length = 0;
  line->is_double |= is_double;
}

Line *_FortranAioBeginExternalListOutput(int unit, const char *file, int source_line) {
  if (unit != STANDARD_OUTPUT && unit != STANDARD_ERROR)
    stop_at(file, source_line, "device code can write only to the terminal");
  Line *line = malloc(sizeof *line);
  if (!line)
    stop_at(file, source_line, "too many threads print at once");
  line->file = file;
  line->source_line = source_line;
  line->count = line->length = 0;
  line->is_double = line->follows_text = false;
  return line;
}

int _FortranAioEndIoStatement(Line *line) {
  put(line, '\n');
  flush(line);
  free(line);
  return 0;
}

bool _FortranAioOutputAscii(Line *line, const char *text, size_t length) {
  begin_item(line, true);
  for (size_t i = 0; i < length; i++)
    put(line, text[i]);
  return true;
}

bool _FortranAioOutputLogical(Line *line, bool value) {
  begin_item(line, false);
  put(line, value ? 'T' : 'F');
  return true;
}

bool _FortranAioOutputInteger64(Line *line, int64_t value) {
  begin_item(line, false);
  if (value < 0)
    put(line, '-');
  uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value, unit = 1;
  while (magnitude / unit >= 10)
    unit *= 10;
  for (; unit; unit /= 10)
    put(line, (char)('0' + magnitude / unit % 10));
  return true;
}

#define OUTPUT_INTEGER(bits)                                                                       \
  bool _FortranAioOutputInteger##bits(Line *line, int##bits##_t value) {                           \
    return _FortranAioOutputInteger64(line, value);                                                \
  }
OUTPUT_INTEGER(8)
OUTPUT_INTEGER(16)
OUTPUT_INTEGER(32)

#define OUTPUT_REAL(bits, Real)                                                                    \
  bool _FortranAioOutputReal##bits(Line *line, Real x) {                                           \
    begin_item(line, false);                                                                       \
    put_real(line, x, sizeof x == sizeof(double));                                                 \
    return true;                                                                                   \
  }                                                                                                \
  bool _FortranAioOutputComplex##bits(Line *line, Real x, Real y) {                                \
    begin_item(line, false);                                                                       \
    put(line, '(');                                                                                \
    put_real(line, x, sizeof x == sizeof(double));                                                 \
    put(line, ',');                                                                                \
    put_real(line, y, sizeof y == sizeof(double));                                                 \
    put(line, ')');                                                                                \
    return true;                                                                                   \
  }
OUTPUT_REAL(32, float)
OUTPUT_REAL(64, double)

static bool output_element(Line *line, const Descriptor *array, const char *x) {
  int64_t bytes = array->element_bytes;
  switch (array->type) {
  case TYPE_FLOAT:
    return _FortranAioOutputReal32(line, *(const float *)x);
  case TYPE_DOUBLE:
    return _FortranAioOutputReal64(line, *(const double *)x);
  case TYPE_FLOAT_COMPLEX:
    return _FortranAioOutputComplex32(line, *(const float *)x, ((const float *)x)[1]);
  case TYPE_DOUBLE_COMPLEX:
    return _FortranAioOutputComplex64(line, *(const double *)x, ((const double *)x)[1]);
  case TYPE_CHAR:
    return _FortranAioOutputAscii(line, x, (size_t)bytes);
  default:
    if (!is_integer(array) && !is_logical(array))
      stop_at(line->file, line->source_line, "device code cannot print an item of this type");
    return is_integer(array) ? _FortranAioOutputInteger64(line, integer_at(x, bytes))
                             : _FortranAioOutputLogical(line, *x);
  }
}

bool _FortranAioOutputDescriptor(Line *line, const Descriptor *array) {
  for (int64_t i = 0, count = element_count(array); i < count; i++)
    output_element(line, array, element(array, i));
  return true;
}

// A kernel cannot end the program in an orderly way, so every STOP is a failure.
_Noreturn void _FortranAStopStatement(int code, bool is_error, bool is_quiet) {
  if (!is_quiet)
    printf("Fortran %s: code %d\n", is_error ? "ERROR STOP" : "STOP", code);
  abort();
}

_Noreturn void _FortranAStopStatementText(const char *text, size_t length, bool is_error,
                                          bool is_quiet) {
  if (!is_quiet) {
    Line *line = _FortranAioBeginExternalListOutput(STANDARD_ERROR, "STOP", 0);
    line->follows_text = true;
    const char *words = is_error ? "Fortran ERROR STOP: " : "Fortran STOP: ";
    while (*words)
      put(line, *words++);
    _FortranAioOutputAscii(line, text, length);
    _FortranAioEndIoStatement(line);
  }
  abort();
}

_Noreturn void _FortranAReportFatalUserError(const char *message, const char *file, int line) {
  stop_at(file, line, message);
}
