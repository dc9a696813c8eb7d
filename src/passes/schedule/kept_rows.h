// A row that several lane loops pass over, as in a softmax, can stay in the lanes' registers.
#ifndef GANGWAY_PASSES_SCHEDULE_KEPT_ROWS_H
#define GANGWAY_PASSES_SCHEDULE_KEPT_ROWS_H

#include "ir/op.h"

// Gives a scheduled region a version for rows that fit, if that saves a load.
void add_version_for_kept_rows(Op *region);

#endif
