// Keeps in a register what an inner loop reads or updates at one address in every iteration, as the
// `x[i]` of a sum over j or the `c[i][j] +=` of a product. The accesses that move out of the loop
// happen only if it runs.
#include "analysis/loops.h"
#include "passes/parallel/carried.h"
#include "passes/parallel/environment.h"
#include "passes/pass.h"
#include "passes/schedule/carry_stores.h"
#include "passes/schedule/schedule.h"

enum { MAX_ACCESSES = 128 };

// Collects the accesses of `first`'s address. Fails if another access could tell that they moved.
static bool find_same(Op *loop, MemoryAccess first, MemoryAccesses all, Ops *same) {
  bool is_written = false;
  VEC_FOR_EACH (access, all)
    if (access.address == first.address && op_parent(access.op) == loop &&
        (is_plain_load(access.op) || is_plain_store(access.op)) &&
        accessed_type(access.op) == accessed_type(first.op)) {
      vec_push(same, access.op);
      is_written |= access.writes;
    }
  int next = 0;
  VEC_FOR_EACH (access, all) {
    if (next < same->count && access.op == same->items[next])
      next++;
    else if ((is_written || access.writes) && objects_may_alias(first, access))
      return false;
  }
  return !is_written || !is_parallel_loop(loop);
}

static void promote(Op *loop, Ops accesses) {
  Op *last_store = NULL;
  Value *first = load_before_loop(loop, accesses.items[0]), *runs = op_operand(first->op, 0);
  VEC_FOR_EACH (access, accesses)
    last_store = access->code == OP_LLVM_STORE ? access : last_store;
  int carried = last_store ? for_add_carried(loop, first) : 0;
  Value *current = last_store ? for_carried(loop, carried) : first;
  VEC_FOR_EACH (access, accesses) {
    if (access->code == OP_LLVM_STORE)
      current = op_operand(access, 0);
    else
      value_replace(op_result(access, 0), current);
    if (access != last_store)
      op_erase(access);
  }
  if (!last_store)
    return;
  op_set_operand(op_body(loop, 0)->last, carried, current);
  Builder b = builder_after(loop);
  op_move_before(last_store, op_body(scf_if(&b, runs, NO_TYPES), 0)->last);
  op_set_operand(last_store, 0, op_result(loop, carried));
}

static void promote_in(Op *loop) {
  MemoryAccesses all = memory_accesses(loop);
  if (all.count > MAX_ACCESSES)
    return;
  Map seen = {0};
  VEC(Ops) groups = {0};
  VEC_FOR_EACH (access, all) {
    Ops same = {0};
    if (access.address && set_add(&seen, access.address) && is_plain_load(access.op) &&
        op_parent(access.op) == loop && !value_is_inside(access.address, loop) &&
        find_same(loop, access, all, &same))
      vec_push(&groups, same);
  }
  VEC_FOR_EACH (group, groups)
    promote(loop, group);
  carry_stores(loop);
}

// A sum in an array's element is now a reduction like any other. As gw-parallelize has it, only one
// in `kernels` may be reordered.
static void parallelize_again(Op *loop, const Op *region) {
  if (!op_attr(loop, GW_HELD_BY_MEMORY) || writes_memory(loop) || carried_obstacle(loop, true))
    return;
  lower_carried(loop, false);
  op_set_attr(loop, GW_SEQUENTIAL, NULL);
  op_set_attr(loop, GW_PARALLEL, attr_unit());
  op_set_attr(loop, GW_PROVED, is_kernels_region(region) ? NULL : attr_unit());
}

void pass_gw_promote_accesses(Op *root, const PassOptions *options) {
  Ops regions =
      option_bool(options, "enable") ? ops_with_code(root, OP_ACC_COMPUTE_REGION) : (Ops){0};
  VEC_FOR_EACH (region, regions) {
    Ops loops = ops_with_code(region, OP_SCF_FOR);
    // A loop with a directive may join a band, which nothing may stand between.
    VEC_FOR_EACH (loop, loops) {
      if (op_parent(loop) != region && !loops_in(loop).count &&
          (!is_parallel_loop(loop) || (op_attr(loop, GW_PROVED) && !writes_memory(loop))))
        promote_in(loop);
      parallelize_again(loop, region);
    }
  }
}
