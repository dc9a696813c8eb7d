// What code calls, itself or through the procedures of its file.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_CALLS_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_CALLS_H

#include "frontend/fortran/fir/fir.h"

// `callee` is NULL for a call through a pointer.
typedef bool CallTest(const Op *call, const Op *callee);
bool fir_reaches_call(const Op *scope, CallTest *test);
// Whether it reaches a list-directed PRINT or WRITE.
bool fir_prints(const Op *scope);

#endif
