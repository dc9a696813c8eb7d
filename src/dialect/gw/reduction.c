#include "dialect/gw/reduction.h"

#include "dialect/llvm/build.h"

#include <math.h>

static const struct {
  const char *name, *spelling;
} KINDS[] = {
#define X(id, name, spelling) {name, spelling},
    REDUCTION_KINDS(X)
#undef X
};

const Attr *reduction_attr(ReductionKind kind) {
  return attr_string(KINDS[kind].name);
}

ReductionKind reduction_from_attr(const Attr *attr) {
  for (int kind = 0; attr && kind < REDUCE_NONE; kind++)
    if (equals(attr->text, KINDS[kind].name))
      return (ReductionKind)kind;
  return REDUCE_NONE;
}

ReductionKind reduction_of(const Op *op) {
  return reduction_from_attr(op_attr(op, FIELD_kind));
}

ReductionKind reduction_of_atomic(const Op *atomic) {
  static const ReductionKind kinds[] = {
      [ATOMIC_XCHG] = REDUCE_NONE,         [ATOMIC_ADD] = REDUCE_ADD,
      [ATOMIC_SUB] = REDUCE_ADD,           [ATOMIC_AND] = REDUCE_AND,
      [ATOMIC_NAND] = REDUCE_NONE,         [ATOMIC_OR] = REDUCE_OR,
      [ATOMIC_XOR] = REDUCE_XOR,           [ATOMIC_MAX] = REDUCE_MAX,
      [ATOMIC_MIN] = REDUCE_MIN,           [ATOMIC_UMAX] = REDUCE_UNSIGNED_MAX,
      [ATOMIC_UMIN] = REDUCE_UNSIGNED_MIN, [ATOMIC_FADD] = REDUCE_ADD,
      [ATOMIC_FSUB] = REDUCE_ADD,          [ATOMIC_FMAX] = REDUCE_NUMBER_MAX,
      [ATOMIC_FMIN] = REDUCE_NUMBER_MIN};
  int64_t code = op_int_attr(atomic, FIELD_bin_op, ATOMIC_XCHG);
  return op_result(atomic, 0)->uses || code >= COUNT_OF(kinds) ? REDUCE_NONE : kinds[code];
}

const char *reduction_spelling(ReductionKind kind) {
  return KINDS[kind].spelling;
}

ReductionKind reduction_operator(ReductionKind kind) {
  if (kind == REDUCE_LAST_MAX || kind == REDUCE_NUMBER_MAX)
    return REDUCE_MAX;
  return kind == REDUCE_LAST_MIN || kind == REDUCE_NUMBER_MIN ? REDUCE_MIN : kind;
}

bool is_extremum(ReductionKind kind) {
  return reduction_operator(kind) == REDUCE_MAX || reduction_operator(kind) == REDUCE_MIN;
}

bool ignores_nan(ReductionKind kind) {
  return kind == REDUCE_NUMBER_MAX || kind == REDUCE_NUMBER_MIN;
}

static Value *beats(Builder *b, ReductionKind kind, Value *challenger, Value *holder) {
  FloatPredicate predicate = kind == REDUCE_LAST_MAX   ? FCMP_OGE
                             : kind == REDUCE_LAST_MIN ? FCMP_OLE
                             : kind == REDUCE_MAX      ? FCMP_OGT
                                                       : FCMP_OLT;
  return llvm_fcmp(b, predicate, challenger, holder);
}

Value *build_without_nan(Builder *b, ReductionKind kind, Value *term) {
  Value *loser = build_identity(b, reduction_operator(kind), term->type);
  return llvm_select(b, beats(b, reduction_operator(kind), term, loser), term, loser);
}

static bool has_members(const Type *type) {
  return is_llvm_aggregate(type) || type->kind == TYPE_VECTOR;
}

static bool is_complex_pair(ReductionKind kind, const Type *type) {
  return kind == REDUCE_COMPLEX_MUL && llvm_member_count(type) == 2 &&
         !has_members(llvm_member_type(type, 0));
}

static Value *float_identity(Builder *b, ReductionKind kind, const Type *type) {
  if (ignores_nan(kind))
    return llvm_float(b, type, NAN);
  switch (reduction_operator(kind)) {
  case REDUCE_ADD:
    return llvm_float(b, type, -0.0); // the only zero that leaves both zeros as they are
  case REDUCE_MAX:
    return llvm_float(b, type, -INFINITY);
  case REDUCE_MIN:
    return llvm_float(b, type, INFINITY);
  default:
    return llvm_float(b, type, kind == REDUCE_MUL || kind == REDUCE_LOGICAL_AND);
  }
}

static Value *integer_identity(Builder *b, ReductionKind kind, const Type *type) {
  switch (kind) {
  case REDUCE_MUL:
  case REDUCE_LOGICAL_AND:
  case REDUCE_EQV:
    return llvm_int(b, type, 1);
  case REDUCE_AND:
  case REDUCE_UNSIGNED_MIN:
    return llvm_int(b, type, -1);
  case REDUCE_MAX:
    if (type->width > 64)
      return llvm_binary(b, OP_LLVM_SHL, llvm_int(b, type, 1), llvm_int(b, type, type->width - 1));
    return llvm_int(b, type, (int64_t)((uint64_t)1 << (type->width - 1)));
  case REDUCE_MIN:
    return llvm_not(b, integer_identity(b, REDUCE_MAX, type));
  default:
    return llvm_int(b, type, 0);
  }
}

Value *build_identity(Builder *b, ReductionKind kind, const Type *type) {
  if (type->kind == TYPE_FLOAT)
    return float_identity(b, kind, type);
  if (!has_members(type))
    return type->kind == TYPE_INTEGER ? integer_identity(b, kind, type) : llvm_zero(b, type);
  Value *result = llvm_zero(b, type);
  if (is_complex_pair(kind, type))
    return llvm_insert(b, result, llvm_float(b, llvm_member_type(type, 0), 1), 0);
  for (int64_t i = 0; i < llvm_member_count(type); i++)
    result = llvm_insert(b, result, build_identity(b, kind, llvm_member_type(type, i)), i);
  return result;
}

Value *build_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs) {
  Op *op = build(b, OP_GW_COMBINE, VALUES(lhs, rhs), TYPES(lhs->type));
  op_set_attr(op, FIELD_kind, reduction_attr(kind));
  return op_result(op, 0);
}

Op *build_accumulate(Builder *b, ReductionKind kind, Value *value, Value *target) {
  Op *op = build(b, OP_GW_ACCUMULATE, VALUES(value, target), NO_TYPES);
  op_set_attr(op, FIELD_kind, reduction_attr(kind));
  return op;
}

static Value *multiply_complex(Builder *b, Value *lhs, Value *rhs) {
  Value *products[2][2];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) {
      Value *left = llvm_extract(b, lhs, i);
      products[i][j] = llvm_binary(b, OP_LLVM_FMUL, left, llvm_extract(b, rhs, j));
    }
  lhs = llvm_insert(b, lhs, llvm_binary(b, OP_LLVM_FSUB, products[0][0], products[1][1]), 0);
  return llvm_insert(b, lhs, llvm_binary(b, OP_LLVM_FADD, products[0][1], products[1][0]), 1);
}

static Value *is_true(Builder *b, Value *value) {
  Value *zero = llvm_zero(b, value->type);
  return value->type->kind == TYPE_FLOAT ? llvm_fcmp(b, FCMP_UNE, value, zero)
                                         : llvm_icmp(b, NE, value, zero);
}

static Value *combine_logical(Builder *b, ReductionKind kind, Value *lhs, Value *rhs) {
  Value *left = is_true(b, lhs), *right = is_true(b, rhs);
  Value *truth = kind == REDUCE_LOGICAL_AND ? llvm_and(b, left, right)
                 : kind == REDUCE_LOGICAL_OR
                     ? llvm_or(b, left, right)
                     : llvm_icmp(b, kind == REDUCE_EQV ? EQ : NE, left, right);
  return llvm_cast(b, lhs->type->kind == TYPE_FLOAT ? OP_LLVM_UITOFP : OP_LLVM_ZEXT, truth,
                   lhs->type);
}

static Value *choose_real(Builder *b, ReductionKind kind, Value *lhs, Value *rhs) {
  if (ignores_nan(kind))
    return llvm_intrinsic(b, kind == REDUCE_NUMBER_MAX ? "llvm.intr.maxnum" : "llvm.intr.minnum",
                          VALUES(lhs, rhs));
  Value *wins = beats(b, kind, rhs, lhs);
  return llvm_select(b, llvm_or(b, wins, llvm_fcmp(b, FCMP_UNO, rhs, rhs)), rhs, lhs);
}

static Value *combine_scalars(Builder *b, ReductionKind kind, Value *lhs, Value *rhs) {
  bool is_float = lhs->type->kind == TYPE_FLOAT;
  if (is_float && is_extremum(kind))
    return choose_real(b, kind, lhs, rhs);
  switch (kind) {
  case REDUCE_ADD:
    return llvm_binary(b, is_float ? OP_LLVM_FADD : OP_LLVM_ADD, lhs, rhs);
  case REDUCE_MUL:
  case REDUCE_COMPLEX_MUL:
    return llvm_binary(b, is_float ? OP_LLVM_FMUL : OP_LLVM_MUL, lhs, rhs);
  case REDUCE_MAX:
    return llvm_intrinsic(b, "llvm.intr.smax", VALUES(lhs, rhs));
  case REDUCE_MIN:
    return llvm_intrinsic(b, "llvm.intr.smin", VALUES(lhs, rhs));
  case REDUCE_UNSIGNED_MAX:
    return llvm_intrinsic(b, "llvm.intr.umax", VALUES(lhs, rhs));
  case REDUCE_UNSIGNED_MIN:
    return llvm_intrinsic(b, "llvm.intr.umin", VALUES(lhs, rhs));
  case REDUCE_AND:
    return llvm_and(b, lhs, rhs);
  case REDUCE_OR:
    return llvm_or(b, lhs, rhs);
  case REDUCE_XOR:
    return llvm_binary(b, OP_LLVM_XOR, lhs, rhs);
  default:
    return combine_logical(b, kind, lhs, rhs);
  }
}

Value *expand_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs) {
  const Type *type = lhs->type;
  if (!has_members(type))
    return is_llvm_ptr(type) ? lhs : combine_scalars(b, kind, lhs, rhs);
  if (is_complex_pair(kind, type))
    return multiply_complex(b, lhs, rhs);
  Value *result = lhs;
  for (int64_t i = 0; i < llvm_member_count(type); i++) {
    Value *left = llvm_extract(b, lhs, i);
    result = llvm_insert(b, result, expand_combine(b, kind, left, llvm_extract(b, rhs, i)), i);
  }
  return result;
}
