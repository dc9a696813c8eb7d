// A place is left to reductions if all the accesses that may reach it reduce with one operator. In
// an independent loop, an access through another pointer cannot be to the same place.
#include "passes/parallel/accumulations.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "passes/scalar/scalar.h"

static bool interferes(const Op *loop, MemoryAccess place, MemoryAccess other) {
  if (is_independent(loop) && !is_across_threads(other.op, loop) &&
      (!other.address || pointer_base(other.address) != pointer_base(place.address)))
    return false;
  return accesses_may_alias(place, other);
}

static bool is_only_accumulated(const Op *loop, MemoryAccess place, MemoryAccesses accesses) {
  VEC_FOR_EACH (other, accesses) {
    bool is_alike =
        other.op->code == OP_GW_ACCUMULATE && reduction_of(other.op) == reduction_of(place.op);
    if (!is_alike && interferes(loop, place, other))
      return false;
  }
  return true;
}

// `if (p) *p += x` says nothing of whether p may be touched after the loop.
static bool is_under_invariant_test(const Op *op, Op *loop) {
  for (op = op_parent(op); op != loop; op = op_parent(op)) {
    if (op->code == OP_SCF_IF && is_loop_invariant(op_operand(op, 0), loop))
      return true;
  }
  return false;
}

static bool is_fixed_place(const Op *op, Op *loop) {
  return !value_is_inside(accessed_address(op), loop) &&
         (readability_of(op) == ALWAYS_MAPPED || !is_under_invariant_test(op, loop));
}

bool hoist_accumulations(Op *loop) {
  MemoryAccesses accesses = memory_accesses(loop);
  Map slots = {0};
  VEC_FOR_EACH (access, accesses) {
    Op *op = access.op;
    if (op->code != OP_GW_ACCUMULATE || !is_fixed_place(op, loop) ||
        !is_only_accumulated(loop, access, accesses))
      continue;
    Value *slot = map_get(&slots, access.address);
    if (!slot || op_type_attr(slot->op, FIELD_elem_type) != accessed_type(op)) {
      Builder b = builder_before(loop);
      slot = slot_before(loop, build_identity(&b, reduction_of(op), accessed_type(op)));
      map_put(&slots, access.address, slot);
      b = builder_after(loop);
      build_accumulate(&b, reduction_of(op), llvm_load(&b, accessed_type(op), slot),
                       access.address);
    }
    op_set_operand(op, 1, slot);
  }
  return slots.count > 0;
}

// The load that the store's block makes of the same place, with no other access to it in between.
static bool match_update(Op *store, Update *update) {
  MemoryAccess place = memory_accesses(store).items[0];
  for (Op *op = store->prev; op; op = op->prev) {
    if (is_plain_load(op) && accessed_address(op) == place.address) {
      *update = (Update){.load = op, .store = store};
      return match_chain(op_result(op, 0), &store->operands.items[0], &update->chain) &&
             update->chain.kind != REDUCE_NONE && accessed_type(op) == accessed_type(store);
    }
    MemoryAccesses between = memory_accesses(op);
    VEC_FOR_EACH (other, between) {
      if (other.address == place.address)
        return false;
    }
  }
  return false;
}

static bool is_only_updated(const Op *loop, Update update, Updates all, MemoryAccesses accesses) {
  MemoryAccess place = memory_accesses(update.store).items[0];
  VEC_FOR_EACH (access, accesses) {
    bool is_alike = false;
    VEC_FOR_EACH (other, all) {
      is_alike |= (access.op == other.load || access.op == other.store) &&
                  other.chain.kind == update.chain.kind && access.address == place.address;
    }
    if (!is_alike && interferes(loop, place, access))
      return false;
  }
  return true;
}

// The load of `if (x > *p) *p = x`, for its store; or NULL.
static Op *challenged_load(const Op *store) {
  const Op *branch = op_parent(store);
  if (branch->code != OP_SCF_IF || branch->results.count > 0 ||
      op_body(branch, 0)->first != store || store->next->next || op_body(branch, 1)->first->next)
    return NULL;
  const Value *test = op_operand(branch, 0);
  if ((!defined_by(test, OP_LLVM_FCMP) && !defined_by(test, OP_LLVM_ICMP)) ||
      !value_has_one_use(test))
    return NULL;
  int side = op_operand(test->op, 0) == op_operand(store, 0);
  Op *load = op_operand(test->op, side)->op;
  return op_operand(test->op, !side) == op_operand(store, 0) && load && is_plain_load(load) &&
                 load->block == branch->block &&
                 accessed_address(load) == accessed_address(store) &&
                 value_has_one_use(op_result(load, 0))
             ? load
             : NULL;
}

static bool is_touched_otherwise(const Op *loop, MemoryAccess place, const Op *load,
                                 MemoryAccesses accesses) {
  VEC_FOR_EACH (other, accesses)
    if (other.op != place.op && other.op != load && interferes(loop, place, other))
      return true;
  return false;
}

static bool may_be_update(MemoryAccess access, Op *loop) {
  return is_plain_store(access.op) && !is_across_threads(access.op, loop) &&
         is_fixed_place(access.op, loop);
}

// Has such a store write back the old value when it loses, as any other update does.
static void straighten_extremes(Op *loop) {
  MemoryAccesses accesses = memory_accesses(loop);
  VEC_FOR_EACH (access, accesses) {
    Op *store = access.op;
    Op *load = is_plain_store(store) ? challenged_load(store) : NULL;
    if (!load || !may_be_update(access, loop) || is_touched_otherwise(loop, access, load, accesses))
      continue;
    Op *branch = op_parent(store);
    Builder b = builder_before(branch);
    Value *winner =
        llvm_select(&b, op_operand(branch, 0), op_operand(store, 0), op_result(load, 0));
    if (kind_of_select(winner->op) == REDUCE_NONE) {
      op_erase(winner->op);
      continue;
    }
    op_move_before(store, branch);
    op_set_operand(store, 0, winner);
    op_erase(branch);
  }
}

Updates find_updates(Op *loop) {
  straighten_extremes(loop);
  MemoryAccesses accesses = memory_accesses(loop);
  Updates candidates = {0};
  Updates updates = {0};
  VEC_FOR_EACH (access, accesses) {
    Update update;
    if (may_be_update(access, loop) && match_update(access.op, &update))
      vec_push(&candidates, update);
  }
  VEC_FOR_EACH (update, candidates) {
    if (is_only_updated(loop, update, candidates, accesses))
      vec_push(&updates, update);
  }
  return updates;
}

void replace_with_accumulation(Update update) {
  combine_steps(update.chain);
  Builder b = builder_before(update.load);
  op_replace(update.load,
             VALUES(build_identity(&b, update.chain.exact_kind, accessed_type(update.load))));
  b = builder_before(update.store);
  build_accumulate(&b, update.chain.exact_kind, op_operand(update.store, 0),
                   accessed_address(update.store));
  op_erase(update.store);
}
