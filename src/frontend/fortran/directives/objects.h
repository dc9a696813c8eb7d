// The data ops of the clauses that name variables. Their variables still have Flang's types.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_OBJECTS_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_OBJECTS_H

#include "frontend/fortran/directives/markers.h"

void add_objects(Op *directive, const Marker *marker, Values items);
// The copy that a combined construct's reduction implies. `loop` has its clauses already.
void copy_reduced_objects(Op *construct, const Op *loop);

#endif
