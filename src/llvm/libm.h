// The C library's mathematical functions in compute regions, where they never set errno.
#ifndef GANGWAY_LLVM_LIBM_H
#define GANGWAY_LLVM_LIBM_H

#include "llvm/llvm.h"

typedef struct MathFunction MathFunction;

// For "sin", "sinf" or "llvm.sin.f64"; NULL for a function that libdevice does not supply.
const MathFunction *find_math_function(const char *name);

// If the instruction calls libm, says that the call has no effects, so that it can be moved,
// simplified and vectorised. It may replace the instruction.
void make_math_call_pure(LLVMValueRef instruction);

// Turns what a GPU has no instruction for into calls of libdevice. Returns whether it made any.
bool call_libdevice(LLVMModuleRef module, bool fast_math);

#endif
