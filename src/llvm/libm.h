// The C library's mathematical functions in compute regions, where they never set errno.
#ifndef GANGWAY_LLVM_LIBM_H
#define GANGWAY_LLVM_LIBM_H

#include "llvm/llvm.h"

typedef enum {
  MATH_INSTRUCTION = 1, // the GPU has the intrinsic itself
  MATH_HAS_FAST = 2,    // libdevice has __nv_fast_NAMEf
  MATH_BY_POINTER = 4,  // some results, which the intrinsic returns, go through pointer arguments
} MathTrait;

typedef struct {
  const char *name;
  const char *intrinsic; // after "llvm."
  unsigned traits;
  const char *libdevice; // after "__nv_", where it differs from the name
} MathFunction;

// For "sin", "sinf" or "llvm.sin.f64"; NULL for a function that libdevice does not supply.
const MathFunction *find_math_function(const char *name);
// NULL unless the instruction calls one.
const MathFunction *math_called_by(LLVMValueRef instruction);

// If the instruction calls libm, says that the call has no effects, so that it can be moved,
// simplified and vectorised. It may replace the instruction.
void make_math_call_pure(LLVMValueRef instruction);

#endif
