// Which part of which variable an address leads to, and who reads and writes it. This works on
// HLFIR and on FIR.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_PLACES_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_PLACES_H

#include "frontend/fortran/fir/fir.h"

// A variable or a component, without subscripts. An associate name leads to its selector.
typedef struct {
  const Op *declare; // NULL for a temporary
  const char *components;
  bool may_alias;
} Place;

Place place_of(const Value *address);
bool is_same_place(Place a, Place b);
bool places_overlap(Place a, Place b);
const char *place_name(Place place);

// On another file's subroutine: a bit for each argument that is INTENT(OUT) (i64).
#define OUT_ARGUMENTS "gw.out_arguments"
enum { MAX_OUT_ARGUMENTS = 63 };

typedef struct {
  Op *op;
  Value *address;
  Place place;
  bool reads, writes;
  bool is_descriptor; // only that of an allocatable or a pointer is touched
  bool is_guess;      // an argument of a procedure that may do either
} Access;
typedef VEC(Access) Accesses;

// What the op itself does to variables; and all that happens in it, in the order of the source.
Accesses accesses_of(Op *op);
Accesses accesses_in(const Op *scope);

// Whether only the procedure that declares the variable can reach it by name.
bool is_local_variable(const Op *declare);
// Whether this fir.address_of is the only one of its global.
bool is_addressed_once(const Op *address);

#endif
