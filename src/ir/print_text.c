// The printer's buffer, and the spelling of strings, names and numbers.
#include "ir/parser.h"
#include "ir/printer.h"

#include <math.h>
#include <stdlib.h>

void printer_grow(Printer *p, size_t more) {
  p->capacity = 2 * (p->length + more) + 256;
  char *bytes = realloc(p->bytes, p->capacity);
  if (!bytes) {
    (void)fputs("error: out of memory\n", stderr);
    exit(1);
  }
  p->bytes = bytes;
}

Syntax printer_syntax(const Printer *p) {
  return p->options.syntax;
}

const Op *printer_op(const Printer *p) {
  return p->op;
}

void print_text(Printer *p, const char *text) {
  print_bytes(p, text, strlen(text));
}

void print_format(Printer *p, const char *pattern, ...) {
  for (size_t length = 64;;) {
    if (p->capacity - p->length <= length)
      printer_grow(p, length);
    va_list args;
    va_start(args, pattern);
    length = (size_t)vsnprintf(p->bytes + p->length, p->capacity - p->length, pattern, args);
    va_end(args);
    if (length < p->capacity - p->length) {
      p->length += length;
      return;
    }
  }
}

void print_integer(Printer *p, int64_t value) {
  char digits[24];
  char *start = digits + sizeof digits;
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  do
    *--start = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (value < 0)
    *--start = '-';
  print_bytes(p, start, (size_t)(digits + sizeof digits - start));
}

void print_newline(Printer *p) {
  print_char(p, '\n');
  for (int i = 0; i < p->indent; i++)
    print_bytes(p, "  ", 2);
}

void print_string(Printer *p, const char *bytes, size_t length) {
  static const char hex[] = "0123456789ABCDEF";
  print_char(p, '"');
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)bytes[i];
    if (c == '\\')
      print_bytes(p, "\\\\", 2);
    else if (c < ' ' || c > '~' || c == '"')
      print_bytes(p, (char[]){'\\', hex[c >> 4], hex[c & 15]}, 3);
    else
      print_char(p, (char)c);
  }
  print_char(p, '"');
}

void print_keyword_or_string(Printer *p, const char *name) {
  const char *end = bare_id_end(name);
  if (end != name && !*end)
    print_bytes(p, name, (size_t)(end - name));
  else
    print_string(p, name, strlen(name));
}

void print_symbol_name(Printer *p, const char *name) {
  print_char(p, '@');
  print_keyword_or_string(p, name);
}

// The bits of an infinity or NaN, or of any f32 or f64.
static void print_float_bits(Printer *p, const Type *type, double value) {
  union {
    double value;
    unsigned long long bits;
  } wide = {value};
  union {
    float value;
    unsigned bits;
  } narrow = {(float)value};
  unsigned sign = signbit(value) ? 0x8000 : 0;
  bool is_nan = isnan(value);
  if (type->width == 64)
    print_format(p, "0x%016llX", wide.bits);
  else if (type->width == 32)
    print_format(p, "0x%08X", narrow.bits);
  else if (type->width == 80)
    print_format(p, "0x%04X%c000000000000000", sign | 0x7FFF, is_nan ? 'C' : '8');
  else if (type->width == 128)
    print_format(p, "0x%04X%c%027d", sign | 0x7FFF, is_nan ? '8' : '0', 0);
  else if (equals(type->name, "bf16"))
    print_format(p, "0x%04X", narrow.bits >> 16);
  else
    print_format(p, "0x%04X", sign | (is_nan ? 0x7E00 : 0x7C00));
}

// All significant digits, laid out as LLVM's APFloat does. A whole number would lack its point.
static bool print_float_digits(Printer *p, double value, int precision) {
  char text[40];
  (void)snprintf(text, sizeof text, "%.*e", precision - 1, fabs(value));
  int exponent = (int)strtol(text + precision + 2, NULL, 10);
  char *digits = text + 1;
  digits[0] = text[0];
  int count = precision;
  while (count > 1 && digits[count - 1] == '0')
    count--;
  digits[count] = '\0';
  int padding = exponent + 1 - count;
  const char *sign = value < 0 ? "-" : "";
  if (padding > 3 || exponent >= precision || exponent < -3)
    print_format(p, "%s%c.%sE%+d", sign, *digits, count > 1 ? digits + 1 : "0", exponent);
  else if (padding >= 0)
    return false;
  else if (exponent >= 0)
    print_format(p, "%s%.*s.%s", sign, exponent + 1, digits, digits + exponent + 1);
  else
    print_format(p, "%s0.%.*s%s", sign, -exponent - 1, "000", digits);
  return true;
}

void print_float(Printer *p, const Attr *attr) {
  double value = attr->real;
  int64_t width = attr->type->width;
  if (!isfinite(value)) {
    print_float_bits(p, attr->type, value);
    return;
  }
  char text[40];
  (void)snprintf(text, sizeof text, "%.5e", value);
  double reread = strtod(text, NULL);
  const char *exponent = strchr(text, 'e');
  if (width <= 32 ? (float)reread == (float)value : reread == value)
    print_format(p, "%.*s0%s", (int)(exponent - text), text, exponent);
  else if (width != 32 && width != 64)
    print_format(p, "%.40e", value);
  else if (!print_float_digits(p, width == 32 ? (float)value : value, width == 32 ? 9 : 17))
    print_float_bits(p, attr->type, value);
}
