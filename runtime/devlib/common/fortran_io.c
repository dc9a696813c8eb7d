// PRINT, WRITE and STOP, for device code; see fortran_line.h.
#include "fortran_line.h"

bool __gw_has_formats;

static bool has_format(const Line *line) {
  return __gw_has_formats && line->format;
}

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

__attribute__((noinline)) void __gw_put(Line *line, char c) {
  if (__gw_has_formats && line->string) {
    if (line->column == line->room)
      stop_at(line->file, line->source_line, "the output does not fit in the string");
    line->string[line->column++] = c;
    return;
  }
  if (line->length == PIECE_BYTES - 1)
    flush(line);
  line->pieces[line->count][line->length++] = c;
  line->column = c == '\n' ? 0 : line->column + 1;
}

static void begin_item(Line *line, bool is_text) {
  if (!is_text || !line->follows_text)
    __gw_put(line, ' ');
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

Line *__gw_begin_line(int unit, const char *file, int source_line) {
  if (unit != STANDARD_OUTPUT && unit != STANDARD_ERROR)
    stop_at(file, source_line, "device code can write only to the terminal");
  Line *line = malloc(sizeof *line);
  if (!line)
    stop_at(file, source_line, "too many threads print at once");
  memset(&line->count, 0, sizeof *line - offsetof(Line, count));
  line->file = file;
  line->source_line = source_line;
  return line;
}

Line *_FortranAioBeginExternalListOutput(int unit, const char *file, int source_line) {
  return __gw_begin_line(unit, file, source_line);
}

Line *_FortranAioBeginFlush(int unit, const char *file, int source_line) {
  Line *line = __gw_begin_line(unit, file, source_line);
  line->stays_on_line = true;
  return line;
}

int _FortranAioEndIoStatement(Line *line) {
  if (has_format(line))
    __gw_end_format(line);
  if (line->string) {
    fill_with_blanks(line->string + line->column, line->room - line->column, 1);
  } else {
    if (!line->stays_on_line)
      __gw_put(line, '\n');
    flush(line);
  }
  free(line);
  return 0;
}

bool _FortranAioOutputAscii(Line *line, const char *text, size_t length) {
  if (has_format(line)) {
    __gw_edit_text(line, text, (int64_t)length);
    return true;
  }
  begin_item(line, true);
  for (size_t i = 0; i < length; i++)
    __gw_put(line, text[i]);
  return true;
}

bool _FortranAioOutputLogical(Line *line, bool value) {
  if (has_format(line)) {
    __gw_edit_logical(line, value);
    return true;
  }
  begin_item(line, false);
  __gw_put(line, value ? 'T' : 'F');
  return true;
}

static bool output_integer(Line *line, int64_t value, int bytes) {
  if (has_format(line)) {
    __gw_edit_integer(line, value, bytes);
    return true;
  }
  begin_item(line, false);
  if (value < 0)
    __gw_put(line, '-');
  uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value, unit = 1;
  while (magnitude / unit >= 10)
    unit *= 10;
  for (; unit; unit /= 10)
    __gw_put(line, (char)('0' + magnitude / unit % 10));
  return true;
}

#define OUTPUT_INTEGER(bits)                                                                       \
  bool _FortranAioOutputInteger##bits(Line *line, int##bits##_t value) {                           \
    return output_integer(line, value, sizeof value);                                              \
  }
OUTPUT_INTEGER(8)
OUTPUT_INTEGER(16)
OUTPUT_INTEGER(32)
OUTPUT_INTEGER(64)

// `imaginary` is NULL for a real.
static bool output_number(Line *line, double real, const double *imaginary, bool is_double) {
  if (has_format(line)) {
    __gw_edit_real(line, real);
    if (imaginary)
      __gw_edit_real(line, *imaginary);
    return true;
  }
  begin_item(line, false);
  if (imaginary)
    __gw_put(line, '(');
  put_real(line, real, is_double);
  if (imaginary) {
    __gw_put(line, ',');
    put_real(line, *imaginary, is_double);
    __gw_put(line, ')');
  }
  return true;
}

#define OUTPUT_REAL(bits, Real)                                                                    \
  bool _FortranAioOutputReal##bits(Line *line, Real x) {                                           \
    return output_number(line, x, NULL, sizeof x == sizeof(double));                               \
  }                                                                                                \
  bool _FortranAioOutputComplex##bits(Line *line, Real x, Real y) {                                \
    return output_number(line, x, &(double){y}, sizeof x == sizeof(double));                       \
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
    return is_integer(array) ? output_integer(line, integer_at(x, bytes), (int)bytes)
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
      __gw_put(line, *words++);
    _FortranAioOutputAscii(line, text, length);
    _FortranAioEndIoStatement(line);
  }
  abort();
}

_Noreturn void _FortranAExit(int code) {
  _FortranAStopStatement(code, false, false);
}

_Noreturn void _FortranAAbort(void) {
  abort();
}

_Noreturn void _FortranAReportFatalUserError(const char *message, const char *file, int line) {
  stop_at(file, line, message);
}
