// The passes, in the order that they run. Each folder's pipeline.h lists its own, and
// docs/architecture.md describes the form of the IR between them.
#include "driver/driver.h"

#include "passes/acc/pipeline.h"
#include "passes/convert/pipeline.h"
#include "passes/host/pipeline.h"
#include "passes/omp/pipeline.h"
#include "passes/parallel/pipeline.h"
#include "passes/schedule/pipeline.h"

static const char *const stages[] = {
    OMP_PIPELINE,      // OpenMP to OpenACC
    ACC_PIPELINE,      // entry form to compute form
    ANALYSIS_PIPELINE, // to loop form
    KERNEL_PIPELINE,   // to SIMT kernels and thread functions
    HOST_PIPELINE,     // directives and launches to runtime calls
    EXPORT_PIPELINE,   // to the llvm dialect alone
};

bool run_passes(Op *module, const Options *options) {
  PipelineOptions settings = options->pipeline;
  settings.overrides = (Strings){0};
  const char *built = region_forms(options->link.devices);
  vec_push(&settings.overrides, format("omp-target-lowering{targets=%s}", built));
  vec_push(&settings.overrides, format("gw-split-targets{targets=%s}", built));
  strings_append(&settings.overrides, options->pipeline.overrides);
  Text pipeline = {0};
  for (int i = 0; i < COUNT_OF(stages); i++)
    text_format(&pipeline, "%s%s", i ? "," : "", stages[i]);
  return run_pipeline(module, text_string(&pipeline), &settings);
}
