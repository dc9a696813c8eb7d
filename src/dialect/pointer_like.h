// The types that acc and omp clauses take. Upstream's dialects opt in through interfaces; we give a
// type of a dialect that we do not know the benefit of the doubt.
#ifndef GANGWAY_DIALECT_POINTER_LIKE_H
#define GANGWAY_DIALECT_POINTER_LIKE_H

#include "ir/type.h"

bool is_pointer_like(const Type *type);
// Whether the type may describe its own data, as a Fortran descriptor does.
bool is_mappable(const Type *type);
// Whether the type is spelled like a pointer: a memref, !llvm.ptr, or such as !fir.ref<T>.
bool is_plain_pointer(const Type *type);
// NULL if the type does not say.
const Type *pointee_type(const Type *type);

#endif
