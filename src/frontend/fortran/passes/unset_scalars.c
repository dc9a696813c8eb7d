// A local scalar that is read and never set, usually a name that implicit typing made up. LLVM
// would delete the code that depends on it, where other Fortran compilers go on with zero.
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

static bool is_only_read(const Op *declare) {
  const Value *variable = op_result(declare, 0);
  if (!made_by(op_operand(declare, 0), "fir.alloca") ||
      !value_has_one_use(op_operand(declare, 0)) || !fir_is_number(fir_type_of(variable)->target))
    return false;
  FOR_EACH_USE (use, variable)
    if (!is_op(use->user, "fir.load"))
      return false;
  return variable->uses != NULL;
}

void pass_fortran_zero_unset_scalars(Op *module, const PassOptions *options) {
  (void)options;
  Ops declares = ops_named(module, "fir.declare");
  VEC_FOR_EACH (declare, declares) {
    if (!is_only_read(declare))
      continue;
    Value *variable = op_result(declare, 0);
    diag_warning(declare->loc, "'%s' is used but never set; it is taken to be zero",
                 source_name(op_text_attr(declare, FIELD_uniq_name)));
    Builder b = builder_after(declare);
    fir_store(&b, fir_build(&b, "fir.zero_bits", NO_VALUES, fir_unwrap(variable->type)), variable);
  }
}
