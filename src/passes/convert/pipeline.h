// From launch ops to a module that mlir-translate takes.
#ifndef GANGWAY_PASSES_CONVERT_PIPELINE_H
#define GANGWAY_PASSES_CONVERT_PIPELINE_H

#define EXPORT_PIPELINE                                                                            \
  "gw-convert-to-llvm,convert-scf-to-cf,gw-elide-waits,gw-runtime-calls,gw-strip"

#endif
