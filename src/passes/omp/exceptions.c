// C++ calls anything that may throw through llvm.invoke, and <omp.h> does not say that its routines
// never do.
#include "passes/omp/lowering.h"

#include "dialect/branch.h"
#include "ir/dominance.h"

static void turn_into_call(Op *invoke) {
  Builder b = builder_before(invoke);
  Op *call = build(&b, OP_LLVM_CALL, op_group(invoke, FIELD_callee_operands),
                   value_types(invoke->results));
  VEC_FOR_EACH (attr, invoke->attrs)
    if (!has_word("operandSegmentSizes branch_weights", attr.name))
      op_set_attr(call, attr.name, attr.value);
  build_br(&b, OP_LLVM_BR, invoke->successors.items[0], successor_operands(invoke, 0));
  op_replace(invoke, call->results);
}

static void erase_unreachable_blocks(Region *region) {
  Blocks reached = reverse_postorder(region);
  Map is_reached = {0};
  VEC_FOR_EACH (block, reached)
    set_add(&is_reached, block);
  FOR_EACH_BLOCK (block, region)
    if (!set_has(&is_reached, block))
      block_erase(block);
}

void drop_unwinding(Op *scope, bool (*never_throws)(const Op *invoke)) {
  Ops invokes = ops_with_code(scope, OP_LLVM_INVOKE);
  VEC(Region *) changed = {0};
  Map seen = {0};
  VEC_FOR_EACH (invoke, invokes) {
    if (never_throws && !never_throws(invoke))
      continue;
    if (set_add(&seen, invoke->block->region))
      vec_push(&changed, invoke->block->region);
    turn_into_call(invoke);
  }
  VEC_FOR_EACH (region, changed)
    erase_unreachable_blocks(region);
}
