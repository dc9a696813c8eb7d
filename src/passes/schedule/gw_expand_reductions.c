// Lowers what is left of the reduction ops. gw.accumulate becomes the cheapest update that is safe:
// a plain one on private memory, an atomic instruction, a compare-and-swap loop, or a locked one.
#include "passes/pass.h"
#include "passes/schedule/reduction_copy.h"
#include "passes/schedule/schedule.h"

enum { NO_ATOMIC = -1, LOCK_OFFSET = 128, ORDER_SEQUENTIAL = 7 };

static void update_plainly(Builder *b, ReductionKind kind, Value *value, Value *target) {
  llvm_store(b, expand_combine(b, kind, llvm_load(b, value->type, target), value), target);
}

static int atomic_for(ReductionKind kind, const Type *type) {
  if (type->kind == TYPE_FLOAT)
    return kind == REDUCE_ADD ? ATOMIC_FADD : NO_ATOMIC;
  static const struct {
    ReductionKind kind;
    AtomicOp op;
  } atomics[] = {{REDUCE_ADD, ATOMIC_ADD},
                 {REDUCE_MAX, ATOMIC_MAX},
                 {REDUCE_MIN, ATOMIC_MIN},
                 {REDUCE_UNSIGNED_MAX, ATOMIC_UMAX},
                 {REDUCE_UNSIGNED_MIN, ATOMIC_UMIN},
                 {REDUCE_AND, ATOMIC_AND},
                 {REDUCE_OR, ATOMIC_OR},
                 {REDUCE_XOR, ATOMIC_XOR}};
  for (int i = 0; i < COUNT_OF(atomics); i++)
    if (atomics[i].kind == kind)
      return (int)atomics[i].op;
  return NO_ATOMIC;
}

static void update_by_exchange(Builder *b, ReductionKind kind, Value *value, Value *target) {
  const Type *bits = type_int((int)value->type->width);
  Value *first = llvm_load(b, bits, target);
  op_set_attr(first->op, FIELD_volatile_, attr_unit());
  Op *loop = scf_do_while(b, VALUES(first));
  Builder body = builder_in(loop, 0);
  Value *expected = block_arg(body.block, 0);
  Value *old = llvm_cast(&body, OP_LLVM_BITCAST, expected, value->type);
  Value *desired = llvm_cast(&body, OP_LLVM_BITCAST, expand_combine(&body, kind, old, value), bits);
  Value *found = llvm_compare_exchange(&body, target, expected, desired);
  scf_repeat_while(loop, llvm_icmp(&body, NE, found, expected), VALUES(found));
}

// A kernel's lock is in the part of its scratch memory that starts and ends zero.
static Value *lock_for(Builder *b) {
  static const char *const name = "__gw_reduction_lock";
  Op *function = b->block->region->op;
  if (function->code != OP_LLVM_FUNC)
    function = op_enclosing(function, OP_LLVM_FUNC);
  if (op_attr(function, GW_KERNEL))
    return llvm_offset(b, block_arg(op_body(function, 0), 0), LOCK_OFFSET);
  Op *module = op_root(function);
  if (!symbol_lookup(module, name)) {
    Builder top = builder_at_end(op_body(module, 0), NO_LOC);
    Op *global = build(&top, OP_LLVM_GLOBAL, NO_VALUES, NO_TYPES);
    op_set_attr(global, FIELD_sym_name, attr_string(name));
    op_set_attr(global, FIELD_linkage, attr_opaque("#llvm.linkage<weak>"));
    op_set_attr(global, FIELD_global_type, attr_type(I32));
    op_set_attr(global, FIELD_value, attr_int(I32, 0));
  }
  return llvm_address_of(b, name);
}

static Value *swap_lock(Builder *b, Value *lock, int value) {
  Value *old = llvm_atomic(b, ATOMIC_XCHG, lock, llvm_i32(b, value));
  op_set_attr(old->op, FIELD_ordering, attr_int(I64, ORDER_SEQUENTIAL));
  return old;
}

static void update_locked(Builder *b, ReductionKind kind, Value *value, Value *target) {
  Value *lock = lock_for(b);
  Op *loop = scf_do_while(b, NO_VALUES);
  Builder body = builder_in(loop, 0);
  Value *was_held = llvm_icmp(&body, NE, swap_lock(&body, lock, 1), llvm_i32(&body, 0));
  // The holder releases within the iteration, so the rest of its warp cannot keep it waiting.
  Builder holder = builder_in(scf_if(&body, was_held, NO_TYPES), 1);
  update_plainly(&holder, kind, value, target);
  swap_lock(&holder, lock, 0);
  scf_repeat_while(loop, was_held, NO_VALUES);
}

static void update_shared(Builder *b, ReductionKind kind, Value *value, Value *target) {
  const Type *type = value->type;
  bool has_members = is_llvm_aggregate(type) || type->kind == TYPE_VECTOR;
  if (has_members && kind != REDUCE_COMPLEX_MUL) {
    for (int64_t i = 0; i < llvm_member_count(type); i++) {
      Value *member = llvm_extract(b, value, i);
      update_shared(b, kind, member, llvm_offset(b, target, llvm_member_offset(type, i)));
    }
  } else if (has_members || type->width > 64 || (type->width && type->width < 8)) {
    update_locked(b, kind, value, target);
  } else if (is_llvm_ptr(type)) {
    return;
  } else if (atomic_for(kind, type) != NO_ATOMIC) {
    llvm_atomic(b, (AtomicOp)atomic_for(kind, type), target, value);
  } else {
    update_by_exchange(b, kind, value, target);
  }
}

void pass_gw_expand_reductions(Op *root, const PassOptions *options) {
  (void)options;
  Ops copies = ops_with_code(root, OP_GW_REDUCTION_COPY);
  VEC_FOR_EACH (copy, copies)
    expand_reduction_copy(copy);
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops) {
    if (op->code != OP_GW_COMBINE && op->code != OP_GW_ACCUMULATE)
      continue;
    Builder b = builder_before(op);
    Value *first = op_operand(op, 0), *second = op_operand(op, 1);
    if (op->code == OP_GW_COMBINE)
      value_replace(op_result(op, 0), expand_combine(&b, reduction_of(op), first, second));
    else if (is_thread_private(second) || op_attr(op, GW_EXCLUSIVE))
      update_plainly(&b, reduction_of(op), first, second);
    else
      update_shared(&b, reduction_of(op), first, second);
    op_erase(op);
  }
}
