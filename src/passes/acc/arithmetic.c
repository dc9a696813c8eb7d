// Building integer ops of the arith dialect; see arithmetic.h.
#include "passes/acc/arithmetic.h"

#include "dialect/arith/arith.h"
#include "dialect/llvm/build.h"

Value *arith_int(Builder *b, const Type *type, int64_t value) {
  return arith_constant(b, attr_int(type, value));
}

Value *arith_cast(Builder *b, Value *value, const Type *type) {
  int64_t constant;
  if (value->type == type)
    return value;
  if (match_int(value, &constant))
    return arith_int(b, type, constant);
  const Op *cast = defined_by(value, OP_ARITH_INDEX_CAST);
  if (cast && op_operand(cast, 0)->type == type && value->type->width >= type->width)
    return op_operand(cast, 0);
  OpCode code = type->kind == TYPE_INDEX || value->type->kind == TYPE_INDEX ? OP_ARITH_INDEX_CAST
                : type->width > value->type->width                          ? OP_ARITH_EXTSI
                                                                            : OP_ARITH_TRUNCI;
  return op_result(build(b, code, VALUES(value), TYPES(type)), 0);
}

static bool evaluate(OpCode code, int64_t x, int64_t y, int64_t *result) {
  switch (code) {
  case OP_ARITH_ADDI:
    return !__builtin_add_overflow(x, y, result);
  case OP_ARITH_SUBI:
    return !__builtin_sub_overflow(x, y, result);
  case OP_ARITH_MULI:
    return !__builtin_mul_overflow(x, y, result);
  case OP_ARITH_MAXSI:
    *result = x > y ? x : y;
    return true;
  case OP_ARITH_DIVSI:
    if (y == 0 || x == INT64_MIN)
      return false;
    *result = x / y;
    return true;
  default:
    return false;
  }
}

static Value *fold(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  int64_t x, y, result;
  if (match_int(lhs, &x) && match_int(rhs, &y) && evaluate(code, x, y, &result))
    return arith_int(b, lhs->type, result);
  bool is_sum = code == OP_ARITH_ADDI || code == OP_ARITH_SUBI;
  bool is_product = code == OP_ARITH_MULI || code == OP_ARITH_DIVSI;
  if ((is_sum && is_int(rhs, 0)) || (is_product && is_int(rhs, 1)))
    return lhs;
  if ((code == OP_ARITH_ADDI && is_int(lhs, 0)) || (code == OP_ARITH_MULI && is_int(lhs, 1)))
    return rhs;
  const Op *difference = defined_by(lhs, OP_ARITH_SUBI);
  if (code == OP_ARITH_ADDI && difference && match_int(rhs, &y) &&
      is_int(op_operand(difference, 1), y))
    return op_operand(difference, 0);
  return NULL;
}

Value *arith_binary(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  Value *folded = fold(b, code, lhs, rhs);
  return folded ? folded : op_result(build(b, code, VALUES(lhs, rhs), TYPES(lhs->type)), 0);
}

Value *arith_exact(Builder *b, OpCode code, Value *lhs, Value *rhs) {
  Value *folded = fold(b, code, lhs, rhs);
  if (folded)
    return folded;
  Value *result = arith_binary(b, code, lhs, rhs);
  op_set_attr(result->op, FIELD_overflowFlags, attr_opaque("#arith.overflow<nsw>"));
  return result;
}

Value *arith_by_sign(Builder *b, Value *value, Value *if_negative, Value *otherwise) {
  int64_t constant;
  if (match_int(value, &constant))
    return constant < 0 ? if_negative : otherwise;
  Op *is_negative = build(b, OP_ARITH_CMPI, VALUES(value, arith_int(b, value->type, 0)), TYPES(I1));
  op_set_attr(is_negative, FIELD_predicate, attr_int(I64, SLT));
  Values operands = VALUES(op_result(is_negative, 0), if_negative, otherwise);
  return op_result(build(b, OP_ARITH_SELECT, operands, TYPES(otherwise->type)), 0);
}

typedef struct {
  Map by_value;
  Op *last;
} ConstantPool;

static void add_to_pool(ConstantPool *pool, Block *entry, Op *constant) {
  const Op *equal = map_get(&pool->by_value, op_attr(constant, FIELD_value));
  if (equal)
    value_replace(op_result(constant, 0), op_result(equal, 0));
  if (!op_result(constant, 0)->uses) {
    op_erase(constant);
    return;
  }
  op_insert(constant, entry, pool->last ? pool->last->next : entry->first);
  pool->last = constant;
  map_put(&pool->by_value, op_attr(constant, FIELD_value), constant);
}

void merge_constants(Op *root) {
  Map pools = {0};
  Ops constants = ops_with_code(root, OP_ARITH_CONSTANT);
  VEC_FOR_EACH (constant, constants) {
    Op *owner = op_parent(constant);
    while (!op_has_trait(owner, ISOLATED) && op_parent(owner))
      owner = op_parent(owner);
    if (owner->code != OP_FUNC_FUNC && owner->code != OP_ACC_COMPUTE_REGION)
      continue;
    if (!map_get(&pools, owner))
      map_put(&pools, owner, NEW(ConstantPool));
    add_to_pool(map_get(&pools, owner), op_body(owner, 0), constant);
  }
}
