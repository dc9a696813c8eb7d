// The members that a target region uses of a struct that is only partly mapped.
#ifndef GANGWAY_PASSES_OMP_MAP_MEMBERS_H
#define GANGWAY_PASSES_OMP_MAP_MEMBERS_H

#include "passes/omp/lowering.h"

// Gives `compute` an implicit clause for each that has no item, or else has all of `parent` mapped.
// `arg` is the region's argument for that item, or NULL.
void map_used_members(const Op *target, Op *compute, Op *parent, const Value *arg);

#endif
