// Optimisation remarks in upstream's wording and layout. -Minfo has its own.
#ifndef GANGWAY_PASSES_ACC_REMARKS_H
#define GANGWAY_PASSES_ACC_REMARKS_H

#include "ir/op.h"

// None is printed until an extended regular expression selects them. False if it is not one.
bool select_remarks(const char *pattern);
void emit_remark(const Op *op, const char *pass, const char *message);

#endif
