// From kernels and directives to launch ops. passes/convert/pipeline.h has the rest of this folder.
#ifndef GANGWAY_PASSES_LAUNCH_PIPELINE_H
#define GANGWAY_PASSES_LAUNCH_PIPELINE_H

#define LAUNCH_PIPELINE "gw-describe-directives"

#endif
