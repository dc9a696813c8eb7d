// Integer and floating-point literals. One that an Attr's fields cannot hold exactly keeps its
// text.
#include "ir/op_info.h"
#include "ir/parser.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *start, *digits, *end;
  bool is_negative, is_hex, is_float, overflows;
  uint64_t magnitude;
} Literal;

static const char *skip_digits(const char *at) {
  while (is_digit(*at))
    at++;
  return at;
}

static Literal parse_literal(Parser *p) {
  Literal literal = {.start = p->at, .is_negative = *p->at == '-'};
  accept_char(p, '-');
  const char *at = literal.digits = p->at;
  if (!is_digit(*at))
    expected(p, "constant integer or floating point value");
  literal.is_hex = at[0] == '0' && at[1] == 'x' && isxdigit((unsigned char)at[2]);
  if (literal.is_hex || is_digit(at[1])) {
    char *end = NULL;
    errno = 0;
    literal.magnitude = strtoull(at, &end, literal.is_hex ? 16 : 10);
    literal.overflows = errno == ERANGE;
    at = end;
  } else {
    literal.magnitude = (uint64_t)(*at++ - '0');
  }
  if (*at == '.' && !literal.is_hex) {
    literal.is_float = true;
    at = skip_digits(at + 1);
    const char *exponent =
        *at == 'e' || *at == 'E' ? at + 1 + (at[1] == '+' || at[1] == '-') : NULL;
    if (exponent && is_digit(*exponent))
      at = skip_digits(exponent);
  }
  literal.end = at;
  advance_to(p, at);
  return literal;
}

static const char *spelling(Literal literal) {
  return intern(format("%s%.*s", literal.is_negative ? "-" : "",
                       (int)(literal.end - literal.digits), literal.digits));
}

static int64_t wrapped_value(Literal literal) {
  return (int64_t)(literal.is_negative ? 0 - literal.magnitude : literal.magnitude);
}

static bool fits(Literal literal, int64_t width, bool is_signed) {
  if (literal.overflows || width == 0)
    return !literal.overflows && literal.magnitude == 0;
  uint64_t half = (uint64_t)1 << (width - 1);
  if (literal.is_negative)
    return literal.magnitude <= half;
  return literal.magnitude <= (is_signed ? half - 1 : half - 1 + half);
}

bool next_is_integer(Parser *p) {
  return is_digit(p->at[*p->at == '-']);
}

int64_t parse_integer(Parser *p) {
  const char *start = p->at;
  Literal literal = next_is_integer(p) ? parse_literal(p) : (Literal){.is_float = true};
  if (literal.is_float)
    parse_error_at(p, start, "expected integer value");
  if (!fits(literal, 64, false))
    parse_error_at(p, start, "integer value too large");
  return wrapped_value(literal);
}

static const Attr *integer_attr(Parser *p, Literal literal, const Type *type) {
  if (type->kind != TYPE_INTEGER && type->kind != TYPE_INDEX)
    parse_error_at(p, literal.start, "integer literal not valid for specified type");
  if (literal.is_negative && type->flags == UNSIGNED)
    parse_error_at(p, literal.start,
                   "negative integer literal not valid for unsigned integer type");
  if (type->width > 64 && !fits(literal, 64, true))
    return attr_get((Attr){.kind = ATTR_INTEGER,
                           .type = type,
                           .integer = wrapped_value(literal),
                           .text = spelling(literal)});
  if (type->width <= 64 &&
      !fits(literal, type->width, type->flags == SIGNED || type->kind == TYPE_INDEX))
    parse_error_at(p, literal.start, "integer constant out of range for attribute");
  if (type->width == 0)
    return attr_get((Attr){.kind = ATTR_INTEGER, .type = type});
  return small_int(type, wrapped_value(literal));
}

static const Attr *spelled_float(const Type *type, double nearest, const char *text) {
  return attr_get((Attr){.kind = ATTR_FLOAT, .type = type, .real = nearest, .text = text});
}

static const Attr *float_from_bits(Parser *p, Literal literal, const Type *type) {
  if (!literal.is_hex)
    parse_error_at(p, literal.start,
                   "unexpected decimal integer literal for a floating point value");
  if (literal.is_negative)
    parse_error_at(p, literal.start, "hexadecimal float literal should not have a leading minus");
  if (type->width <= 64 && !fits(literal, type->width, false))
    parse_error_at(p, literal.start, "hexadecimal float constant out of range for type");
  union {
    uint64_t bits;
    double value;
  } wide = {literal.magnitude};
  union {
    uint32_t bits;
    float value;
  } narrow = {(uint32_t)literal.magnitude};
  double value = type == F64 ? wide.value : type == F32 ? narrow.value : NAN;
  return isnan(value) ? spelled_float(type, NAN, spelling(literal)) : attr_float(type, value);
}

// LLVM 22 prints a long double in decimal but reads decimals as doubles, so keep its bits.
static const char *long_double_bits(long double value, const Type *type) {
  unsigned char bytes[sizeof value];
  memcpy(bytes, &value, sizeof value);
  Text text = {0};
  text_add(&text, "0x");
  for (int64_t i = type->width / 8 - 1; i >= 0; i--)
    text_format(&text, "%02X", bytes[i]);
  return intern(text_string(&text));
}

static const Attr *float_from_decimal(Literal literal, const Type *type) {
  double sign = literal.is_negative ? -1 : 1;
  double value = sign * strtod(literal.digits, NULL);
  if (type == F64 || type == F32)
    return attr_float(type, type == F32 ? (float)value : value);
  long double precise = sign * strtold(literal.digits, NULL);
  bool is_long_double = type->width == (LDBL_MANT_DIG == 64 ? 80 : 128);
  if (precise == value && isfinite(value))
    return attr_float(type, value);
  return spelled_float(type, value,
                       is_long_double ? long_double_bits(precise, type) : spelling(literal));
}

const Attr *parse_number(Parser *p, const Type *type) {
  Literal literal = parse_literal(p);
  if (!type)
    type = accept_char(p, ':') ? parse_type(p) : literal.is_float ? F64 : I64;
  if (type->kind == TYPE_FLOAT)
    return literal.is_float ? float_from_decimal(literal, type) : float_from_bits(p, literal, type);
  if (literal.is_float)
    parse_error_at(p, literal.start, "floating point value not valid for specified type");
  return integer_attr(p, literal, type);
}
