// Whether the iterations of an scf.for depend on one another through memory.
#ifndef GANGWAY_ANALYSIS_DEPENDENCE_H
#define GANGWAY_ANALYSIS_DEPENDENCE_H

#include "analysis/ranges.h"

// On scf.for: a test at run time has shown that subscripts that vary never meet (unit).
#define GW_SUBSCRIPTS_TESTED "gw.subscripts_tested"

// On a store: only the last iteration of the loops around it reaches it (unit).
#define GW_LAST_VALUE "gw.last_value"

// On the load and the cmpxchg of an atomic update that is a step of this reduction, and captures
// nothing (string).
#define GW_ATOMIC_STEP "gw.atomic_step"

// An argument of the compute region, or the rows that it holds pointers to.
typedef struct {
  Value *arg;
  bool is_table;
} ArrayArgument;
typedef VEC(ArrayArgument) ArrayArguments;

// `arg` is NULL if the access goes through neither.
ArrayArgument array_argument_of(MemoryAccess access);

// What a test on the host would have to show.
typedef struct {
  Polynomials nonnegative;
  ArrayArguments separate;
} Conditions;

// The first dependence in words, or NULL. Ops in the set `excused` are left out. If `conditions` is
// not NULL, what a test could settle goes there instead.
const char *find_dependence(Op *loop, const Map *excused, Conditions *conditions);

// The variable's name in quotes, or else `fallback`.
const char *quoted_name(const char *name, const char *fallback);

#endif
