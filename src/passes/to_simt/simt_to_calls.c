// simt-to-calls. Each op of the simt dialect becomes a call into the target's device library.
#include "dialect/llvm/build.h"
#include "dialect/simt/simt.h"
#include "passes/pass.h"

#include <string.h>

static void lower(Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_SIMT_TEAM_BARRIER) {
    // Idle threads wait at the same barrier, until a vote tells them that the team has finished.
    llvm_call(&b, "__gw_barrier_any", I32, VALUES(llvm_i32(&b, 0)));
    op_erase(op);
    return;
  }
  const char *name = format("__gw_%s", strchr(op->name, '.') + 1);
  Value *result =
      llvm_call(&b, name, op->results.count ? op_result(op, 0)->type : NULL, op_operands(op));
  op_replace(op, result ? VALUES(result) : NO_VALUES);
}

void pass_simt_to_calls(Op *root, const PassOptions *options) {
  (void)options;
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    if (is_simt_op(op))
      lower(op);
}
