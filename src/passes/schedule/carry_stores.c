#include "passes/schedule/carry_stores.h"

#include "passes/schedule/schedule.h"

enum { MAX_ACCESSES = 128 };

Value *load_before_loop(Op *loop, const Op *load) {
  Builder b = builder_before(loop);
  Value *runs = llvm_icmp(&b, SGT, op_operand(loop, FOR_UPPER), op_operand(loop, FOR_LOWER));
  Value *zero = llvm_zero(&b, accessed_type(load));
  Op *guard = scf_if(&b, runs, TYPES(zero->type));
  Builder then = builder_in(guard, 0);
  Map mapping = {0};
  map_put(&mapping, for_index(loop), op_operand(loop, FOR_LOWER));
  scf_set_yield(guard, 0, VALUES(recompute(&then, op_result(load, 0), loop, &mapping)));
  scf_set_yield(guard, 1, VALUES(zero));
  return op_result(guard, 0);
}

static bool is_one_step_ahead(const Op *store, const Op *load, const Op *loop) {
  Walk written, read;
  return op_parent(store) == loop && is_plain_store(store) && op_comes_before(load, store) &&
         accessed_type(store) == accessed_type(load) && match_walk(store, loop, &written) &&
         match_walk(load, loop, &read) && written.base == read.base &&
         polynomial_is_zero(polynomial_sub(written.step, read.step)) &&
         polynomial_is_zero(polynomial_sub(written.rest, polynomial_add(read.rest, read.step)));
}

// The only write that the load may see, or NULL.
static Op *only_writer(MemoryAccess read, MemoryAccesses all) {
  Op *writer = NULL;
  VEC_FOR_EACH (access, all) {
    if (!access.writes || !objects_may_alias(read, access))
      continue;
    if (writer)
      return NULL;
    writer = access.op;
  }
  return writer;
}

void carry_stores(Op *loop) {
  MemoryAccesses all = is_parallel_loop(loop) ? (MemoryAccesses){0} : memory_accesses(loop);
  for (int i = 0; all.count <= MAX_ACCESSES && i < all.count; i++) {
    Op *load = all.items[i].op;
    Op *store =
        is_plain_load(load) && op_parent(load) == loop ? only_writer(all.items[i], all) : NULL;
    if (!store || !is_one_step_ahead(store, load, loop))
      continue;
    int carried = for_add_carried(loop, load_before_loop(loop, load));
    op_set_operand(op_body(loop, 0)->last, carried, op_operand(store, 0));
    op_replace(load, VALUES(for_carried(loop, carried)));
    // The list names the load, and addresses that may have come from it.
    all = memory_accesses(loop);
    i--;
  }
}
