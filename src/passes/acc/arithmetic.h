// Building integer ops of the arith dialect. Constants and identities are folded.
#ifndef GANGWAY_PASSES_ACC_ARITHMETIC_H
#define GANGWAY_PASSES_ACC_ARITHMETIC_H

#include "ir/builder.h"

Value *arith_int(Builder *b, const Type *type, int64_t value);
// Between any two of `index` and the integer types, as signed.
Value *arith_cast(Builder *b, Value *value, const Type *type);
Value *arith_binary(Builder *b, OpCode code, Value *lhs, Value *rhs);
// The same with a promise of no signed overflow.
Value *arith_exact(Builder *b, OpCode code, Value *lhs, Value *rhs);
// `value < 0 ? if_negative : otherwise`
Value *arith_by_sign(Builder *b, Value *value, Value *if_negative, Value *otherwise);

// As upstream's rewrite driver does: each func.func and compute region keeps one of each
// arith.constant that it uses, at its start.
void merge_constants(Op *root);

#endif
