// gw-sink-allocas: an array that lives only within one iteration is private to it, which is what
// lets the iterations run at once. Each loop that has no use for the earlier contents gets its own.
#include "analysis/alias.h"
#include "analysis/exposure.h"
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

static void sink(Op *alloca);

static Value *rebased(Builder *b, Value *address, Value *base) {
  if (address == pointer_base(address))
    return base;
  Value *inner = rebased(b, op_operand(address->op, 0), base);
  Op *step = build_clone(b, address->op, &(Map){0});
  op_set_operand(step, 0, inner);
  return op_result(step, 0);
}

// Gives the users within the builder's block a new alloca there.
static void give_copy(Builder b, Op *alloca, Ops users) {
  Op *copy = build_clone(&b, alloca, &(Map){0});
  VEC_FOR_EACH (user, users) {
    for (int i = 0; op_ancestor_in(user, b.block) && i < user->operands.count; i++) {
      Builder at_user = builder_before(user);
      if (pointer_base(op_operand(user, i))->op == alloca)
        op_set_operand(user, i, rebased(&at_user, op_operand(user, i), op_result(copy, 0)));
    }
  }
  sink(copy);
}

static bool is_indexed_by(const Op *loop, Ops users) {
  VEC_FOR_EACH (user, users) {
    if (user->code != OP_LLVM_LOAD && user->code != OP_LLVM_STORE)
      continue;
    Value *base = NULL;
    Polynomial factor;
    Polynomial rest;
    Polynomial offset = polynomial_of_address(accessed_address(user), &base);
    if (!polynomial_split(offset, for_index(loop), &factor, &rest) || !polynomial_is_zero(factor))
      return true;
  }
  return false;
}

static bool can_own(Op *op, Op *alloca, Ops users, bool is_alone) {
  if (op->code != OP_SCF_IF &&
      (op->code != OP_SCF_FOR || is_threads_loop(op) || is_indexed_by(op, users)))
    return false;
  if (is_alone && (op->code == OP_SCF_IF || is_independent(op)))
    return true;
  int64_t count = 0;
  match_int(op_operand(alloca, 0), &count);
  return !reads_earlier_contents(op, op_result(alloca, 0),
                                 count * llvm_size_of(op_type_attr(alloca, FIELD_elem_type)));
}

// The start of the variable's lifetime, if there is one and all else comes after it.
static Op *declaration_among(Ops users) {
  Op *start = NULL;
  VEC_FOR_EACH (user, users) {
    if (is_annotation(user))
      start = user;
  }
  for (int i = 0; start && i < users.count; i++) {
    const Op *user = op_ancestor_in(users.items[i], start->block);
    if (user != start && (!user || op_comes_before(user, start)))
      return NULL;
  }
  return start;
}

static void sink(Op *alloca) {
  Ops all = {0};
  Ops users = {0};
  if (!match_int(op_operand(alloca, 0), NULL) ||
      !find_all_pointer_users(op_result(alloca, 0), &all))
    return;
  VEC_FOR_EACH (user, all) {
    if (user->results.count == 0 || pointer_base(op_result(user, 0))->op != alloca)
      vec_push(&users, user);
  }
  Op *declaration = declaration_among(users);
  if (declaration && declaration->block != alloca->block) {
    give_copy(builder_before(declaration), alloca, users);
    return;
  }
  Ops owners = {0};
  Map seen = {0};
  VEC_FOR_EACH (user, users) {
    Op *owner = op_ancestor_in(user, alloca->block);
    if (!is_annotation(owner) && set_add(&seen, owner))
      vec_push(&owners, owner);
  }
  VEC_FOR_EACH (owner, owners) {
    if (!can_own(owner, alloca, users, owners.count == 1))
      return;
  }
  VEC_FOR_EACH (owner, owners) {
    VEC_FOR_EACH (region, owner->regions) {
      give_copy(builder_at_start(region->first, owner->loc), alloca, users);
    }
  }
}

static void sink_allocas(Op *region) {
  Ops allocas = ops_with_code(region, OP_LLVM_ALLOCA);
  if (allocas.count == 0)
    return;
  VEC_FOR_EACH (alloca, allocas) {
    sink(alloca);
  }
  Ops ops = ops_preorder(region);
  VEC_FOR_EACH (op, ops) {
    if (is_annotation(op))
      op_erase(op);
  }
  clean_region(region);
}

void pass_gw_sink_allocas(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, sink_allocas);
}
