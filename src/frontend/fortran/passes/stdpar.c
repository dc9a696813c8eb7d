// -stdpar: each DO CONCURRENT outside device code becomes a parallel construct.
#include "dialect/acc/acc.h"
#include "dialect/omp/omp.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"
#include "ir/print.h"

#include <string.h>

// A pure procedure may be called from such a loop.
static bool runs_on_host(const Op *function) {
  const Attr *kind = op_attr(function, FIELD_fir_proc_attrs);
  return !op_attr(function, ACC_ROUTINE_INFO_ATTR) && !op_attr(function, OMP_DECLARE_TARGET) &&
         !(kind && strstr(attr_to_text(kind), "pure"));
}

static bool is_in_host_code(const Op *op) {
  return !acc_enclosing_compute(op) && !op_enclosing(op, OP_ACC_LOOP);
}

static void offload(Op *loop) {
  Builder b = builder_before(loop);
  Op *construct = build(&b, OP_ACC_PARALLEL, NO_VALUES, NO_TYPES);
  op_set_group(construct, FIELD_dataClauseOperands, NO_VALUES);
  op_set_attr(construct, FROM_STDPAR, attr_unit());
  b = builder_at_end(region_add_block(op_region(construct, 0)), loop->loc);
  op_insert(loop, b.block, NULL);
  build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
}

void pass_fortran_offload_concurrent_loops(Op *module, const PassOptions *options) {
  (void)options;
  SourceLines lines = {0};
  FOR_EACH_OP (function, op_body(module, 0)) {
    if (function->code != OP_FUNC_FUNC || !runs_on_host(function))
      continue;
    Ops holders = ops_with_code(function, OP_ACC_DATA);
    vec_push(&holders, function);
    VEC_FOR_EACH (holder, holders)
      raise_branches(op_region(holder, 0), &lines, true);
    Ops ops = ops_preorder(function);
    VEC_FOR_EACH (op, ops)
      if ((is_op(op, "fir.do_concurrent") || op_attr(op, UNORDERED_LOOP)) && is_in_host_code(op))
        offload(op);
  }
}
