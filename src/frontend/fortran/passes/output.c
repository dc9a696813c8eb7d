// Flang's library keeps what the host prints in a buffer of its own. That is emptied before a
// construct that prints, so that the lines come out in order.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/calls.h"
#include "frontend/fortran/passes/passes.h"

enum { STANDARD_OUTPUT = 6 };

void pass_fortran_flush_before_device_output(Op *module, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_named(module, "acc.parallel acc.kernels acc.serial");
  VEC_FOR_EACH (construct, constructs) {
    if (!fir_prints(construct))
      continue;
    Builder b = builder_before(construct);
    Value *statement =
        fir_call(&b, "_FortranAioBeginFlush", fir_wrap("ref", I8),
                 VALUES(llvm_i32(&b, STANDARD_OUTPUT), fir_string(&b, construct->loc.file),
                        llvm_i32(&b, construct->loc.line)));
    fir_call(&b, "_FortranAioEndIoStatement", I32, VALUES(statement));
  }
}
