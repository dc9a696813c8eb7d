// Moving a stretch of lowered statements into a construct's region.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ENCLOSE_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_ENCLOSE_H

#include "ir/builder.h"

// It begins after the construct's op. Flang lays blocks out in the order of the source, so it takes
// whole blocks up to the one in which it ends.
typedef struct {
  Op *end;     // the first op after it; or NULL, and then:
  Block *last; // its last block
  Block *next; // where it goes on when it ends, or NULL if it never does
} Stretch;

// Returns false after an error. A jump out of a loop or a data construct ends that first.
bool enclose(Op *construct, Stretch stretch, const char *name);

#endif
