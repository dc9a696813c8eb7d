// Which device_type clauses apply to the code of a target, by section 2.4 of the standard.
#ifndef GANGWAY_PASSES_ACC_TARGETS_H
#define GANGWAY_PASSES_ACC_TARGETS_H

#include "dialect/acc/acc.h"
#include "passes/pass.h"

// On the module, from gw-split-targets: the targets being built (array of strings).
#define GW_TARGETS "gw.targets"

// Empty before gw-split-targets.
Strings built_targets(const Op *module);
// The GW_TARGET of the op or of the nearest op around it, or NULL.
const char *target_of(const Op *op);
Value *build_is_target(Builder *b, const char *target);

// The pass's `device-type`. Reports a name that it does not know.
AccDeviceType device_type_option(const PassOptions *options);

// The occurrences of the clause that hold on the target, as default clauses.
AccEntries entries_for_target(const Op *op, AccClause clause, const char *target);

#endif
