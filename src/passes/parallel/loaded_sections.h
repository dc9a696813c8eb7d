// Sections that depend on what a region loads: a bound that is a struct's member or in a data
// clause, or a pointer that is a member.
#ifndef GANGWAY_PASSES_PARALLEL_LOADED_SECTIONS_H
#define GANGWAY_PASSES_PARALLEL_LOADED_SECTIONS_H

#include "ir/op.h"

// `unknown` are the pointer arguments that have no section yet. Returns those that still have none.
Values infer_loaded_sections(Op *region, Values unknown);

#endif
