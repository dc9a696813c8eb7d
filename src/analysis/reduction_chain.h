// Recognising reductions in SSA form. A chain is the set of values that a running total passes
// through: steps of one operator, and the selects, branches and loops that hand it on. Nothing else
// may look at them.
#ifndef GANGWAY_ANALYSIS_REDUCTION_CHAIN_H
#define GANGWAY_ANALYSIS_REDUCTION_CHAIN_H

#include "dialect/gw/reduction.h"

typedef struct {
  ReductionKind kind;       // as a clause would name it; REDUCE_NONE if there is no step
  ReductionKind exact_kind; // the one that treats NaN and zeros as the steps do
  // A step such as `m > x ? m : x` takes a NaN, and the next drops it along with all before. No
  // other order can do the same, so as a gw.combine it keeps the NaN.
  bool restarts_after_nan;
  Ops steps;
  Map members;
} Chain;

// Whether `end`, an operand, takes the total that begins as `start`.
bool match_chain(Value *start, const Use *end, Chain *chain);
// The same for a value that an scf.for carries.
bool match_carried_chain(const Op *loop, int index, Chain *chain);

// Collects the selects, branches and loops that may hand the carried value on unchanged, and says
// whether nothing else uses it.
bool is_only_handed_on(const Op *loop, int index, Map *members);

bool is_combined_already(Chain chain);
// Replaces each step with a gw.combine whose first operand is the total.
void combine_steps(Chain chain);

// The operator of `a > b ? a : b` and its kin; REDUCE_NONE for any other select.
ReductionKind kind_of_select(const Op *select);
bool is_identity(const Value *value, ReductionKind kind);
bool is_logical(ReductionKind kind);
// Whether the low bits of an integer result depend only on the operands' low bits.
bool survives_truncation(ReductionKind kind);

#endif
