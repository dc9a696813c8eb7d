// Recognising the source's variables, and the globals among them, behind addresses.
#ifndef GANGWAY_PASSES_ACC_VARIABLES_H
#define GANGWAY_PASSES_ACC_VARIABLES_H

#include "dialect/gw/gw.h"

typedef struct {
  Value *address;
  const Type *type;     // NULL if the address is no variable's
  Value *count;         // of a variable-length array; else NULL
  const char *name;     // may be NULL
  const Op *definition; // the alloca, global or tagged op
} Variable;

Variable variable_at(Value *address);
// As the standard has it: complex numbers are scalars.
bool is_scalar_type(const Type *type);
// The name of a variable or of a clause's result, in any dialect; or NULL.
const char *name_of(const Value *value);

// Whether the op yields the address of a symbol, or of the running thread's copy of one.
bool takes_address(const Op *op);
// The global or function whose address the op takes, or NULL.
Op *addressed_symbol(const Op *op);
bool is_constant_global(const Op *global);
// Whether device code can take the address for itself, rather than have it mapped.
bool has_device_address(const Op *symbol);

// Equal for two values that are one variable's address.
const void *address_key(const Value *address);
// The address from which a pointer was loaded, or NULL.
Value *loaded_from(const Value *pointer);
// Whether the two are the same expression of variables.
bool is_same_expression(const Value *a, const Value *b);

// Steps back over getelementptr ops, but not past a variable.
Value *address_root(Value *address);
// Adds the offset of a getelementptr to `*offset` if it is constant.
bool add_constant_offset(const Op *element, int64_t *offset);
// Like address_root(), over constant offsets only.
Value *constant_root(Value *address, int64_t *offset);

// Whether this user of an address needs no data, since all it leads to are private clauses.
bool only_names_private(const Op *op);

#endif
