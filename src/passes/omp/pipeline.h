// OpenMP's device constructs join OpenACC's in the entry form; see docs/openmp.md.
#ifndef GANGWAY_PASSES_OMP_PIPELINE_H
#define GANGWAY_PASSES_OMP_PIPELINE_H

#define OMP_PIPELINE "omp-target-lowering"

#endif
