// What routines do to the scalars that their callers share with them. A file cannot see that of
// another file's routine, so each routine comes with a host function, NAME.effects, that tells it
// while the program runs.
#ifndef GANGWAY_PASSES_ACC_SUMMARIES_H
#define GANGWAY_PASSES_ACC_SUMMARIES_H

#include "ir/builder.h"

#define SUMMARY_SUFFIX ".effects"

typedef enum {
  READS_OLD_VALUE = 1,
  WRITES_VALUE = 2,
  UPDATES_VALUE = READS_OLD_VALUE | WRITES_VALUE,
} Effect;

// One of another file's routines is given the address, and those of its effects count.
typedef struct {
  const Op *routine;
  int argument; // -1: it may name the variable, which is a global
  Effect mask;
} Handover;

typedef struct {
  Effect known; // of this file's code
  VEC(Handover) handovers;
} ScalarUsage;

// Adds what the code in `scope`, a function, construct or loop, does through the address.
void add_scalar_usage(ScalarUsage *usage, const Value *address, const Op *scope);
// A handover to each routine of another file that `scope` can reach, for a global.
ScalarUsage usage_by_name(const Op *scope);
// Host code for whether all the `wanted` effects happen. `global` is its address, or NULL.
Value *build_has_effects(Builder *b, ScalarUsage usage, Value *global, Effect wanted);

#endif
