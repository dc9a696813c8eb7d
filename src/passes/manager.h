// Running passes by name. A pipeline is text as mlir-opt's --pass-pipeline takes it:
//
//   first,second{option=1 list=a,b},func.func(third)
//
// Passes in `op.name(...)` get each such op of the module as their root.
#ifndef GANGWAY_PASSES_MANAGER_H
#define GANGWAY_PASSES_MANAGER_H

#include "ir/print.h"
#include "passes/forms/forms.h"
#include "passes/pass.h"

typedef struct {
  const char *flag, *summary, *options;
  PassFunction *run;
} PassDef;

// Every row of every passes.def; the list ends with an empty one.
extern const PassDef all_passes[];
const PassDef *pass_named(const char *flag);

typedef struct PipelineOptions {
  // Options for wherever a pass runs, such as "gw-split-targets{targets=gpu}". They win over the
  // pipeline's own.
  Strings overrides;
  bool verify_each;
  Form kept_form; // what each pass must leave, for `verify_each`
  // To standard error: the IR after each pass or after one, and the time that each took.
  bool print_after_all;
  const char *print_after;
  PrintOptions print;
  bool timing;
} PipelineOptions;

// Stops after the first pass that reports an error, and returns whether none did.
bool run_pipeline(Op *module, const char *pipeline, const PipelineOptions *options);
// Reports what is wrong with the text, without running it.
bool check_pipeline(const char *pipeline);

#endif
