// Folding arith ops on scalars: integers of up to 64 bits, f32 and f64. What would be undefined or
// poison is left as it is.
#include "dialect/arith/arith.h"
#include "dialect/builtin/directives.h"
#include "dialect/llvm/build.h"

#include <math.h>

static const Fold no_fold;

typedef struct {
  int64_t as_signed;
  uint64_t as_unsigned;
} Integer;

static bool read_integer(const Value *value, Integer *integer) {
  int64_t bits = 0;
  if (!integer_of(value, &bits))
    return false;
  int64_t width = value->type->width;
  *integer = (Integer){width == 1 ? -bits : bits, (uint64_t)bits & (UINT64_MAX >> (64 - width))};
  return true;
}

static bool is_small_integer(const Type *type) {
  return (type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX) && type->width > 0 &&
         type->width <= 64;
}

static Fold to_integer(const Op *op, uint64_t bits) {
  const Type *type = op_result(op, 0)->type;
  return is_small_integer(type) ? (Fold){.constant = attr_int(type, (int64_t)bits)} : no_fold;
}

static Fold divide_signed(const Op *op, int64_t a, int64_t b) {
  int64_t lowest = (int64_t)(UINT64_MAX << (op_result(op, 0)->type->width - 1));
  if (b == 0 || (b == -1 && a == lowest))
    return no_fold;
  bool is_inexact = a % b != 0;
  bool is_negative = (a < 0) != (b < 0);
  int64_t rounding = op->code == OP_ARITH_CEILDIVSI    ? is_inexact && !is_negative
                     : op->code == OP_ARITH_FLOORDIVSI ? -(is_inexact && is_negative)
                                                       : 0;
  return to_integer(op, (uint64_t)(op->code == OP_ARITH_REMSI ? a % b : a / b + rounding));
}

static Fold divide_unsigned(const Op *op, uint64_t a, uint64_t b) {
  if (b == 0)
    return no_fold;
  return to_integer(
      op, op->code == OP_ARITH_REMUI ? a % b : a / b + (op->code == OP_ARITH_CEILDIVUI && a % b));
}

static Fold shift(const Op *op, Integer a, uint64_t count) {
  if (count >= (uint64_t)op_result(op, 0)->type->width)
    return no_fold;
  return to_integer(op, op->code == OP_ARITH_SHLI    ? a.as_unsigned << count
                        : op->code == OP_ARITH_SHRUI ? a.as_unsigned >> count
                                                     : (uint64_t)(a.as_signed >> count));
}

static Fold evaluate(const Op *op, Integer a, Integer b) {
  uint64_t x = a.as_unsigned;
  uint64_t y = b.as_unsigned;
  switch (op->code) {
  case OP_ARITH_ADDI:
    return to_integer(op, x + y);
  case OP_ARITH_SUBI:
    return to_integer(op, x - y);
  case OP_ARITH_MULI:
    return to_integer(op, x * y);
  case OP_ARITH_ANDI:
    return to_integer(op, x & y);
  case OP_ARITH_ORI:
    return to_integer(op, x | y);
  case OP_ARITH_XORI:
    return to_integer(op, x ^ y);
  case OP_ARITH_MAXSI:
  case OP_ARITH_MINSI:
    return to_integer(op, (a.as_signed > b.as_signed) == (op->code == OP_ARITH_MAXSI) ? x : y);
  case OP_ARITH_MAXUI:
  case OP_ARITH_MINUI:
    return to_integer(op, (x > y) == (op->code == OP_ARITH_MAXUI) ? x : y);
  case OP_ARITH_SHLI:
  case OP_ARITH_SHRSI:
  case OP_ARITH_SHRUI:
    return shift(op, a, y);
  case OP_ARITH_DIVUI:
  case OP_ARITH_CEILDIVUI:
  case OP_ARITH_REMUI:
    return divide_unsigned(op, x, y);
  default:
    return divide_signed(op, a.as_signed, b.as_signed);
  }
}

// What the op gives when its right operand is a certain constant, or equals its left.
typedef enum { GIVES_LEFT, GIVES_RIGHT, GIVES_ZERO } Outcome;
enum { SAME_OPERANDS = 2 };
static const struct {
  OpCode code;
  int right;
  Outcome outcome;
} identities[] = {
    {OP_ARITH_ADDI, 0, GIVES_LEFT},
    {OP_ARITH_SUBI, 0, GIVES_LEFT},
    {OP_ARITH_SUBI, SAME_OPERANDS, GIVES_ZERO},
    {OP_ARITH_MULI, 0, GIVES_RIGHT},
    {OP_ARITH_MULI, 1, GIVES_LEFT},
    {OP_ARITH_ANDI, 0, GIVES_RIGHT},
    {OP_ARITH_ANDI, -1, GIVES_LEFT},
    {OP_ARITH_ANDI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_ORI, 0, GIVES_LEFT},
    {OP_ARITH_ORI, -1, GIVES_RIGHT},
    {OP_ARITH_ORI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_XORI, 0, GIVES_LEFT},
    {OP_ARITH_XORI, SAME_OPERANDS, GIVES_ZERO},
    {OP_ARITH_SHLI, 0, GIVES_LEFT},
    {OP_ARITH_SHRSI, 0, GIVES_LEFT},
    {OP_ARITH_SHRUI, 0, GIVES_LEFT},
    {OP_ARITH_DIVSI, 1, GIVES_LEFT},
    {OP_ARITH_DIVUI, 1, GIVES_LEFT},
    {OP_ARITH_CEILDIVSI, 1, GIVES_LEFT},
    {OP_ARITH_CEILDIVUI, 1, GIVES_LEFT},
    {OP_ARITH_FLOORDIVSI, 1, GIVES_LEFT},
    {OP_ARITH_REMSI, 1, GIVES_ZERO},
    {OP_ARITH_REMUI, 1, GIVES_ZERO},
    {OP_ARITH_MAXSI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_MINSI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_MAXUI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_MINUI, SAME_OPERANDS, GIVES_LEFT},
    {OP_ARITH_MAXUI, 0, GIVES_LEFT},
    {OP_ARITH_MINUI, 0, GIVES_RIGHT},
};

// (a - b) + b and (a + b) - b are a.
static Fold fold_inverse(const Op *op) {
  if (op->code != OP_ARITH_ADDI && op->code != OP_ARITH_SUBI)
    return no_fold;
  const Op *inner =
      defined_by(op_operand(op, 0), op->code == OP_ARITH_ADDI ? OP_ARITH_SUBI : OP_ARITH_ADDI);
  return (Fold){.value = inner && op_operand(inner, 1) == op_operand(op, 1) ? op_operand(inner, 0)
                                                                            : NULL};
}

Fold fold_int_binary(const Op *op) {
  Value *left = op_operand(op, 0);
  Value *right = op_operand(op, 1);
  Integer a;
  Integer b;
  bool is_constant = read_integer(right, &b);
  if (is_constant && read_integer(left, &a))
    return evaluate(op, a, b);
  for (int i = 0; i < COUNT_OF(identities); i++) {
    int wanted = identities[i].right;
    Outcome outcome = identities[i].outcome;
    if (identities[i].code == op->code &&
        (wanted == SAME_OPERANDS ? left == right : is_constant && b.as_signed == wanted))
      return outcome == GIVES_ZERO ? to_integer(op, 0)
                                   : (Fold){.value = outcome == GIVES_LEFT ? left : right};
  }
  return fold_inverse(op);
}

static bool read_float(const Value *value, double *real) {
  const Attr *attr = constant_of(value);
  if (!attr || attr->text || (attr->type != F32 && attr->type != F64))
    return false;
  *real = attr->real;
  return true;
}

// A NaN's bits depend on the machine, so one is never made here.
static Fold to_float(const Op *op, double real) {
  const Type *type = op_result(op, 0)->type;
  return (type == F32 || type == F64) && !isnan(real) ? (Fold){.constant = attr_float(type, real)}
                                                      : no_fold;
}

static double evaluate_float(OpCode code, double a, double b) {
  bool a_is_less = a < b || (a == b && signbit(a));
  switch (code) {
  case OP_ARITH_ADDF:
    return a + b;
  case OP_ARITH_SUBF:
    return a - b;
  case OP_ARITH_MULF:
    return a * b;
  case OP_ARITH_DIVF:
    return a / b;
  case OP_ARITH_REMF:
    return fmod(a, b);
  case OP_ARITH_MINIMUMF:
  case OP_ARITH_MINNUMF:
    return a_is_less ? a : b;
  default:
    return a_is_less ? b : a;
  }
}

Fold fold_float_binary(const Op *op) {
  double a = 0;
  double b = 0;
  if (!read_float(op_operand(op, 1), &b))
    return no_fold;
  if (read_float(op_operand(op, 0), &a))
    return isunordered(a, b) ? no_fold : to_float(op, evaluate_float(op->code, a, b));
  bool is_identity = op->code == OP_ARITH_MULF || op->code == OP_ARITH_DIVF
                         ? b == 1
                         : b == 0 && op->code == (signbit(b) ? OP_ARITH_ADDF : OP_ARITH_SUBF);
  return (Fold){.value = is_identity ? op_operand(op, 0) : NULL};
}

Fold fold_negf(const Op *op) {
  double real = 0;
  const Op *inner = defined_by(op_operand(op, 0), OP_ARITH_NEGF);
  if (inner)
    return (Fold){.value = op_operand(inner, 0)};
  return read_float(op_operand(op, 0), &real) ? to_float(op, -real) : no_fold;
}

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

Fold fold_cmpi(const Op *op) {
  static const int truths[] = {
      [EQ] = EQUAL,    [NE] = LESS | GREATER,   [SLT] = LESS, [SLE] = LESS | EQUAL,
      [SGT] = GREATER, [SGE] = GREATER | EQUAL, [ULT] = LESS, [ULE] = LESS | EQUAL,
      [UGT] = GREATER, [UGE] = GREATER | EQUAL};
  int64_t predicate = op_int_attr(op, FIELD_predicate, EQ);
  Integer a = {0};
  Integer b = {0};
  if (op_operand(op, 0) != op_operand(op, 1) &&
      !(read_integer(op_operand(op, 0), &a) && read_integer(op_operand(op, 1), &b)))
    return no_fold;
  bool is_less = predicate >= ULT ? a.as_unsigned < b.as_unsigned : a.as_signed < b.as_signed;
  int order = is_less ? LESS : a.as_signed == b.as_signed ? EQUAL : GREATER;
  return to_integer(op, (truths[predicate] & order) != 0);
}

Fold fold_cmpf(const Op *op) {
  // Of false and the ordered predicates; the unordered ones follow in the same order.
  static const int ordered[] = {0,    EQUAL,        GREATER,        GREATER | EQUAL,
                                LESS, LESS | EQUAL, LESS | GREATER, LESS | EQUAL | GREATER};
  double a = 0;
  double b = 0;
  if (!read_float(op_operand(op, 0), &a) || !read_float(op_operand(op, 1), &b))
    return no_fold;
  int64_t predicate = op_int_attr(op, FIELD_predicate, 0);
  int truths = predicate <= FCMP_ORD   ? ordered[predicate]
               : predicate < FCMP_UNO  ? UNORDERED | ordered[predicate - FCMP_ORD]
               : predicate == FCMP_UNO ? UNORDERED
                                       : UNORDERED | ordered[FCMP_ORD];
  int order = isunordered(a, b) ? UNORDERED : a < b ? LESS : a == b ? EQUAL : GREATER;
  return to_integer(op, (truths & order) != 0);
}

Fold fold_select(const Op *op) {
  int64_t truth = 1;
  if (op_operand(op, 1) != op_operand(op, 2) && !integer_of(op_operand(op, 0), &truth))
    return no_fold;
  return (Fold){.value = op_operand(op, truth ? 1 : 2)};
}

static Fold cast_integer(const Op *op, Integer a) {
  bool is_single = op_result(op, 0)->type == F32;
  switch (op->code) {
  case OP_ARITH_EXTUI:
  case OP_ARITH_INDEX_CASTUI:
    return to_integer(op, a.as_unsigned);
  case OP_ARITH_SITOFP:
    return to_float(op, is_single ? (float)a.as_signed : (double)a.as_signed);
  case OP_ARITH_UITOFP:
    return to_float(op, is_single ? (float)a.as_unsigned : (double)a.as_unsigned);
  default:
    return to_integer(op, (uint64_t)a.as_signed);
  }
}

static Fold cast_float(const Op *op, double real) {
  const Type *type = op_result(op, 0)->type;
  double limit = is_small_integer(type) ? ldexp(1, (int)type->width - 1) : 0;
  if (op->code == OP_ARITH_FPTOSI && real >= -limit && real < limit)
    return to_integer(op, (uint64_t)(int64_t)real);
  if (op->code == OP_ARITH_FPTOUI && real >= 0 && real < 2 * limit)
    return to_integer(op, (uint64_t)real);
  bool is_exact = op->code == OP_ARITH_EXTF || (op->code == OP_ARITH_TRUNCF && (float)real == real);
  return is_exact ? to_float(op, real) : no_fold;
}

// Whether `outer` gives back the operand of `inner`, given that the types agree.
static bool undoes(const Op *outer, const Op *inner) {
  bool widens = op_operand(inner, 0)->type->width <= op_result(inner, 0)->type->width;
  switch (outer->code) {
  case OP_ARITH_TRUNCI:
    return inner->code == OP_ARITH_EXTSI || inner->code == OP_ARITH_EXTUI;
  case OP_ARITH_TRUNCF:
    return inner->code == OP_ARITH_EXTF;
  case OP_ARITH_BITCAST:
    return inner->code == outer->code;
  case OP_ARITH_INDEX_CAST:
  case OP_ARITH_INDEX_CASTUI:
    return inner->code == outer->code && widens && is_small_integer(op_result(inner, 0)->type);
  default:
    return false;
  }
}

Fold fold_arith_cast(const Op *op) {
  Value *input = op_operand(op, 0);
  const Op *inner = input->op;
  Integer integer;
  double real = 0;
  if (read_integer(input, &integer))
    return cast_integer(op, integer);
  if (read_float(input, &real))
    return cast_float(op, real);
  if (inner && inner->operands.count == 1 && op_operand(inner, 0)->type == op_result(op, 0)->type &&
      undoes(op, inner))
    return (Fold){.value = op_operand(inner, 0)};
  return (Fold){.value = input->type == op_result(op, 0)->type ? input : NULL};
}
