// OpenMP's device directives pass through Flang, and through this folder's passes, as *carriers*:
// acc ops that hold their code and variables. openmp/openmp.h tells how they come and go.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_CARRIERS_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_CARRIERS_H

#include "ir/op.h"

// On a carrier: each of its threads or tasks has its own DO variables (unit).
#define OWNS_DO_VARIABLES "gw.owns_do_variables"
// On a target's carrier: an AccDataClause for each MapCategory, or 0 for the usual (array of i32).
#define DEFAULT_MAPS "gw.default_maps"
// On a target's carrier: the host has work to do after it, so `nowait` cannot defer it (unit).
#define UNDEFERRED "gw.undeferred"
// On a carrier's data op: the text of Flang's type for an element, if that is a record (string).
#define RECORD_TYPE "gw.record_type"
// On an implicit data op: the region may follow the pointers in its records (unit).
#define FOLLOWS_POINTERS "gw.follows_pointers"

typedef enum {
  MAP_SCALAR,
  MAP_AGGREGATE,
  MAP_POINTER,
  MAP_ALLOCATABLE,
  MAP_CATEGORIES
} MapCategory;
extern const char *const map_category_names[MAP_CATEGORIES];
MapCategory map_category_of(const Op *declare);

void note_record_type(Op *data_op, const Value *variable);

#endif
