// OpenACC's executable directives never reach Flang. Each becomes a marker, which is plain Fortran:
//
//   block; use gangway_markers; call gw__item(a); call gw__item((n)); call gw__mark(7_4); end block
//
// Flang resolves and lowers the items where the directive stood, and raise_markers() builds the acc
// ops from them. Flang keeps `atomic`, `declare` and `routine`, of which it writes the last two to
// module files.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_MARKERS_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_MARKERS_H

#include "frontend/directive/directive.h"
#include "frontend/fortran/directives/lines.h"
#include "frontend/fortran/directives/source.h"

#define MARK_FUNCTION "_QPgw__mark"
#define ITEM_FUNCTION "_QPgw__item"

enum { NO_SLOT = -1 };

// The slots of one subscript's bounds. An element has the same for both.
typedef struct {
  int lower, upper;
} Range;

// What a clause names.
typedef struct {
  const Clause *clause;
  const char *text;
  const char *common_block; // or else it has a slot
  int slot;
  VEC(Range) subscripts;
} Object;

typedef struct Marker Marker;
struct Marker {
  Directive *directive; // NULL for an `end` directive
  bool is_loop;         // a combined construct has one marker for each part
  Loc loc;
  Marker *end; // of a block construct; the loop's, of a combined one
  Strings items;
  VEC(Object) objects;

  Op *call; // NULL if no path reaches it
};

struct SourceDirectives {
  VEC(Marker *) markers;       // in the order of the source, which numbers them
  Lines lines;                 // as Flang reads them
  struct OpenmpSource *openmp; // NULL without OpenMP
  Lines routines;              // the `routine` directives that name their procedure
};

// These add to the marker's items. The first returns the slot, or NO_SLOT for an empty text.
int add_value(Marker *marker, const char *text);
void add_object(Marker *marker, const Clause *clause, const Variable *variable);
const char *expression_text(const Argument *argument);
// The statements that pass its items and its number.
const char *marker_text(const Marker *marker, int number);

// Returns a statement that begins a pure procedure as it must be under -Msave; else NULL.
const char *exempt_if_pure(const Line *line);

#endif
