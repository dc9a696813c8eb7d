#include "passes/to_threads/vectorize.h"

#include "passes/parallel/relax_reductions.h"
#include "passes/schedule/reduction_copy.h"
#include "passes/schedule/schedule.h"

// Above the numbers of the distinct attributes that a front end's module has.
enum { FIRST_DISTINCT_ID = 1000000000 };

void allow_vectorizing(Op *loop, int serial) {
  relax_reductions(loop);
  // Iterations that run as lanes of one thread would share its private memory.
  MemoryAccesses accesses = memory_accesses(loop);
  VEC_FOR_EACH (access, accesses)
    if (!(is_plain_load(access.op) || is_plain_store(access.op)) ||
        (access.writes && is_thread_private(access.address)))
      return;
  const char *group = format("#llvm.access_group<id = distinct[%d]<>>", FIRST_DISTINCT_ID + serial);
  VEC_FOR_EACH (access, accesses)
    op_set_attr(access.op, FIELD_access_groups, attr_array(ATTRS(attr_opaque(group))));
  op_set_attr(loop, FIELD_loop_annotation,
              attr_opaque(format(
                  "#llvm.loop_annotation<mustProgress = true, parallelAccesses = %s>", group)));
}
