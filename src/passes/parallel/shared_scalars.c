#include "passes/parallel/shared_scalars.h"

#include "analysis/alias.h"
#include "analysis/results.h"
#include "dialect/gw/compute.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

Ops scalar_accesses(Value *arg, const Op *scope) {
  Ops users = {0};
  Ops accesses = {0};
  find_all_pointer_users(arg, &users);
  VEC_FOR_EACH (user, users)
    if (!is_pure(user) && op_is_inside(user, scope))
      vec_push(&accesses, user);
  return accesses;
}

Op *outermost_directed_loop(const Op *op, const Op *region) {
  Op *outermost = NULL;
  for (Op *around = op_parent(op); around != region; around = op_parent(around))
    if (around->code == OP_SCF_FOR && has_directive(around))
      outermost = around;
  return outermost;
}

bool is_read_in(const Op *loop, Value *arg) {
  Ops accesses = scalar_accesses(arg, loop);
  VEC_FOR_EACH (op, accesses)
    if (op->code == OP_LLVM_LOAD)
      return true;
  return false;
}

bool is_flag_in(const Op *loop, Value *arg) {
  Ops accesses = scalar_accesses(arg, loop);
  Value *first = NULL;
  bool is_one_value = true;
  VEC_FOR_EACH (op, accesses) {
    if (op->code == OP_LLVM_LOAD)
      continue;
    first = first ? first : op_operand(op, 0);
    is_one_value &=
        op->code == OP_LLVM_STORE && op_operand(op, 0) == first && !value_is_inside(first, loop);
  }
  return is_one_value;
}

// The store that starts the scalar off, if each gang would repeat it while others add their parts.
static Op *first_value_store(Op *region, Value *arg) {
  Ops accesses = scalar_accesses(arg, region);
  Op *first = NULL;
  bool is_written_again = false;
  VEC_FOR_EACH (op, accesses) {
    Op *statement = op_ancestor_in(op, op_body(region, 0));
    first = !first || op_comes_before(statement, first) ? statement : first;
    is_written_again |= op->code == OP_GW_ACCUMULATE ||
                        (op->code != OP_LLVM_LOAD && outermost_directed_loop(op, region));
  }
  return is_written_again && is_plain_store(first) && accessed_address(first) == arg &&
                 is_host_computable(region, op_operand(first, 0))
             ? first
             : NULL;
}

static void store_in_own_region(Op *region, Op *store) {
  Map mapping = {0};
  Builder b = builder_before(region);
  Op *before = build_clone(&b, region, &mapping);
  Op *end = op_body(before, 0)->last;
  while (end->prev)
    op_erase(end->prev);
  b = builder_before(end);
  Value *value = compute_on_host(region, op_operand(store, 0));
  op_move_before(before, region);
  llvm_store(&b, compute_pass_in(before, value), mapped(&mapping, accessed_address(store)));
  op_erase(store);
  simplify_region(before);
  confine_to_one_gang(before);
}

void store_first_value_once(Op *region, Value *arg) {
  bool has_gangs = !is_single_thread_region(region) && !op_attr(region, GW_ONE_GANG) &&
                   op_parent(region)->code == OP_ACC_KERNEL_ENVIRONMENT;
  Op *store = has_gangs ? first_value_store(region, arg) : NULL;
  if (store)
    store_in_own_region(region, store);
}
