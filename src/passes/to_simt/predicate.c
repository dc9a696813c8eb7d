// Makes the code between loop levels act as if one thread ran it. Ops that change memory are left
// to the group's leader, which passes their results on. A barrier goes wherever one thread's access
// could overtake another's.
#include "analysis/loops.h"
#include "passes/to_simt/kernel.h"

typedef struct {
  MemoryAccess access;
  bool by_leader;
} PendingAccess;
// What may have happened since the last barrier.
typedef VEC(PendingAccess) Pending;

enum { MAX_PENDING = 256 };

static bool conflicts(Pending pending, MemoryAccesses accesses, bool by_leader) {
  if (pending.count > MAX_PENDING && accesses.count)
    return true;
  VEC_FOR_EACH (earlier, pending)
    VEC_FOR_EACH (access, accesses)
      if ((earlier.access.writes || access.writes) && !(earlier.by_leader && by_leader) &&
          objects_may_alias(earlier.access, access))
        return true;
  return false;
}

static void order_before(Kernel *k, Op *op, Group group, Pending *pending, bool by_leader) {
  MemoryAccesses accesses = memory_accesses(op);
  if (conflicts(*pending, accesses, by_leader)) {
    Builder b = builder_before(op);
    build_barrier(k, &b, group);
    *pending = (Pending){0};
  }
  VEC_FOR_EACH (access, accesses)
    vec_push(pending, (PendingAccess){access, by_leader});
}

bool is_spread(const Op *op) {
  return shared_by(op) || holds_shared_loop(op);
}

// An atomic or volatile load could give each thread another value.
static bool needs_leader(Op *op) {
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses)
    if (access.writes || (access.op->code == OP_LLVM_LOAD && !is_plain_load(access.op)))
      return true;
  return ops_with_code(op, OP_LLVM_ALLOCA).count > 0;
}

static void leave_to_leader(Kernel *k, Op *op, Group group) {
  Ops allocas = ops_with_code(op, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    op_set_attr(alloca, GW_EXCLUSIVE, attr_unit());
  Values used = {0}, undefined = {0};
  Builder b = builder_before(op);
  VEC_FOR_EACH (result, op->results)
    if (result->uses) {
      vec_push(&used, result);
      vec_push(&undefined, llvm_zero(&b, result->type));
    }
  Op *guard = scf_if(&b, is_leader(k, &b, group), value_types(used));
  b = builder_after(guard);
  VEC_FOR_EACH (result, used)
    value_replace(result, broadcast(k, &b, group, op_result(guard, result_index)));
  op_move_before(op, op_body(guard, 0)->last);
  scf_set_yield(guard, 0, used);
  scf_set_yield(guard, 1, undefined);
}

static void predicate_from(Kernel *k, Op *first, Group group, Pending *pending);

static void predicate_branches(Kernel *k, Op *op, Group group, Pending *pending) {
  Pending before = {pending->items, pending->count, 0};
  VEC_FOR_EACH (region, op->regions) {
    Pending branch = before;
    if (region->first)
      predicate_from(k, region->first->first, group, &branch);
    VEC_FOR_EACH (access, branch)
      vec_push(pending, access);
  }
}

// Iterations of a shared loop are independent, but for the private memory that they reuse.
static void predicate_loop(Kernel *k, Op *loop, Group group, Pending *pending) {
  MemoryAccesses all = memory_accesses(loop);
  order_before(k, loop, group, pending, false);
  Group inner = (Group)(group & ~shared_by(loop));
  if (inner == ONE_THREAD)
    return;
  Op *owner = shared_by(loop) ? band_innermost(band_of(loop)) : loop;
  VEC_FOR_EACH (region, owner->regions) {
    Pending body = {0};
    predicate_from(k, region->first->first, inner, &body);
    if ((!shared_by(loop) || k->shares_privates) && !is_one_team_a_block(loop) &&
        conflicts(body, all, false)) {
      Builder b = builder_before(region->first->last);
      build_barrier(k, &b, inner);
    }
  }
}

static void predicate_from(Kernel *k, Op *first, Group group, Pending *pending) {
  for (Op *op = first, *next = NULL; op->next; op = next) {
    next = op->next;
    if (op->code == OP_LLVM_ALLOCA)
      continue;
    if (is_spread(op) && is_loop(op)) {
      predicate_loop(k, op, group, pending);
    } else if (is_spread(op) && op->regions.count) {
      predicate_branches(k, op, group, pending);
    } else {
      bool by_leader = !(shared_by(op) & THREAD_LEVELS) && needs_leader(op);
      order_before(k, op, group, pending, by_leader);
      if (by_leader)
        leave_to_leader(k, op, group);
    }
  }
}

void predicate_groups(Kernel *k) {
  if (k->max_threads == 1)
    return;
  Ops allocas = ops_with_code(k->region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    k->shares_privates |= group_of(alloca) != ONE_THREAD;
  Pending pending = {0};
  predicate_from(k, k->entry.before->next, WHOLE_BLOCK, &pending);
}
