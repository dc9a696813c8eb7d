// Mappers. The items that one adds to a directive are known only at run time, so host code walks
// the data, and the runtime gathers what it finds into the directive.
#ifndef GANGWAY_PASSES_OMP_MAPPERS_H
#define GANGWAY_PASSES_OMP_MAPPERS_H

#include "passes/omp/lowering.h"

// ---- data_directives.c

// Builds the acc ops of an omp.target_enter_data, omp.target_exit_data or omp.target_update that
// has those items, and the code that applies their mappers.
void build_motion(Builder *b, OpCode code, Ops items);
// The default device may change inside a region, so its end must name the one that it began on.
void pin_device(Builder *b, Op *construct);

// ---- mappers.c

// Builds the walk over the elements of one item of such a directive.
void apply_mapper(Builder b, OpCode code, const Op *map);
// The flags of the item's own bytes: data moves only where both the item and its mapper say so.
int flags_under_mapper(const Op *map);
bool has_mapper(Ops items);

#endif
