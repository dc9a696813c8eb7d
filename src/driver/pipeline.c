// The passes, in the order that they run. Each folder's pipeline.h lists its own, and
// docs/architecture.md describes the form of the IR between them.
#include "driver/driver.h"

#include "passes/acc/pipeline.h"
#include "passes/convert/pipeline.h"
#include "passes/launch/pipeline.h"
#include "passes/omp/pipeline.h"
#include "passes/parallel/pipeline.h"
#include "passes/schedule/pipeline.h"

// Each pass of a group leaves the IR in the form that it `keeps`, and the last in the one it
// `gives`.
typedef struct {
  const char *passes;
  Form keeps, gives;
} PassGroup;

static const PassGroup groups[] = {
    {"", ANY_FORM, ENTRY_FORM},
    {OMP_PIPELINE "," ACC_PIPELINE, ANY_FORM, COMPUTE_FORM},
    {"gw-note-variables," ANALYSIS_PIPELINE, COMPUTE_FORM, LOOP_FORM},
    {SCHEDULE_PIPELINE, LOOP_FORM, SCHEDULED_FORM},
    {KERNEL_PIPELINE, ANY_FORM, KERNEL_FORM},
    {OMP_TASK_PIPELINE ",simt-to-calls," LAUNCH_PIPELINE "," EXPORT_PIPELINE, KERNEL_FORM,
     LLVM_FORM},
};

// A reduction that is rewritten for the vectoriser compares NaNs that the source does not, and may
// pick the other zero.
static bool vectorizes(const Options *options) {
  return !is_strict(options) && !has_word("0 g", host_optimisation(options));
}

bool run_passes(Op *module, const Options *options) {
  PipelineOptions settings = options->pipeline;
  settings.overrides = (Strings){0};
  const char *built = region_forms(options->link.devices);
  vec_push(&settings.overrides, format("omp-target-lowering{targets=%s}", built));
  vec_push(&settings.overrides, format("gw-split-targets{targets=%s}", built));
  if (!vectorizes(options))
    vec_push(&settings.overrides, "gw-cpu-lowering{vectorize=false}");
  strings_append(&settings.overrides, options->pipeline.overrides);
  for (const PassGroup *group = groups; group < groups + COUNT_OF(groups); group++) {
    settings.kept_form = group->keeps;
    if (!run_pipeline(module, group->passes, &settings) ||
        (settings.verify_each && !verify_form(module, group->gives)))
      return false;
  }
  return true;
}
