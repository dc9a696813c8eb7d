// Guesses, on the host and before a launch, the values that device code will compute. Loops are
// taken at their first iteration, memory as the host has it, and anything else as zero. A guess may
// decide sizes that make a kernel faster, never what it computes.
#ifndef GANGWAY_PASSES_TO_SIMT_ESTIMATE_H
#define GANGWAY_PASSES_TO_SIMT_ESTIMATE_H

#include "ir/builder.h"

typedef struct {
  Builder *host;
  // Whether a region's operands are the host's values. In a routine they are device values too.
  bool is_launch;
  Map guesses; // from device values
} Estimator;

// For a pointer, the guess is the address of host memory that stands in for what it points to, or
// null.
Value *estimate(Estimator *e, Value *value);

#endif
