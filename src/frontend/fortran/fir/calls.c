#include "frontend/fortran/fir/calls.h"

static bool reaches(const Op *scope, CallTest *test, Map *seen) {
  Ops calls = ops_named(scope, "fir.call");
  VEC_FOR_EACH (call, calls) {
    const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
    if (test(call, callee) || (callee && set_add(seen, callee) && reaches(callee, test, seen)))
      return true;
  }
  return false;
}

bool fir_reaches_call(const Op *scope, CallTest *test) {
  return reaches(scope, test, &(Map){0});
}

static bool begins_output(const Op *call, const Op *callee) {
  (void)callee;
  return equals(fir_callee(call), "_FortranAioBeginExternalListOutput");
}

bool fir_prints(const Op *scope) {
  return fir_reaches_call(scope, begins_output);
}
