#include "passes/schedule/agreement.h"

#include "analysis/loops.h"
#include "passes/schedule/schedule.h"

bool is_static_loop(const Op *loop) {
  return op_attr(loop, GW_STATIC) != NULL;
}

// Whether each run of the region reaches at most one of the two.
static bool exclude_each_other(const Op *first, const Op *second) {
  while (!op_is_inside(second, op_parent(first)))
    first = op_parent(first);
  const Op *choice = op_parent(first), *outer = op_enclosing(choice, OP_ACC_COMPUTE_REGION);
  if (choice->code != OP_SCF_IF || op_ancestor_in(second, first->block))
    return false;
  for (const Op *op = choice; op != outer; op = op_parent(op))
    if (is_loop(op))
      return false;
  return true;
}

bool must_agree(Op *loop, Ops gang_loops) {
  MemoryAccesses own = memory_accesses(loop);
  VEC_FOR_EACH (other, gang_loops)
    if (other != loop && !exclude_each_other(loop, other) &&
        ((is_static_loop(loop) && is_static_loop(other)) ||
         may_conflict(own, memory_accesses(other))))
      return true;
  return false;
}
