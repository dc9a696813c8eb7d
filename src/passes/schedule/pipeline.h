// From loop form to kernels and thread functions.
#ifndef GANGWAY_PASSES_SCHEDULE_PIPELINE_H
#define GANGWAY_PASSES_SCHEDULE_PIPELINE_H

#define KERNEL_PIPELINE                                                                            \
  "gw-split-nests,"                                                                                \
  "gw-unroll-short-loops,"                                                                         \
  "gw-promote-accesses,"                                                                           \
  "gw-split-reductions,"                                                                           \
  "gw-schedule,"                                                                                   \
  "gw-gpu-lowering,"                                                                               \
  "gw-cpu-lowering,"                                                                               \
  "gw-expand-reductions,"                                                                          \
  "simt-to-calls"

#endif
