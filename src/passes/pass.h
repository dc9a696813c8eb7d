// A pass changes a module in place and reports problems through support/diag.h. Each is declared by
// one row of its folder's passes.def:
//
//   PASS(identifier, "flag", "summary", "option=default other=default")
//
// and defined as `void pass_identifier(Op *root, const PassOptions *options)`.
#ifndef GANGWAY_PASSES_PASS_H
#define GANGWAY_PASSES_PASS_H

#include "ir/builder.h"

typedef struct PassOptions PassOptions;
typedef void PassFunction(Op *root, const PassOptions *options);

// The given value or the declared default.
const char *option_text(const PassOptions *options, const char *name);
int64_t option_int(const PassOptions *options, const char *name);
bool option_bool(const PassOptions *options, const char *name);

#endif
