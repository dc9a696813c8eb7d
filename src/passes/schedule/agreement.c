#include "passes/schedule/agreement.h"

#include "passes/schedule/schedule.h"

enum { MAX_ALIAS_QUERIES = 1 << 12 };

bool is_static_loop(const Op *loop) {
  return op_attr(loop, GW_STATIC) != NULL;
}

static bool may_conflict(MemoryAccesses first, MemoryAccesses second) {
  if ((int64_t)first.count * second.count > MAX_ALIAS_QUERIES)
    return true;
  VEC_FOR_EACH (a, first)
    VEC_FOR_EACH (b, second)
      if ((a.writes || b.writes) && objects_may_alias(a, b))
        return true;
  return false;
}

bool must_agree(Op *loop, Ops gang_loops) {
  MemoryAccesses own = memory_accesses(loop);
  VEC_FOR_EACH (other, gang_loops)
    if (other != loop && ((is_static_loop(loop) && is_static_loop(other)) ||
                          may_conflict(own, memory_accesses(other))))
      return true;
  return false;
}
