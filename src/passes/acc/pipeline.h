// From entry form to compute form; see docs/architecture.md.
#ifndef GANGWAY_PASSES_ACC_PIPELINE_H
#define GANGWAY_PASSES_ACC_PIPELINE_H

// Atomics are lowered before anything is specialized for the host, since device code may call any
// function.
#define ACC_PIPELINE                                                                               \
  "gw-check-sections,"                                                                             \
  "gw-summarize-routines,"                                                                         \
  "acc-implicit-routine,"                                                                          \
  "acc-implicit-declare,"                                                                          \
  "offload-livein-value-canonicalization,"                                                         \
  "acc-implicit-data,"                                                                             \
  "openacc-legalize-data-values{apply-to-acc-data-construct=false},"                               \
  "offload-target-verifier,"                                                                       \
  "gw-pass-by-value,"                                                                              \
  "gw-lower-atomics,"                                                                              \
  "acc-if-clause-lowering,"                                                                        \
  "gw-split-targets,"                                                                              \
  "acc-routine-lowering,"                                                                          \
  "acc-bind-routine,"                                                                              \
  "acc-resolve-device-types,"                                                                      \
  "acc-specialize-for-device,"                                                                     \
  "acc-legalize-serial,"                                                                           \
  "acc-recipe-materialization,"                                                                    \
  "acc-loop-tiling,"                                                                               \
  "acc-specialize-for-host,"                                                                       \
  "acc-compute-lowering,"                                                                          \
  "gw-translate-pointers,"                                                                         \
  "convert-openacc-to-scf,"                                                                        \
  "gw-convert-to-llvm"

#endif
