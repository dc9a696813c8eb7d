// The constraints that every dialect's table may name; ir/dialect.h lists them.
#ifndef GANGWAY_DIALECT_BUILTIN_CONSTRAINTS_H
#define GANGWAY_DIALECT_BUILTIN_CONSTRAINTS_H

#include "ir/dialect.h"

extern const TypeConstraint builtin_type_constraints[];
extern const AttrConstraint builtin_attr_constraints[];

// A vector's or tensor's element type; any other type itself.
const Type *scalar_type_of(const Type *type);
// `type` with its scalar type replaced.
const Type *with_scalar_type(const Type *type, const Type *scalar);

#endif
