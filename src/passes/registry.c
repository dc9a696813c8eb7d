// The table of all passes, made from the folders' passes.def files.
#include "passes/manager.h"

#define PASS(identifier, flag, summary, options) PassFunction pass_##identifier;
#include "passes/all_passes.def"
#undef PASS

const PassDef all_passes[] = {
#define PASS(identifier, flag, summary, options) {flag, summary, options, pass_##identifier},
#include "passes/all_passes.def"
    {0},
};

const PassDef *pass_named(const char *flag) {
  for (const PassDef *pass = all_passes; pass->flag; pass++)
    if (equals(pass->flag, flag))
      return pass;
  return NULL;
}
