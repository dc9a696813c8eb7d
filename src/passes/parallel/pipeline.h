// From compute form to loop form; see docs/architecture.md and docs/loops.md.
#ifndef GANGWAY_PASSES_PARALLEL_PIPELINE_H
#define GANGWAY_PASSES_PARALLEL_PIPELINE_H

// Loops can be counted once their scalars are private, and arrays are seen to be private once the
// loops are counted.
#define ANALYSIS_PIPELINE                                                                          \
  "gw-inline,"                                                                                     \
  "gw-structurize,"                                                                                \
  "gw-mem2reg,"                                                                                    \
  "gw-simplify,"                                                                                   \
  "gw-order-reductions,"                                                                           \
  "gw-scalarize-reductions,"                                                                       \
  "gw-read-on-host,"                                                                               \
  "gw-privatize-temporaries,"                                                                      \
  "gw-carry-scalars,"                                                                              \
  "gw-raise-loops,"                                                                                \
  "gw-privatize-temporaries,"                                                                      \
  "gw-carry-results,"                                                                              \
  "gw-sink-allocas,"                                                                               \
  "gw-infer-sections,"                                                                             \
  "gw-return-pointers,"                                                                            \
  "gw-version-regions,"                                                                            \
  "gw-interchange-loops,"                                                                          \
  "gw-parallelize,"                                                                                \
  "gw-split-kernels"

#endif
