#include "passes/schedule/reduction_copy.h"

#include "analysis/reduction_chain.h"
#include "passes/schedule/schedule.h"

bool is_thread_private(Value *address) {
  Value *base = pointer_base(address);
  return defined_by(base, OP_LLVM_ALLOCA) || defined_by(base, OP_GW_REDUCTION_COPY);
}

// The store of `*p = *p + x` for its load, or NULL. Nothing else may use the copy in between.
static Op *updating_store(Op *load, ReductionKind kind, const Map *users, Chain *chain) {
  for (Op *op = load->next; op; op = op->next) {
    if (is_plain_store(op) && is_same_address(accessed_address(op), accessed_address(load))) {
      *chain = (Chain){.kind = REDUCE_NONE};
      return match_chain(op_result(load, 0), &op->operands.items[0], chain) && chain->kind == kind
                 ? op
                 : NULL;
    }
    if (op->regions.count || (set_has(users, op) && !is_pure(op)))
      return NULL;
  }
  return NULL;
}

bool bypass_reduction_copy(Op *copy) {
  Ops users = {0}, loads = {0}, stores = {0};
  Map is_user = {0}, is_update = {0};
  ReductionKind kind = reduction_of(copy);
  if (!find_pointer_users(op_result(copy, 0), &users))
    return false;
  VEC_FOR_EACH (user, users)
    set_add(&is_user, user);
  VEC_FOR_EACH (user, users) {
    Chain chain;
    Op *store = is_plain_load(user) ? updating_store(user, kind, &is_user, &chain) : NULL;
    if (store && set_add(&is_update, store) && set_add(&is_update, user)) {
      vec_push(&loads, user);
      vec_push(&stores, store);
    }
  }
  VEC_FOR_EACH (user, users)
    if (!set_has(&is_update, user) && !is_pure(user) && user->code != OP_GW_REDUCTION_MERGE &&
        user->code != OP_GW_REDUCTION_COPY &&
        !(user->code == OP_GW_ACCUMULATE && reduction_of(user) == kind))
      return false;
  VEC_FOR_EACH (load, loads) {
    Op *store = stores.items[load_index];
    Builder at_load = builder_before(load), b = builder_before(store);
    op_replace(load, VALUES(build_identity(&at_load, kind, accessed_type(load))));
    build_accumulate(&b, kind, op_operand(store, 0), accessed_address(store));
    op_erase(store);
  }
  FOR_EACH_USE (use, op_result(copy, 0))
    if (use->user->code == OP_GW_REDUCTION_MERGE)
      op_erase(use->user);
  op_replace(copy, VALUES(op_value(copy, FIELD_target)));
  return true;
}

static Op *only_merge(const Op *copy) {
  Op *merge = NULL;
  FOR_EACH_USE (use, op_result(copy, 0))
    if (use->user->code == OP_GW_REDUCTION_MERGE) {
      if (merge || use->user->block != copy->block)
        return NULL;
      merge = use->user;
    }
  return merge;
}

static bool hoist_value(Value *value, Op *loop) {
  if (!value_is_inside(value, loop))
    return true;
  if (!value->op || !is_speculatable(value->op) || value->op->regions.count)
    return false;
  VEC_FOR_EACH (use, value->op->operands)
    if (!hoist_value(use.value, loop))
      return false;
  op_move_before(value->op, loop);
  return true;
}

void hoist_reduction_copy(Op *copy) {
  Op *merge = only_merge(copy);
  // A private target may be read between iterations; a shared one is complete only at the end.
  if (!merge || is_thread_private(op_value(copy, FIELD_target)))
    return;
  Op *outermost = NULL;
  for (Op *op = op_parent(copy); op->code == OP_SCF_FOR || op->code == OP_SCF_IF;
       op = op_parent(op)) {
    if (!op_attr(op, GW_THREAD_LOOP))
      continue;
    if (!hoist_value(op_operand(copy, 0), op) || !hoist_value(op_operand(copy, 1), op))
      break;
    outermost = op;
  }
  if (outermost) {
    op_move_before(copy, outermost);
    op_move_after(merge, outermost);
  }
}

static Builder element_loop(Builder *b, Value *count, Value **index) {
  Op *loop = scf_for(b, llvm_i64(b, 0), llvm_resize(b, count, I64), llvm_i64(b, 1), NO_VALUES);
  *index = for_index(loop);
  return builder_in(loop, 0);
}

Op *expand_reduction_copy(Op *copy) {
  Builder b = builder_before(copy);
  const Type *type = op_type_attr(copy, FIELD_elem_type);
  ReductionKind kind = reduction_of(copy);
  Value *count = llvm_resize(&b, op_value(copy, FIELD_count), I64), *index = NULL;
  // The parts of a complex number are an array too, which a product needs whole.
  for (; is_llvm_array(type) &&
         (kind != REDUCE_COMPLEX_MUL || is_llvm_aggregate(type->types.items[0]));
       type = type->types.items[0])
    count = llvm_mul(&b, count, llvm_i64(&b, type->width));
  Value *storage = llvm_alloca(&b, type, count);
  Builder body = element_loop(&b, count, &index);
  llvm_store(&body, build_identity(&body, kind, type), llvm_element(&body, type, storage, index));
  FOR_EACH_USE (use, op_result(copy, 0)) {
    if (use->user->code != OP_GW_REDUCTION_MERGE)
      continue;
    b = builder_before(use->user);
    body = element_loop(&b, count, &index);
    Value *part = llvm_load(&body, type, llvm_element(&body, type, storage, index));
    build_accumulate(&body, kind, part,
                     llvm_element(&body, type, op_value(copy, FIELD_target), index));
    op_erase(use->user);
  }
  op_replace(copy, VALUES(storage));
  return storage->op;
}
