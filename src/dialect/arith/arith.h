// The arith dialect's enumerations and folders, and what the math dialect shares with it.
#ifndef GANGWAY_DIALECT_ARITH_ARITH_H
#define GANGWAY_DIALECT_ARITH_ARITH_H

#include "ir/dialect.h"

// The predicates have the values of IntPredicate and FloatPredicate (dialect/llvm/build.h).
extern const EnumDef arith_fastmath, arith_int_predicates;

#define FLOAT_PREDICATE_CASES                                                                      \
  {"oeq", 1}, {"ogt", 2}, {"oge", 3}, {"olt", 4}, {"ole", 5}, {"one", 6}, {"ord", 7}, {"ueq", 8},  \
      {"ugt", 9}, {"uge", 10}, {"ult", 11}, {"ule", 12}, {"une", 13}, {"uno", 14}

#define FASTMATH_FIELD "fastmath:FastMath=none"
#define FASTMATH_SYNTAX " (`fastmath` `` $fastmath^)? "
#define FASTMATH_CONSTRAINT                                                                        \
  {"FastMath", "Floating point fast math flags", .enumeration = &arith_fastmath}

Value *arith_constant(Builder *b, const Attr *value);

Fold fold_int_binary(const Op *op);
Fold fold_float_binary(const Op *op);
Fold fold_negf(const Op *op);
Fold fold_cmpi(const Op *op);
Fold fold_cmpf(const Op *op);
Fold fold_select(const Op *op);
Fold fold_arith_cast(const Op *op);

#endif
