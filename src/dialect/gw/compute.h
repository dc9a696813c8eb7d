// Crossing the boundary of an acc.compute_region, which is isolated from the host code around it.
#ifndef GANGWAY_DIALECT_GW_COMPUTE_H
#define GANGWAY_DIALECT_GW_COMPUTE_H

#include "ir/builder.h"

// The operand behind one of a compute region's block arguments; NULL for any other value.
Value *compute_operand_of(const Value *value);
// The block argument for a host value, added to `ins` if it is new.
Value *compute_pass_in(Op *region, Value *host_value);
// Whether the value is a pure function of the region's operands and constants.
bool is_host_computable(const Op *region, const Value *value);
// The same, but it may divide in a loop or under a test. The host's value is then the device's
// wherever the device gets that far.
bool is_host_predictable(const Op *region, const Value *value);
// Repeats that function just before the region.
Value *compute_on_host(Op *region, Value *value);

#endif
