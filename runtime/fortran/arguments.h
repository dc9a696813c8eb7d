// Arguments of any type and rank, which come by descriptor.
#ifndef GANGWAY_FORTRAN_ARGUMENTS_H
#define GANGWAY_FORTRAN_ARGUMENTS_H

#include <ISO_Fortran_binding.h>
#include <stdbool.h>
#include <string.h>

typedef const CFI_cdesc_t Argument;
// What a descriptor's `extra` holds.
enum { HAS_ADDENDUM = 1, ALLOCATOR_SHIFT = 1, ALLOCATOR_BITS = 7 << ALLOCATOR_SHIFT };

// Whether it is a c_ptr or a c_devptr.
// The type's description follows a scalar's descriptor, and has its name after a table of bindings.
static inline bool holds_address(Argument *argument) {
  typedef struct {
    char bindings[64];
    const char *name;
    size_t length;
  } DerivedType;
  if (argument->type != CFI_type_struct || argument->rank || !(argument->extra & HAS_ADDENDUM))
    return argument->type == CFI_type_cptr;
  const DerivedType *type = *(const DerivedType *const *)(argument + 1);
  static const char prefix[] = "__builtin_c_";
  return type && type->length > strlen(prefix) && !memcmp(type->name, prefix, strlen(prefix));
}

// The address that it holds, or else its own.
static inline void *address_in(Argument *argument) {
  return holds_address(argument) ? *(void **)argument->base_addr : argument->base_addr;
}

#endif
