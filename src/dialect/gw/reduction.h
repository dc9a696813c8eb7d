// Reduction operators on LLVM types. An operator acts on each scalar of a struct, array or vector,
// except REDUCE_COMPLEX_MUL, which takes pairs.
//
// Spellings of a real maximum or minimum differ on NaN, and on which zero wins a tie. A clause
// names REDUCE_MAX or REDUCE_MIN, which are right for any spelling but a NaN that fmax() should
// drop from the first value. The analysis picks one of the others where it sees the source's steps.
//
//   MAX, MIN                 a NaN wins; of equals, the first
//   LAST_MAX, LAST_MIN       a NaN wins; of equals, the second
//   NUMBER_MAX, NUMBER_MIN   a NaN loses, as in fmax(), and so is the identity
#ifndef GANGWAY_DIALECT_GW_REDUCTION_H
#define GANGWAY_DIALECT_GW_REDUCTION_H

#include "ir/builder.h"

#define REDUCTION_KINDS(X)                                                                         \
  X(ADD, "add", "+")                                                                               \
  X(MUL, "mul", "*")                                                                               \
  X(COMPLEX_MUL, "complex_mul", "*")                                                               \
  X(MAX, "max", "max")                                                                             \
  X(MIN, "min", "min")                                                                             \
  X(LAST_MAX, "last_max", "max")                                                                   \
  X(LAST_MIN, "last_min", "min")                                                                   \
  X(NUMBER_MAX, "maxnum", "max")                                                                   \
  X(NUMBER_MIN, "minnum", "min")                                                                   \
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
// The step that an llvm.atomicrmw makes; REDUCE_NONE if it makes none, or its result is used.
ReductionKind reduction_of_atomic(const Op *atomic);
// As users write it.
const char *reduction_spelling(ReductionKind kind);
// The kind that a clause would name: REDUCE_MAX for REDUCE_NUMBER_MAX, and so on.
ReductionKind reduction_operator(ReductionKind kind);
// Whether it is a signed or real maximum or minimum, which rounds nothing.
bool is_extremum(ReductionKind kind);
bool ignores_nan(ReductionKind kind);

// A real term, with any NaN turned into the infinity that cannot win.
Value *build_without_nan(Builder *b, ReductionKind kind, Value *term);
Value *build_identity(Builder *b, ReductionKind kind, const Type *type);
// A gw.combine, and the llvm ops that one stands for.
Value *build_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs);
Value *expand_combine(Builder *b, ReductionKind kind, Value *lhs, Value *rhs);
Op *build_accumulate(Builder *b, ReductionKind kind, Value *value, Value *target);

#endif
