// The influence of the loads spreads through values, through the code that a test or a bound
// controls, and through the block's own variables.
#include "analysis/observation.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/scf/build.h"

typedef struct {
  Block *block;
  Value *base;
  CallPolicy calls;
  Map reached; // values, ops and the bases of variables
  Values worklist;
  bool is_observed;
} Spread;

static void reach_value(Spread *s, Value *value) {
  if (set_add(&s->reached, value))
    vec_push(&s->worklist, value);
}

static void reach_values(Spread *s, Values values) {
  VEC_FOR_EACH (value, values)
    reach_value(s, value);
}

static Ops users_in(const Spread *s, Value *base) {
  Ops all = {0};
  Ops inside = {0};
  find_all_pointer_users(base, &all);
  VEC_FOR_EACH (user, all)
    if (op_ancestor_in(user, s->block))
      vec_push(&inside, user);
  return inside;
}

static bool is_overwritten_before(const Op *load, Ops users) {
  VEC_FOR_EACH (store, users) {
    const Op *later = is_plain_store(store) ? op_ancestor_in(load, store->block) : NULL;
    if (later && op_comes_before(store, later) &&
        is_same_address(accessed_address(store), accessed_address(load)))
      return true;
  }
  return false;
}

static void reach_op(Spread *s, Op *op);

static void reach_readers(Spread *s, Value *base, bool skips_overwritten) {
  Ops users = users_in(s, base);
  VEC_FOR_EACH (user, users) {
    if ((user->code == OP_LLVM_LOAD &&
         !(skips_overwritten && is_overwritten_before(user, users))) ||
        (user->code == OP_LLVM_CALL && s->calls == CALLS_OBSERVE) ||
        (is_memory_copy(user) && pointer_base(op_operand(user, 1)) == base))
      reach_op(s, user);
  }
}

static bool stands_for_base(const Spread *s, Value *base) {
  while (base != s->base && defined_by(base, OP_GW_REDUCTION_COPY))
    base = pointer_base(op_operand(base->op, 0));
  return base == s->base;
}

static void reach_memory(Spread *s, Value *address) {
  Value *base = address ? pointer_base(address) : NULL;
  bool is_own = base && defined_by(base, OP_LLVM_ALLOCA) && op_ancestor_in(base->op, s->block);
  if (!is_own && !(base && stands_for_base(s, base)))
    s->is_observed = true;
  else if (set_add(&s->reached, &base->uses))
    reach_readers(s, base, false);
}

static void reach_op(Spread *s, Op *op) {
  if (!set_add(&s->reached, op))
    return;
  reach_values(s, op->results);
  VEC_FOR_EACH (region, op->regions) {
    reach_values(s, region->first->args);
    FOR_EACH_OP (inner, region->first)
      reach_op(s, inner);
  }
  if (op->regions.count > 0 || (op->code == OP_LLVM_CALL && s->calls == CALLS_ONLY_COMPUTE))
    return;
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses)
    if (access.writes)
      reach_memory(s, access.address);
}

static void reach_carried(Spread *s, const Op *loop, int index) {
  reach_value(s, for_carried(loop, index));
  reach_value(s, op_result(loop, index));
}

static void follow_use(Spread *s, const Use *use) {
  Op *op = use->user;
  Op *parent = op_parent(op);
  int index = use_index(use);
  if (op == s->block->last)
    s->is_observed = true;
  else if (op->code == OP_SCF_FOR && index >= FOR_INITS)
    reach_carried(s, op, index - FOR_INITS);
  else if (!op_has_trait(op, TERMINATOR))
    reach_op(s, op);
  else if (parent->code == OP_SCF_IF)
    reach_value(s, op_result(parent, index));
  else if (parent->code == OP_SCF_FOR)
    reach_carried(s, parent, index);
  else
    reach_op(s, parent);
}

bool is_observed_in(Block *block, Value *base, CallPolicy calls) {
  Spread s = {.block = block, .base = base, .calls = calls};
  reach_readers(&s, base, true);
  while (s.worklist.count > 0 && !s.is_observed) {
    const Value *value = vec_pop(&s.worklist);
    FOR_EACH_USE (use, value)
      follow_use(&s, use);
  }
  return s.is_observed;
}
