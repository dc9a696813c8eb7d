// Moving a stretch of lowered statements into a construct's region.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ENCLOSE_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ENCLOSE_H

#include "frontend/fortran/directives/markers.h"

// It begins after the construct's op. Flang lays blocks out in the order of the source, so it takes
// whole blocks up to the one in which it ends.
typedef struct {
  Op *end;     // the first op after it; or NULL, and then:
  Block *last; // its last block
  Block *next; // where it goes on when it ends, or NULL if it never does
} Stretch;

// `loop` gets the op that stands for the DO statement, if that is what begins at `first`.
Stretch next_statement(Op *first, Op **loop);
// Up to the marker of an `end` directive, for a construct in the block `last`.
Stretch stretch_to(const Marker *end, Block *last);

// Returns false after an error. A jump out of a loop or a data construct ends that first.
bool enclose(Op *construct, Stretch stretch, const char *name);

#endif
