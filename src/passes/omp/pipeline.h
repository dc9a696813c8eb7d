// OpenMP's device constructs join OpenACC's in the entry form; see docs/openmp.md.
#ifndef GANGWAY_PASSES_OMP_PIPELINE_H
#define GANGWAY_PASSES_OMP_PIPELINE_H

#define OMP_PIPELINE "omp-target-lowering"
// Late, so that the analyses still see which variables a task's construct names.
#define OMP_TASK_PIPELINE "omp-outline-target-tasks"

#endif
