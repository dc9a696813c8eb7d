#include "passes/parallel/races.h"

#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

bool may_take_turns(Op *loop) {
  MemoryAccesses accesses = memory_accesses(loop);
  VEC_FOR_EACH (access, accesses) {
    const Op *op = access.op;
    bool is_answered = op->results.count && op_result(op, 0)->uses && !is_plain_load(op);
    if (!access.address || (access.writes && is_answered))
      return true;
  }
  return false;
}

static bool varies_with(Value *value, const Op *loop) {
  Polynomial factor;
  Polynomial rest;
  return value->type->kind == TYPE_INTEGER &&
         polynomial_split(polynomial_of(value), for_index(loop), &factor, &rest) &&
         !polynomial_is_zero(factor);
}

// As `i == 0` and `i < 1 && j == 0` do.
static bool tests_index(const Value *condition, const Op *loop) {
  const Op *op = condition->op;
  if (!op || !is_pure(op))
    return op && op->code == OP_SCF_IF;
  VEC_FOR_EACH (use, op->operands)
    if (use.value->type == I1 ? tests_index(use.value, loop)
                              : op->code == OP_LLVM_ICMP && varies_with(use.value, loop))
      return true;
  return false;
}

static bool may_be_for_one_iteration(const Op *op, const Op *loop) {
  for (op = op_parent(op); op != loop; op = op_parent(op))
    if (op->code == OP_SCF_IF && tests_index(op_operand(op, 0), loop))
      return true;
  return false;
}

// A variable of the region may be a gang's own.
static bool is_shared_place(MemoryAccess access, Op *loop) {
  const Value *base = pointer_base(access.address);
  return is_loop_invariant(access.address, loop) && !defined_by(base, OP_LLVM_ALLOCA) &&
         !defined_by(base, OP_GW_REDUCTION_COPY) && !may_be_for_one_iteration(access.op, loop);
}

const char *find_race(Op *loop, const Map *excused) {
  MemoryAccesses accesses = memory_accesses(loop);
  if (is_threads_loop(loop) || is_in_threads_loop(loop))
    return NULL;
  VEC_FOR_EACH (store, accesses) {
    if (!is_plain_store(store.op) || set_has(excused, store.op) || !is_shared_place(store, loop) ||
        is_loop_invariant(op_operand(store.op, 0), loop))
      continue;
    VEC_FOR_EACH (load, accesses)
      if (is_plain_load(load.op) && is_same_address(load.address, store.address) &&
          !may_be_for_one_iteration(load.op, loop) && !may_take_turns(loop))
        return format("its iterations read what others store at one place in %s",
                      quoted_name(pointer_name(store.address), "an array"));
  }
  return NULL;
}
