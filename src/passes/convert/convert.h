// The conversions that more than one pass, or the front end for .mlir files, needs.
#ifndef GANGWAY_PASSES_CONVERT_CONVERT_H
#define GANGWAY_PASSES_CONVERT_CONVERT_H

#include "ir/builder.h"

// Replaces an scf.parallel with a nest of scf.for, and returns those, outermost first.
Ops expand_parallel_loop(Op *loop);

// Replaces an arith or math op, whose types hold no `index` any more, with llvm ops. Reports one
// that has no translation.
void convert_arithmetic(Op *op);

// Does the work of gw-convert-to-llvm.
void convert_to_llvm(Op *root);

#endif
