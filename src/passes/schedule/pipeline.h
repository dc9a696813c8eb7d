// From loop form to scheduled form, and from there to kernels and thread functions.
#ifndef GANGWAY_PASSES_SCHEDULE_PIPELINE_H
#define GANGWAY_PASSES_SCHEDULE_PIPELINE_H

#define SCHEDULE_PIPELINE                                                                          \
  "gw-bind-threads,"                                                                               \
  "gw-split-nests,"                                                                                \
  "gw-unroll-short-loops,"                                                                         \
  "gw-promote-accesses,"                                                                           \
  "gw-split-reductions,"                                                                           \
  "gw-schedule"

#define KERNEL_PIPELINE "gw-gpu-lowering,gw-cpu-lowering,gw-expand-reductions"

#endif
