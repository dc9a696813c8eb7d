// The builders of constants, arithmetic, comparisons and casts.
#include "dialect/llvm/build.h"

static Value *build_value(Builder *b, OpCode code, Values operands, const Type *type) {
  return op_result(build(b, code, operands, TYPES(type)), 0);
}

bool match_int(const Value *value, int64_t *out) {
  if (!value->op || (value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_INDEX))
    return false;
  const Attr *attr = NULL;
  if (value->op->code == OP_LLVM_CONSTANT || value->op->code == OP_ARITH_CONSTANT)
    attr = op_attr(value->op, FIELD_value);
  else if (value->op->code == OP_LLVM_ZERO)
    attr = attr_int(value->type, 0);
  if (!attr || attr->kind != ATTR_INTEGER || attr->text)
    return false;
  if (out)
    *out = attr->integer;
  return true;
}

bool is_int(const Value *value, int64_t expected) {
  int64_t actual = 0;
  return match_int(value, &actual) && actual == expected;
}

static Value *constant(Builder *b, const Attr *attr) {
  Value *value = build_value(b, OP_LLVM_CONSTANT, NO_VALUES, attr->type);
  op_set_attr(value->op, FIELD_value, attr);
  return value;
}

Value *llvm_int(Builder *b, const Type *type, int64_t value) {
  return constant(b, attr_int(type, value));
}

Value *llvm_i32(Builder *b, int64_t value) {
  return llvm_int(b, I32, value);
}

Value *llvm_i64(Builder *b, int64_t value) {
  return llvm_int(b, I64, value);
}

Value *llvm_float(Builder *b, const Type *type, double value) {
  // Any wider or narrower type takes a double's value exactly or by rounding.
  if (type != F32 && type != F64)
    return llvm_cast(b, type->width > 64 ? OP_LLVM_FPEXT : OP_LLVM_FPTRUNC,
                     llvm_float(b, F64, value), type);
  return constant(b, attr_float(type, value));
}

Value *llvm_zero(Builder *b, const Type *type) {
  if (type->kind == TYPE_INTEGER)
    return llvm_int(b, type, 0);
  if (type == F32 || type == F64)
    return llvm_float(b, type, 0);
  return build_value(b, OP_LLVM_ZERO, NO_VALUES, type);
}

Value *llvm_undef(Builder *b, const Type *type) {
  return build_value(b, OP_LLVM_UNDEF, NO_VALUES, type);
}

static uint64_t unsigned_value(const Type *type, int64_t value) {
  return type->width < 64 ? (uint64_t)value & (((uint64_t)1 << type->width) - 1) : (uint64_t)value;
}

static bool fold_constants(OpCode code, const Type *type, int64_t lhs, int64_t rhs, int64_t *out) {
  uint64_t left = unsigned_value(type, lhs), right = unsigned_value(type, rhs), result = 0;
  if (code == OP_LLVM_ADD)
    result = left + right;
  else if (code == OP_LLVM_SUB)
    result = left - right;
  else if (code == OP_LLVM_MUL)
    result = left * right;
  else if (code == OP_LLVM_AND)
    result = left & right;
  else if (code == OP_LLVM_OR)
    result = left | right;
  else if (code == OP_LLVM_XOR)
    result = left ^ right;
  else if (code == OP_LLVM_UDIV && right)
    result = left / right;
  else if (code == OP_LLVM_UREM && right)
    result = left % right;
  else if (code == OP_LLVM_SDIV && rhs > 0)
    result = (uint64_t)(lhs / rhs);
  else if (code == OP_LLVM_SREM && rhs > 0)
    result = (uint64_t)(lhs % rhs);
  else
    return false;
  *out = (int64_t)result;
  return true;
}

static Value *fold_binary(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  int64_t left = 0, right = 0, result = 0;
  if (lhs->type->width > 64)
    return NULL;
  if (!match_int(rhs, &right))
    return match_int(lhs, NULL) && (op_def(code)->traits & COMMUTATIVE)
               ? fold_binary(b, code, rhs, lhs)
               : NULL;
  if (match_int(lhs, &left) && fold_constants(code, lhs->type, left, right, &result))
    return llvm_int(b, lhs->type, result);
  bool is_all_ones = right == (lhs->type->width == 1 ? 1 : -1);
  switch (code) {
  case OP_LLVM_ADD:
  case OP_LLVM_SUB:
  case OP_LLVM_XOR:
  case OP_LLVM_SHL:
  case OP_LLVM_LSHR:
  case OP_LLVM_ASHR:
    return right == 0 ? lhs : NULL;
  case OP_LLVM_MUL:
    return right == 1 ? lhs : right == 0 ? rhs : NULL;
  case OP_LLVM_SDIV:
  case OP_LLVM_UDIV:
    return right == 1 ? lhs : NULL;
  case OP_LLVM_SREM:
  case OP_LLVM_UREM:
    return right == 1 ? llvm_int(b, lhs->type, 0) : NULL;
  case OP_LLVM_AND:
    return is_all_ones ? lhs : right == 0 ? rhs : NULL;
  case OP_LLVM_OR:
    return right == 0 ? lhs : is_all_ones ? rhs : NULL;
  default:
    return NULL;
  }
}

Value *llvm_binary(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  Value *folded = fold_binary(b, code, lhs, rhs);
  return folded ? folded : build_value(b, code, VALUES(lhs, rhs), lhs->type);
}

static Value *without_overflow(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  Value *value = fold_binary(b, code, lhs, rhs);
  if (!value) {
    value = build_value(b, code, VALUES(lhs, rhs), lhs->type);
    op_set_attr(value->op, FIELD_overflowFlags, attr_int(I32, NO_SIGNED_WRAP));
  }
  return value;
}

Value *llvm_add(Builder *b, Value *lhs, Value *rhs) {
  return without_overflow(b, OP_LLVM_ADD, lhs, rhs);
}

Value *llvm_sub(Builder *b, Value *lhs, Value *rhs) {
  return without_overflow(b, OP_LLVM_SUB, lhs, rhs);
}

Value *llvm_mul(Builder *b, Value *lhs, Value *rhs) {
  return without_overflow(b, OP_LLVM_MUL, lhs, rhs);
}

Value *llvm_and(Builder *b, Value *lhs, Value *rhs) {
  return llvm_binary(b, OP_LLVM_AND, lhs, rhs);
}

Value *llvm_or(Builder *b, Value *lhs, Value *rhs) {
  return llvm_binary(b, OP_LLVM_OR, lhs, rhs);
}

Value *llvm_not(Builder *b, Value *condition) {
  return llvm_binary(b, OP_LLVM_XOR, condition, llvm_int(b, condition->type, -1));
}

Value *llvm_min(Builder *b, Value *lhs, Value *rhs) {
  return llvm_select(b, llvm_icmp(b, SLT, lhs, rhs), lhs, rhs);
}

Value *llvm_max(Builder *b, Value *lhs, Value *rhs) {
  return llvm_select(b, llvm_icmp(b, SGT, lhs, rhs), lhs, rhs);
}

Value *llvm_ceil_div(Builder *b, Value *lhs, Value *rhs) {
  Value *bias = llvm_sub(b, rhs, llvm_int(b, rhs->type, 1));
  return llvm_binary(b, OP_LLVM_UDIV, llvm_binary(b, OP_LLVM_ADD, lhs, bias), rhs);
}

static bool compare(IntPredicate predicate, const Type *type, int64_t lhs, int64_t rhs) {
  uint64_t left = unsigned_value(type, lhs), right = unsigned_value(type, rhs);
  bool is_less = predicate >= ULT ? left < right : type->width == 1 ? lhs > rhs : lhs < rhs;
  bool is_equal = lhs == rhs, is_greater = !is_less && !is_equal;
  const bool results[] = {is_equal, !is_equal, is_less,     !is_greater, is_greater,
                          !is_less, is_less,   !is_greater, is_greater,  !is_less};
  return results[predicate];
}

static Value *comparison(Builder *b, OpCode code, int predicate, Value *lhs, Value *rhs) {
  Value *value = build_value(b, code, VALUES(lhs, rhs), I1);
  op_set_attr(value->op, FIELD_predicate, attr_int(I64, predicate));
  return value;
}

Value *llvm_icmp(Builder *b, IntPredicate predicate, Value *lhs, Value *rhs) {
  int64_t left = 0, right = 0;
  if (match_int(lhs, &left) && match_int(rhs, &right))
    return llvm_int(b, I1, compare(predicate, lhs->type, left, right));
  return comparison(b, OP_LLVM_ICMP, (int)predicate, lhs, rhs);
}

Value *llvm_fcmp(Builder *b, FloatPredicate predicate, Value *lhs, Value *rhs) {
  return comparison(b, OP_LLVM_FCMP, (int)predicate, lhs, rhs);
}

Value *llvm_select(Builder *b, Value *condition, Value *if_true, Value *if_false) {
  int64_t known = 0;
  if (if_true == if_false)
    return if_true;
  if (match_int(condition, &known))
    return known ? if_true : if_false;
  return build_value(b, OP_LLVM_SELECT, VALUES(condition, if_true, if_false), if_true->type);
}

Value *llvm_intrinsic(Builder *b, const char *name, Values operands) {
  return op_result(build_named(b, name, operands, TYPES(operands.items[0]->type)), 0);
}

Value *llvm_cast(Builder *b, OpCode code, Value *value, const Type *type) {
  int64_t known = 0;
  if (value->type == type)
    return value;
  if (match_int(value, &known) && type->width <= 64) {
    if (code == OP_LLVM_ZEXT)
      return llvm_int(b, type, (int64_t)unsigned_value(value->type, known));
    if (code == OP_LLVM_SEXT || code == OP_LLVM_TRUNC)
      return llvm_int(b, type, value->type->width == 1 ? -known : known);
  }
  return build_value(b, code, VALUES(value), type);
}

Value *llvm_resize(Builder *b, Value *value, const Type *type) {
  return llvm_cast(b, type->width < value->type->width ? OP_LLVM_TRUNC : OP_LLVM_SEXT, value, type);
}

Value *llvm_resize_unsigned(Builder *b, Value *value, const Type *type) {
  return llvm_cast(b, type->width < value->type->width ? OP_LLVM_TRUNC : OP_LLVM_ZEXT, value, type);
}

static void set_position(Op *op, int64_t index) {
  Attr position = {.kind = ATTR_DENSE_ARRAY, .type = I64, .elements = ATTRS(attr_int(I64, index))};
  op_set_attr(op, FIELD_position, attr_get(position));
}

Value *llvm_extract(Builder *b, Value *aggregate, int64_t index) {
  const Type *type = llvm_member_type(aggregate->type, index);
  if (aggregate->type->kind == TYPE_VECTOR)
    return build_value(b, OP_LLVM_EXTRACTELEMENT, VALUES(aggregate, llvm_i32(b, index)), type);
  Value *member = build_value(b, OP_LLVM_EXTRACTVALUE, VALUES(aggregate), type);
  set_position(member->op, index);
  return member;
}

Value *llvm_insert(Builder *b, Value *aggregate, Value *member, int64_t index) {
  if (aggregate->type->kind == TYPE_VECTOR)
    return build_value(b, OP_LLVM_INSERTELEMENT, VALUES(aggregate, member, llvm_i32(b, index)),
                       aggregate->type);
  Value *result = build_value(b, OP_LLVM_INSERTVALUE, VALUES(aggregate, member), aggregate->type);
  set_position(result->op, index);
  return result;
}
