// Reduction operators on LLVM types. An operator acts on each scalar of a struct, array or vector,
// except REDUCE_COMPLEX_MUL, which takes pairs.
#ifndef GANGWAY_DIALECT_GW_REDUCTION_H
#define GANGWAY_DIALECT_GW_REDUCTION_H

#include "ir/builder.h"

#define REDUCTION_KINDS(X)                                                                         \
  X(ADD, "add", "+")                                                                               \
  X(MUL, "mul", "*")                                                                               \
  X(COMPLEX_MUL, "complex_mul", "*")                                                               \
  X(MAX, "max", "max")                                                                             \
  X(MIN, "min", "min")                                                                             \
  X(UNSIGNED_MAX, "umax", "max")                                                                   \
  X(UNSIGNED_MIN, "umin", "min")                                                                   \
  X(AND, "and", "&")                                                                               \
  X(OR, "or", "|")                                                                                 \
  X(XOR, "xor", "^")                                                                               \
  X(LOGICAL_AND, "land", "&&")                                                                     \
  X(LOGICAL_OR, "lor", "||")                                                                       \
  X(EQV, "eqv", ".eqv.")                                                                           \
  X(NEQV, "neqv", ".neqv.")

typedef enum {
#define X(id, name, spelling) REDUCE_##id,
  REDUCTION_KINDS(X)
#undef X
      REDUCE_NONE
} ReductionKind;

const Attr *reduction_attr(ReductionKind kind);
// REDUCE_NONE if the attribute names no kind.
ReductionKind reduction_from_attr(const Attr *attr);
// The `kind` of a gw op.
ReductionKind reduction_of(const Op *op);
// As users write it.
const char *reduction_spelling(ReductionKind kind);

Value *build_identity(Builder *b, ReductionKind kind, const Type *type);
// A gw.combine, and the llvm ops that one stands for.
Value *build_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs);
Value *expand_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs);
Op *build_accumulate(Builder *b, ReductionKind kind, Value *value, Value *target);

#endif
