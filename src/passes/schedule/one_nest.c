// Recognises the regions whose iterations may go to any gang, in any order.
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/schedule.h"

// Whether the op only hands a result of the nest to its reduction variable.
static bool passes_result_on(const Op *op, const Op *nest) {
  Value *value = op_operand(op, 0);
  return value->op == nest && value_has_one_use(value) &&
         is_identity(for_init(nest, value->index), reduction_of(op));
}

bool is_one_nest(Op *region) {
  Ops loops = outermost_parallel_loops(region);
  if (loops.count != 1 || op_parent(loops.items[0]) != region || is_routine_region(region) ||
      has_requested_size(region, LEVEL_GANG_2))
    return false;
  Op *nest = loops.items[0];
  Ops calls = routine_calls_in(nest);
  VEC_FOR_EACH (call, calls)
    if (callee_levels(call) & LEVEL_ANY_GANG)
      return false;
  int64_t levels = op_int_attr(nest, GW_LEVELS, 0);
  bool is_redundant = op_attr(nest, GW_PROVED) || (levels && !(levels & LEVEL_ANY_GANG));
  bool counts_gangs = has_requested_size(region, LEVEL_GANG) && !has_origin(region, "acc.kernels");
  if ((is_redundant && counts_gangs) || has_ordered_sum(nest))
    return false;
  MemoryAccesses inside = memory_accesses(nest);
  FOR_EACH_OP (op, nest->block) {
    if (op == nest || op == op->block->last ||
        (op->code == OP_GW_ACCUMULATE &&
         (!(is_redundant || counts_gangs) || passes_result_on(op, nest))))
      continue;
    MemoryAccesses accesses = memory_accesses(op);
    VEC_FOR_EACH (access, accesses)
      if (access.writes || (is_redundant && is_clobbered(access, inside)))
        return false;
    if (op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY)
      return false;
  }
  return true;
}
