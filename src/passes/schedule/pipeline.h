// From loop form to scheduled form, and from there to kernels and thread functions.
#ifndef GANGWAY_PASSES_SCHEDULE_PIPELINE_H
#define GANGWAY_PASSES_SCHEDULE_PIPELINE_H

#define SCHEDULE_PIPELINE                                                                          \
  "gw-bind-threads,"                                                                               \
  "gw-split-nests,"                                                                                \
  "gw-untile,"                                                                                     \
  "gw-specialize,"                                                                                 \
  "gw-unroll-short-loops,"                                                                         \
  "gw-fuse,"                                                                                       \
  "gw-promote-accesses,"                                                                           \
  "gw-chunk-recurrences,"                                                                          \
  "gw-split-reductions,"                                                                           \
  "gw-schedule"

#define KERNEL_PIPELINE "gw-gpu-lowering,gw-cpu-lowering,gw-expand-reductions"

#endif
