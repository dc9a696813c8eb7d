// offload-livein-value-canonicalization. What a region can make for itself need not be passed in:
// constants, bounds, views of those, and the addresses of symbols that exist on the device.
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

static bool is_rematerializable(const Value *value) {
  const Op *op = value->op;
  while (op && (op->code == OP_MEMREF_CAST || op->code == OP_MEMREF_REINTERPRET_CAST ||
                op->code == OP_MEMREF_SUBVIEW || op->code == OP_MEMREF_VIEW))
    op = op_operand(op, 0)->op;
  if (!op)
    return false;
  const Op *symbol = addressed_symbol(op);
  return symbol ? has_device_address(symbol)
                : op_has_trait(op, CONSTANT_LIKE) || op->code == OP_ACC_BOUNDS;
}

void pass_offload_livein_value_canonicalization(Op *root, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_where(root, acc_is_compute);
  VEC_FOR_EACH (construct, constructs)
    sink_live_ins(construct, is_rematerializable);
}
