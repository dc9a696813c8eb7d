// Two ways to handle the diagnostics of a text in memory: showing each under its line, and checking
// them against the text's `expected-error {{...}}` comments, as mlir-opt does.
#ifndef GANGWAY_IR_SOURCE_DIAGS_H
#define GANGWAY_IR_SOURCE_DIAGS_H

#include "support/diag.h"
#include "support/vec.h"

#include <stdbool.h>

typedef struct {
  const char *file; // interned
  const char *text;
  int lines_before;
  Strings lines; // where each starts; found on first use
} Source;

// Its context is a Source.
DiagHandler diag_print_with_caret;

typedef struct Expectations Expectations;
// Makes them the diagnostic handler.
Expectations *expect_diagnostics(Source *source);
// Reports the diagnostics that did not come; returns whether all was as expected.
bool expectations_met(Expectations *expectations);

#endif
