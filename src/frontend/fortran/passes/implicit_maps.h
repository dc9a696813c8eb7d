// The maps that a target's carrier gets for the variables in no clause.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_IMPLICIT_MAPS_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_IMPLICIT_MAPS_H

#include "frontend/fortran/passes/clause.h"

// What OpenACC would do with a variable in no clause.
typedef struct {
  AccDataClause kind;
  Value *value;
  const View *view;
  Values bounds;
  bool is_written;
} ImplicitData;
// Adds the clause that OpenMP's rules give it instead.
Op *add_implicit_map(Lowering *lowering, Op *target, ImplicitData data);

#endif
