// The sequences are Granlund and Montgomery's, and are exact for every dividend.
#include "passes/to_simt/division.h"

#include "dialect/gw/compute.h"
#include "dialect/llvm/build.h"

enum { MAX_DIVISORS = 24 };

// Device values. A signed division has `sign`, which is 0 or -1, and an unsigned one `first_shift`.
typedef struct {
  Value *divisor, *multiplier, *shift, *sign, *first_shift;
} Reciprocal;

static const Type *doubled(const Type *type) {
  return type_int(2 * (int)type->width);
}

Value *multiply_high(Builder *b, Value *lhs, Value *rhs, bool is_signed) {
  const Type *type = lhs->type, *wide = doubled(type);
  Value *(*extend)(Builder *, Value *, const Type *) =
      is_signed ? llvm_resize : llvm_resize_unsigned;
  lhs = extend(b, lhs, wide);
  Value *product = llvm_binary(b, OP_LLVM_MUL, lhs, extend(b, rhs, wide));
  return llvm_resize(b, llvm_binary(b, OP_LLVM_LSHR, product, llvm_int(b, wide, type->width)),
                     type);
}

Value *ceil_log2(Builder *b, Value *value) {
  Value *below = llvm_binary(b, OP_LLVM_SUB, value, llvm_int(b, value->type, 1));
  Value *zeros = llvm_intrinsic(b, "llvm.intr.ctlz", VALUES(below));
  op_set_attr(zeros->op, FIELD_is_zero_poison, attr_bool(false));
  return llvm_sub(b, llvm_int(b, value->type, value->type->width), zeros);
}

// The low half of `scale * 2^width / divisor + 1`. The scale has twice the divisor's width.
static Value *multiplier_for(Builder *b, Value *scale, Value *divisor) {
  const Type *type = divisor->type, *wide = scale->type;
  Value *dividend = llvm_binary(b, OP_LLVM_SHL, scale, llvm_int(b, wide, type->width));
  Value *whole = llvm_binary(b, OP_LLVM_UDIV, dividend, llvm_resize_unsigned(b, divisor, wide));
  return llvm_binary(b, OP_LLVM_ADD, llvm_resize(b, whole, type), llvm_int(b, type, 1));
}

static Value *wide_power_of_two(Builder *b, Value *exponent) {
  const Type *wide = doubled(exponent->type);
  return llvm_binary(b, OP_LLVM_SHL, llvm_int(b, wide, 1), llvm_resize_unsigned(b, exponent, wide));
}

static Value *sign_of(Builder *b, Value *value) {
  return llvm_binary(b, OP_LLVM_ASHR, value, llvm_int(b, value->type, value->type->width - 1));
}

static Value *with_sign(Builder *b, Value *value, Value *sign) {
  return llvm_binary(b, OP_LLVM_SUB, llvm_binary(b, OP_LLVM_XOR, value, sign), sign);
}

// The device may never divide by a divisor of 0, so the host must not either.
static Reciprocal *find_reciprocal(Op *region, Value *device_divisor, bool is_signed) {
  Value *divisor = compute_on_host(region, device_divisor);
  Reciprocal *reciprocal = NEW(Reciprocal);
  reciprocal->divisor = compute_pass_in(region, divisor);
  Builder host = builder_before(region), *b = &host;
  Value *zero = llvm_int(b, divisor->type, 0), *one = llvm_int(b, divisor->type, 1);
  divisor = llvm_select(b, llvm_icmp(b, EQ, divisor, zero), one, divisor);
  Value *sign = is_signed ? sign_of(b, divisor) : NULL;
  divisor = is_signed ? with_sign(b, divisor, sign) : divisor;
  Value *bits = ceil_log2(b, divisor), *shift = llvm_max(b, llvm_sub(b, bits, one), zero);
  Value *scale = wide_power_of_two(b, is_signed ? shift : bits);
  if (!is_signed)
    scale = llvm_binary(b, OP_LLVM_SUB, scale, llvm_resize_unsigned(b, divisor, scale->type));
  reciprocal->multiplier = compute_pass_in(region, multiplier_for(b, scale, divisor));
  reciprocal->shift = compute_pass_in(region, shift);
  if (is_signed)
    reciprocal->sign = compute_pass_in(region, sign);
  else
    reciprocal->first_shift = compute_pass_in(region, llvm_min(b, bits, one));
  return reciprocal;
}

static Value *divide(Builder *b, Value *dividend, const Reciprocal *by) {
  Value *high = multiply_high(b, dividend, by->multiplier, by->sign != NULL);
  if (by->sign) {
    Value *floor =
        llvm_binary(b, OP_LLVM_ASHR, llvm_binary(b, OP_LLVM_ADD, high, dividend), by->shift);
    return with_sign(b, llvm_binary(b, OP_LLVM_SUB, floor, sign_of(b, dividend)), by->sign);
  }
  Value *rest =
      llvm_binary(b, OP_LLVM_LSHR, llvm_binary(b, OP_LLVM_SUB, dividend, high), by->first_shift);
  return llvm_binary(b, OP_LLVM_LSHR, llvm_binary(b, OP_LLVM_ADD, high, rest), by->shift);
}

static void replace_division(Op *op, const Reciprocal *by) {
  Builder b = builder_before(op);
  Value *dividend = op_operand(op, 0), *result = divide(&b, dividend, by);
  if (op->code == OP_LLVM_SREM || op->code == OP_LLVM_UREM)
    result =
        llvm_binary(&b, OP_LLVM_SUB, dividend, llvm_binary(&b, OP_LLVM_MUL, result, by->divisor));
  op_replace(op, VALUES(result));
}

static bool is_signed_division(const Op *op) {
  return op->code == OP_LLVM_SDIV || op->code == OP_LLVM_SREM;
}

static bool can_multiply(const Op *op, const Op *region) {
  if (!is_signed_division(op) && op->code != OP_LLVM_UDIV && op->code != OP_LLVM_UREM)
    return false;
  Value *divisor = op_operand(op, 1);
  return (divisor->type == I32 || divisor->type == I64) && op_result(op, 0)->uses &&
         !match_int(divisor, NULL) && is_host_computable(region, divisor);
}

// A divisor may itself be a quotient, which the host must still find as one.
void multiply_to_divide(Op *region) {
  Ops ops = ops_preorder(region), divisions = {0};
  Map by_divisor[2] = {0}, by_division = {0};
  VEC_FOR_EACH (op, ops) {
    if (!can_multiply(op, region))
      continue;
    Map *known = &by_divisor[is_signed_division(op)];
    Value *divisor = op_operand(op, 1);
    if (!map_get(known, divisor) && by_divisor[0].count + by_divisor[1].count < MAX_DIVISORS)
      map_put(known, divisor, find_reciprocal(region, divisor, is_signed_division(op)));
    if (map_get(known, divisor)) {
      map_put(&by_division, op, map_get(known, divisor));
      vec_push(&divisions, op);
    }
  }
  VEC_FOR_EACH (op, divisions)
    replace_division(op, map_get(&by_division, op));
}
