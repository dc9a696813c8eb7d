// The variables and values that Flang has lowered for a marker.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ITEMS_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ITEMS_H

#include "frontend/fortran/directives/markers.h"

// Where the marker's code begins, and the first op after it.
Op *marker_start(const Marker *marker);
Op *marker_end(const Marker *marker);

// Erases the marker's code but for what its items need, and returns those by slot. An expression
// gives its value, a variable its address, and a named constant NULL.
Values take_items(const Marker *marker);
// Erases what has remained unused of them.
void drop_items(Values items);

#endif
