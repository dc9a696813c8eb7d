// Dead ops are erased from last to first, so that one sweep takes a whole chain.
#include "passes/generic/dead_ops.h"

#include "analysis/effects.h"
#include "dialect/acc/acc.h"

bool only_reads(const Op *op) {
  return op_has_trait(op, READS_MEMORY) || is_plain_load(op);
}

bool may_write(const Op *op) {
  if (op_has_trait(op, PURE | ALLOCATES) || only_reads(op))
    return false;
  if (!op_has_trait(op, RECURSIVE_EFFECTS))
    return !op_has_trait(op, TERMINATOR) || op->code == OP_LLVM_INVOKE ||
           op->code == OP_LLVM_RESUME;
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        if (may_write(nested))
          return true;
  return false;
}

bool is_contained_loop(const Op *op) {
  const Op *container =
      op->code != OP_ACC_LOOP && acc_is_loop_like(op) ? op_enclosing(op, OP_ACC_LOOP) : NULL;
  return container && !op_group(container, FIELD_step).count;
}

static bool is_dead(const Op *op) {
  VEC_FOR_EACH (result, op->results)
    if (result->uses)
      return false;
  // A loop wrapper must keep its loop.
  bool is_wrapped = op->regions.count && !op->prev && !op->next;
  return !op_has_trait(op, TERMINATOR) && !is_wrapped && !is_contained_loop(op) && !may_write(op);
}

bool erase_dead_ops(Op *root) {
  bool changed = false;
  VEC_FOR_EACH (region, root->regions)
    for (Block *block = region->last; block; block = block->prev)
      FOR_EACH_OP_REVERSE (op, block) {
        bool is_erased = is_dead(op);
        if (is_erased)
          op_erase(op);
        changed |= is_erased || erase_dead_ops(op);
      }
  return changed;
}
