// Formatted output, and output to a string, for device code.
#include "fortran_line.h"

#include <math.h>

BEGIN_SELDOM_RUN

enum { MAX_NESTING = 8, MAX_DIGITS = 1100, NONE = -1 };

typedef struct {
  char letter, second;
  int width, digits, exponent_digits; // or NONE
} Edit;

struct Format {
  const char *text;
  int length, at, reversion;
  struct {
    int start, left;
  } groups[MAX_NESTING];
  int depth, repeats, scale, blanks; // those of X are written only before something else
  bool shows_plus;
  Edit edit;
  // The number being written is 0.DIGITS times 10 to the `point`.
  char digits[MAX_DIGITS];
  int count, point;
};

static _Noreturn void refuse(const Line *line, const char *message) {
  stop_at(line->file, line->source_line, message);
}

static void repeat(Line *line, char c, int64_t count) {
  for (; count > 0 && line->format->blanks > 0; line->format->blanks--)
    __gw_put(line, ' ');
  for (; count > 0; count--)
    __gw_put(line, c);
}

// ---- Reading the format

static char peek(Format *format) {
  while (format->at < format->length && format->text[format->at] == ' ')
    format->at++;
  char c = format->at < format->length ? format->text[format->at] : 0;
  return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static bool take(Format *format, char c) {
  bool is_there = peek(format) == c;
  format->at += is_there;
  return is_there;
}

static int take_number(Format *format) {
  int number = NONE;
  for (char c; (c = peek(format)) >= '0' && c <= '9'; format->at++)
    number = 10 * (number == NONE ? 0 : number) + (c - '0');
  return number;
}

static void copy_literal(Line *line, char quote) {
  Format *format = line->format;
  while (format->at < format->length) {
    char c = format->text[format->at++];
    if (c == quote && (format->at == format->length || format->text[format->at] != quote))
      return;
    format->at += c == quote;
    repeat(line, c, 1);
  }
}

static void end_record(Line *line) {
  line->format->blanks = 0;
  if (line->string)
    refuse(line, "the format goes past the end of the string");
  __gw_put(line, '\n');
}

static void open_group(Line *line, int count, int item_start) {
  Format *format = line->format;
  if (format->depth == MAX_NESTING)
    refuse(line, "the format is nested too deeply for device code");
  if (format->depth <= 1)
    format->reversion = format->depth ? item_start : format->at;
  format->groups[format->depth].start = format->at;
  format->groups[format->depth++].left = count;
}

// Returns false at the end of the output.
static bool close_group(Line *line, bool has_item) {
  Format *format = line->format;
  if (format->depth > 1 && --format->groups[format->depth - 1].left > 0) {
    format->at = format->groups[format->depth - 1].start;
  } else if (format->depth > 1) {
    format->depth--;
  } else if (has_item) {
    if (!format->edit.letter)
      refuse(line, "the format has no edit descriptor for an item");
    end_record(line);
    format->at = format->reversion;
  } else {
    return false;
  }
  return true;
}

static void move_to_column(Line *line) {
  Format *format = line->format;
  int64_t column = line->column + format->blanks;
  bool is_left = take(format, 'L'), is_right = !is_left && take(format, 'R');
  int number = take_number(format);
  format->blanks += is_left ? -number : is_right ? number : (int)(number - 1 - column);
  if (format->blanks < 0)
    refuse(line, "device code cannot move back over what it has written");
}

static void read_edit(Format *format, char letter, int count) {
  char next = peek(format);
  Edit edit = {letter, letter == 'E' && (next == 'S' || next == 'N') ? next : 0, NONE, NONE, NONE};
  format->at += edit.second != 0;
  edit.width = take_number(format);
  edit.digits = take(format, '.') ? take_number(format) : NONE;
  if ((letter == 'E' || letter == 'G') && edit.digits != NONE && take(format, 'E'))
    edit.exponent_digits = take_number(format);
  format->edit = edit;
  format->repeats = count;
}

// Does what comes before the next descriptor of data.
static Edit advance(Line *line, bool has_item) {
  Format *format = line->format;
  while (format->repeats == 0) {
    int start = format->at, sign = take(format, '-') ? -1 : 1;
    int number = take(format, '*') ? INT32_MAX : take_number(format);
    int count = number == NONE ? 1 : number;
    char c = peek(format);
    format->at++;
    if (c == 0)
      refuse(line, "the format lacks its closing parenthesis");
    else if (c == '(')
      open_group(line, count, start);
    else if (c == ')' ? !close_group(line, has_item) : c == ':' && !has_item)
      break;
    else if (c == '\'' || c == '"')
      copy_literal(line, c);
    else if (c == 'H')
      for (; count > 0 && format->at < format->length; count--)
        repeat(line, format->text[format->at++], 1);
    else if (c == '/')
      for (; count > 0; count--)
        end_record(line);
    else if (c == 'X')
      format->blanks += count;
    else if (c == 'T')
      move_to_column(line);
    else if (c == 'P')
      format->scale = sign * number;
    else if (c == 'S')
      format->shows_plus = !take(format, 'S') && take(format, 'P');
    else if (c == '$')
      line->stays_on_line = true;
    else if (c != ',' && c != ')' && c != ':')
      read_edit(format, c, count);
  }
  format->repeats -= has_item;
  return format->edit;
}

void __gw_end_format(Line *line) {
  advance(line, false);
  repeat(line, ' ', line->stays_on_line && line->format->blanks-- > 0);
  free(line->format);
}

// ---- Items

// Pads on the left. Returns false after filling a field that is too narrow.
static bool make_room(Line *line, int width, int needed) {
  bool fits = width <= 0 || needed <= width;
  repeat(line, fits ? ' ' : '*', fits ? width - needed : width);
  return fits;
}

static void put_sign(Line *line, bool is_negative) {
  repeat(line, is_negative ? '-' : '+', is_negative || line->format->shows_plus);
}

static int digits_in(uint64_t number, unsigned base) {
  int count = 0;
  for (; number; number /= base)
    count++;
  return count;
}

static void put_number(Line *line, uint64_t number, unsigned base, int count) {
  while (count-- > 0) {
    uint64_t rest = number;
    for (int i = 0; i < count && rest; i++)
      rest /= base;
    repeat(line, (char)(rest % base < 10 ? '0' + rest % base : 'A' + rest % base - 10), 1);
  }
}

void __gw_edit_integer(Line *line, int64_t value, int bytes) {
  Edit edit = advance(line, true);
  unsigned base = edit.letter == 'B' ? 2 : edit.letter == 'O' ? 8 : edit.letter == 'Z' ? 16 : 10;
  if (base == 10 && edit.letter != 'I' && edit.letter != 'G')
    refuse(line, "the edit descriptor does not suit an integer");
  uint64_t magnitude = base != 10  ? (uint64_t)value & ~0ULL >> (64 - 8 * bytes)
                       : value < 0 ? -(uint64_t)value
                                   : (uint64_t)value;
  int least = edit.digits == NONE || edit.letter == 'G' ? 1 : edit.digits;
  int count = digits_in(magnitude, base) > least ? digits_in(magnitude, base) : least;
  bool has_sign = base == 10 && (value < 0 || line->format->shows_plus);
  if (!make_room(line, edit.width, has_sign + count))
    return;
  if (has_sign)
    put_sign(line, value < 0);
  put_number(line, magnitude, base, count);
}

void __gw_edit_logical(Line *line, bool value) {
  make_room(line, advance(line, true).width, 1);
  repeat(line, value ? 'T' : 'F', 1);
}

void __gw_edit_text(Line *line, const char *text, int64_t length) {
  Edit edit = advance(line, true);
  if (edit.letter != 'A' && edit.letter != 'G')
    refuse(line, "the edit descriptor does not suit a string");
  repeat(line, ' ', edit.width - length);
  for (int64_t i = 0; i < length && (edit.width <= 0 || i < edit.width); i++)
    repeat(line, text[i], 1);
}

// ---- Reals

// Every digit of a double: its significand is doubled, or multiplied by 5 for each halving.
static void expand(Format *format, double value) {
  enum { SIGNIFICAND_BITS = 53 };
  int exponent, count = 0;
  uint64_t rest = (uint64_t)ldexp(frexp(value, &exponent), SIGNIFICAND_BITS);
  char *digits = format->digits;
  exponent -= SIGNIFICAND_BITS;
  for (; rest; rest /= 10)
    digits[count++] = (char)(rest % 10);
  for (int turn = 0; turn < (exponent < 0 ? -exponent : exponent); turn++)
    for (int i = 0, carry = 0; i < count || carry; carry /= 10, i++) {
      carry += i < count ? digits[i] * (exponent < 0 ? 5 : 2) : 0;
      digits[i] = (char)(carry % 10);
      count += i == count;
    }
  for (int i = 0; i < count / 2; i++) {
    char low = digits[i];
    digits[i] = digits[count - 1 - i];
    digits[count - 1 - i] = low;
  }
  format->count = count;
  format->point = count && exponent < 0 ? count + exponent : count;
}

// To nearest, and ties to even.
static void keep_digits(Format *format, int kept) {
  char *digits = format->digits;
  if (kept >= format->count)
    return;
  bool is_more = kept > 0 && digits[kept - 1] % 2;
  for (int i = kept + 1; i < format->count && kept >= 0; i++)
    is_more |= digits[i] != 0;
  format->count = kept > 0 ? kept : 0;
  if (kept < 0 || digits[kept] < 5 || (digits[kept] == 5 && !is_more))
    return;
  while (format->count > 0 && digits[format->count - 1] == 9)
    format->count--;
  if (format->count == 0) {
    digits[format->count++] = 0;
    format->point++;
  }
  digits[format->count - 1]++;
}

// `before` of the digits come before the decimal point; if negative, zeros follow that.
static bool put_fixed(Line *line, bool is_negative, int width, int before, int after,
                      int trailing) {
  Format *format = line->format;
  int needed =
      (is_negative || format->shows_plus) + (before > 0 ? before : 0) + 1 + after + trailing;
  bool has_zero = before <= 0 && (needed < width || after == 0);
  if (!make_room(line, width, needed + has_zero))
    return false;
  put_sign(line, is_negative);
  repeat(line, '0', has_zero);
  for (int i = before > 0 ? 0 : before; i <= before + after; i++) {
    repeat(line, '.', i == before);
    repeat(line, (char)('0' + (i >= 0 && i < format->count ? format->digits[i] : 0)),
           i < before + after);
  }
  return true;
}

static void put_exponential(Line *line, Edit edit, bool is_negative) {
  Format *format = line->format;
  int before = edit.second ? 1 : format->scale;
  if (edit.second == 'N' && format->count)
    before = ((format->point - 1) % 3 + 3) % 3 + 1;
  int after = !edit.second && before > 0 ? edit.digits - before + 1 : edit.digits;
  int point = format->point;
  keep_digits(format, before + after);
  if (edit.second == 'N' && format->point != point)
    before = before % 3 + 1;
  int exponent = format->count ? format->point - before : 0;
  int magnitude = exponent < 0 ? -exponent : exponent, needed = digits_in((uint64_t)magnitude, 10);
  int count = edit.exponent_digits > 0 ? edit.exponent_digits : needed > 2 ? needed : 2;
  bool has_letter = edit.exponent_digits > 0 || count == 2 || edit.width <= 0;
  if (needed > count) {
    repeat(line, '*', edit.width);
  } else if (put_fixed(line, is_negative, edit.width, before, after, has_letter + 1 + count)) {
    repeat(line, edit.letter == 'D' ? 'D' : 'E', has_letter);
    repeat(line, exponent < 0 ? '-' : '+', 1);
    put_number(line, (uint64_t)magnitude, 10, count);
  }
}

static void put_special(Line *line, int width, double value) {
  const char *name = isnan(value) ? "NaN" : value < 0 ? "-Inf" : "Inf";
  if (make_room(line, width, 3 + (*name == '-')))
    for (; *name; name++)
      repeat(line, *name, 1);
}

void __gw_edit_real(Line *line, double value) {
  enum { ENOUGH_DIGITS = 17, USUAL_EXPONENT_ROOM = 4 };
  Format *format = line->format;
  Edit edit = advance(line, true);
  if (edit.letter != 'F' && edit.letter != 'E' && edit.letter != 'D' && edit.letter != 'G')
    refuse(line, "the edit descriptor does not suit a real");
  if (!isfinite(value)) {
    put_special(line, edit.width, value);
    return;
  }
  edit.digits = edit.digits == NONE ? ENOUGH_DIGITS : edit.digits;
  expand(format, fabs(value));
  if (edit.letter == 'F') {
    format->point += format->scale;
    keep_digits(format, format->point + edit.digits);
    put_fixed(line, signbit(value), edit.width, format->count ? format->point : 0, edit.digits, 0);
    return;
  }
  if (edit.letter == 'G')
    keep_digits(format, edit.digits);
  if (edit.letter == 'G' && format->point >= 0 && format->point <= edit.digits) {
    int room = edit.exponent_digits > 0 ? edit.exponent_digits + 2 : USUAL_EXPONENT_ROOM;
    room = edit.width > 0 ? room : 0;
    if (put_fixed(line, signbit(value), edit.width, format->point,
                  edit.digits - (format->count ? format->point : 1), room))
      repeat(line, ' ', room);
    return;
  }
  if (edit.letter == 'G')
    expand(format, fabs(value));
  put_exponential(line, edit, signbit(value));
}

// ---- Statements

static Line *with_format(Line *line, const char *text, size_t length, const Descriptor *array) {
  Format *format = line->format = (Format *)allocate(sizeof *format, line->file, line->source_line);
  memset(format, 0, offsetof(Format, digits));
  format->text = array ? array->base : text;
  format->length = (int)(array ? array->element_bytes * element_count(array) : (int64_t)length);
  __gw_has_formats = true;
  return line;
}

Line *_FortranAioBeginExternalFormattedOutput(const char *text, size_t length,
                                              const Descriptor *array, int unit, const char *file,
                                              int source_line) {
  return with_format(__gw_begin_line(unit, file, source_line), text, length, array);
}

Line *_FortranAioBeginInternalFormattedOutput(char *string, size_t room, const char *text,
                                              size_t length, const Descriptor *array, void *scratch,
                                              size_t scratch_bytes, const char *file,
                                              int source_line) {
  (void)scratch, (void)scratch_bytes;
  Line *line = __gw_begin_line(STANDARD_OUTPUT, file, source_line);
  line->string = string;
  line->room = (int64_t)room;
  return with_format(line, text, length, array);
}

Line *_FortranAioBeginInternalListOutput(char *string, size_t room, void *scratch,
                                         size_t scratch_bytes, const char *file, int source_line) {
  static const char list[] = "(*(1X,G0))";
  return _FortranAioBeginInternalFormattedOutput(string, room, list, sizeof list - 1, NULL, scratch,
                                                 scratch_bytes, file, source_line);
}

bool _FortranAioSetAdvance(Line *line, const char *answer, size_t length) {
  line->stays_on_line = length && (*answer == 'n' || *answer == 'N');
  return true;
}

END_SELDOM_RUN
